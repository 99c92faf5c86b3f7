"""Faster attention and linear layers for a CPU. They change only the order of sums."""

import platform
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

# With fewer queries, copying the visible keys costs more than attending to the hidden ones.
QUERIES_WORTH_A_COPY = 32


def tune_for_cpu(network: Any) -> None:
    if network.device.type != "cpu":
        return
    if network.config._attn_implementation == "sdpa":
        AttentionInterface.register("visible_keys", attend_to_visible_keys)
        AttentionMaskInterface.register("visible_keys", sdpa_mask)
        network.set_attn_implementation("visible_keys")
    # MKL, torch's default, multiplies at half of oneDNN's speed on AMD processors.
    onednn: Any = torch.backends.mkldnn
    if onednn.is_available() and onednn.enabled and _is_amd():
        for module in network.modules():
            if type(module) is torch.nn.Linear and module.weight.dtype == torch.float32:
                module.forward = partial(linear_by_onednn, module)  # type: ignore[method-assign]


def attend_to_visible_keys(
    module: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    """The stock function computes masked scores too, and copies the cache for each query head."""
    mask = attention_mask
    if mask is None:
        return sdpa_attention_forward(module, query, key, value, None, **options)
    if query.shape[2] >= QUERIES_WORTH_A_COPY and mask.is_floating_point():
        visible = mask.amax(dim=(0, 1, 2)) > torch.finfo(mask.dtype).min
        if not visible.all():
            slots = visible.nonzero()[:, 0]
            key, value = key.index_select(2, slots), value.index_select(2, slots)
            mask = mask.index_select(3, slots)
    output = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, mask, scale=options.get("scaling"), enable_gqa=True
    )
    return output.transpose(1, 2).contiguous(), None


def linear_by_onednn(layer: torch.nn.Linear, inputs: torch.Tensor) -> torch.Tensor:
    if not inputs.numel():
        return torch.nn.functional.linear(inputs, layer.weight, layer.bias)
    return torch.nn.functional.linear(inputs.to_mkldnn(), layer.weight, layer.bias).to_dense()


def _is_amd() -> bool:
    try:
        return "AuthenticAMD" in Path("/proc/cpuinfo").read_text(errors="replace")
    except OSError:
        return "AuthenticAMD" in platform.processor()
