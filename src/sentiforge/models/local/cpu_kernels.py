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
# Neighbouring queries see much the same keys, so a small block can drop more of them.
QUERY_BLOCK = 256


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
    mask, scale = attention_mask, options.get("scaling")
    if mask is None:
        return sdpa_attention_forward(module, query, key, value, None, **options)
    alike = mask.shape[1:3] == (1, query.shape[2]) and key.shape == value.shape
    # In 16 bits, joining two parts would round each output twice.
    if mask.dtype == query.dtype == torch.float32 and alike:
        output = _attend_in_two_parts(query, key, value, mask, scale)
    else:
        key, value, mask = _drop_hidden(key, value, mask)
        output = torch.nn.functional.scaled_dot_product_attention(
            query, key, value, mask, scale=scale, enable_gqa=True
        )
    return output.transpose(1, 2).contiguous(), None


def _attend_in_two_parts(query: Any, key: Any, value: Any, mask: Any, scale: float | None) -> Any:
    """The leading keys that every query sees need no mask. The rest are mostly hidden."""
    masked = (mask.amin(dim=(0, 1, 2)) != 0) | (mask.amax(dim=(0, 1, 2)) != 0)
    if not masked.any():
        return _attend(query, key, value, None, scale)[0]
    shared = int(masked.nonzero()[0])
    rest = key[:, :, shared:], value[:, :, shared:]
    blocks = zip(query.split(QUERY_BLOCK, 2), mask[..., shared:].split(QUERY_BLOCK, 2), strict=True)
    outputs, weights = zip(
        *(_attend(block, *_drop_hidden(*rest, sees), scale) for block, sees in blocks), strict=True
    )
    output = torch.cat(outputs, 2)
    if not shared:
        return output
    common, weight = _attend(query, key[:, :, :shared], value[:, :, :shared], None, scale)
    return output.lerp_(common, (weight - torch.cat(weights, 2)).sigmoid())


def _drop_hidden(key: Any, value: Any, mask: Any) -> tuple[Any, Any, Any]:
    if mask.shape[2] >= QUERIES_WORTH_A_COPY and mask.is_floating_point():
        visible = mask.amax(dim=(0, 1, 2)) > torch.finfo(mask.dtype).min
        if visible.any() and not visible.all():
            slots = visible.nonzero()[:, 0]
            key, value = key.index_select(2, slots), value.index_select(2, slots)
            mask = mask.index_select(3, slots)
    return key, value, mask


def _attend(query: Any, key: Any, value: Any, mask: Any, scale: float | None) -> tuple[Any, Any]:
    """The output, and the log of each softmax's sum, which torch's public function leaves out."""
    batch, heads, queries, width = query.shape
    # Heads that share keys go in as one longer head, so that those keys are read once.
    stacked = query.reshape(batch, key.shape[1], -1, width)
    if mask is not None:
        mask = mask.repeat(1, 1, heads // key.shape[1], 1)
    output, weight = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(
        stacked.contiguous(), key, value, attn_mask=mask, scale=scale
    )
    return output.reshape(query.shape), weight.reshape(batch, heads, queries, 1)


def linear_by_onednn(layer: torch.nn.Linear, inputs: torch.Tensor) -> torch.Tensor:
    if not inputs.numel():
        return torch.nn.functional.linear(inputs, layer.weight, layer.bias)
    return torch.nn.functional.linear(inputs.to_mkldnn(), layer.weight, layer.bias).to_dense()


def _is_amd() -> bool:
    try:
        return "AuthenticAMD" in Path("/proc/cpuinfo").read_text(errors="replace")
    except OSError:
        return "AuthenticAMD" in platform.processor()
