"""How much work goes into one pass, and what to do when that was too much."""

import gc
from dataclasses import dataclass
from typing import Any

import psutil  # type: ignore[import-untyped]
import torch

from sentiforge.models.local.architectures import layer_configs

SMALLEST_CHUNK = 16
# Eager attention, which gpt-oss uses, holds a score for each head, token read and token cached.
EAGER_CHUNK = 256


@dataclass
class Limits:
    prompts: int
    """Decoded together."""
    tokens: int
    """Held in the cache for those prompts and their replies, beyond a shared prefix."""
    chunk: int
    """Read in one forward pass."""

    def halve(self, prompts: int) -> bool:
        """Shrinks after that many prompts ran out of memory. False if nothing can shrink."""
        if prompts == 1 and self.chunk <= SMALLEST_CHUNK:
            return False
        self.prompts = max(1, prompts // 2)
        self.chunk = max(SMALLEST_CHUNK, self.chunk // 2)
        return True


def fit_limits(network: Any, batch_size: int | None, prefix: int) -> Limits:
    """Gives the cache half of the free memory, and leaves the rest for activations."""
    layers = getattr(network.config.get_text_config(), "num_hidden_layers", 32)
    width = max(map(_key_width, layer_configs(network.config)))
    token_bytes = 2 * layers * width * network.dtype.itemsize
    eager = network.config._attn_implementation == "eager"
    gpus = {weight.device for weight in network.parameters() if weight.device.type == "cuda"}
    free = sum(map(_free_bytes, gpus)) if gpus else psutil.virtual_memory().available
    return Limits(
        prompts=batch_size or (128 if gpus else 64),
        tokens=max(1, free // 2 // token_bytes - prefix),
        chunk=EAGER_CHUNK if eager else 2048 if gpus else 768,
    )


def _key_width(config: Any) -> int:
    width: int = getattr(config, "hidden_size", 4096)
    heads = getattr(config, "num_attention_heads", None)
    if isinstance(heads, int) and heads > 0:
        head_width = getattr(config, "head_dim", None) or width // heads
        width = head_width * (getattr(config, "num_key_value_heads", None) or heads)
    return width


def _free_bytes(gpu: torch.device) -> int:
    unused = torch.cuda.memory_reserved(gpu) - torch.cuda.memory_allocated(gpu)
    return torch.cuda.mem_get_info(gpu)[0] + unused


def is_out_of_memory(error: Exception) -> bool:
    # The CPU's and Apple's allocators raise a plain RuntimeError.
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(
        sign in str(error) for sign in ("out of memory", "can't allocate memory")
    )


def release_memory() -> None:
    if torch.cuda.is_available():
        gc.collect()
        torch.cuda.empty_cache()
    elif torch.backends.mps.is_available():
        gc.collect()
        torch.mps.empty_cache()
