"""Which shortcuts leave an architecture's replies unchanged."""

import inspect
from typing import Any, NamedTuple

# Attention here depends on nothing but the mask and the position ids. The tests run each one.
PACKABLE = frozenset({
    "cohere", "gemma", "gpt2", "gpt_neox", "granite", "llama", "mistral", "mixtral", "olmo",
    "olmo2", "phi", "phi3", "qwen2", "qwen2_moe", "qwen3", "qwen3_moe", "smollm3", "stablelm",
    "starcoder2",
})  # fmt: skip
WINDOWED = frozenset({"gemma2", "gemma3", "gemma3_text"})


class Abilities(NamedTuple):
    obstacle: str | None
    """Why prompts cannot be packed."""
    reuses_prefix: bool
    pads: bool


def cache_keyword(network: Any) -> str:
    """transformers renamed this argument during version 5."""
    renamed = "cache" in inspect.signature(network.forward).parameters
    return "cache" if renamed else "past_key_values"


def abilities(config: Any) -> Abilities:
    if config.is_encoder_decoder:
        return Abilities("it is an encoder-decoder", reuses_prefix=False, pads=True)
    own_code = not type(config).__module__.startswith("transformers.")
    if own_code or config.model_type not in PACKABLE | WINDOWED:
        # Recurrent layers may read padding as text.
        obstacle = f"its layers ({config.model_type}) are recurrent or not known to suit packing"
        return Abilities(obstacle, reuses_prefix=False, pads=False)
    text = config.get_text_config()
    rope = getattr(text, "rope_parameters", None) or {}
    if rope.get("rope_type") in ("dynamic", "longrope"):
        obstacle = "its position encoding changes with the length of the input"
        return Abilities(obstacle, reuses_prefix=False, pads=False)
    layers = set(getattr(text, "layer_types", None) or ())
    slides = layers != {"full_attention"} if layers else getattr(text, "sliding_window", None)
    if slides or config.model_type in WINDOWED:
        return Abilities("it has sliding-window attention", reuses_prefix=True, pads=True)
    return Abilities(None, reuses_prefix=True, pads=True)
