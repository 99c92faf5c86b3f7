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
    """As far as the config shows. A model that cannot pack must also pass `try_cache`."""
    pads: bool


class RopeSwitch(NamedTuple):
    """A pass that reaches past `length` tokens encodes all its positions in another way."""

    length: int
    settles: bool
    """Whether that way is the same at every greater length."""


def cache_keyword(network: Any) -> str:
    """transformers renamed this argument during version 5."""
    renamed = "cache" in inspect.signature(network.forward).parameters
    return "cache" if renamed else "past_key_values"


def abilities(config: Any) -> Abilities:
    if config.is_encoder_decoder:
        return Abilities("it is an encoder-decoder", reuses_prefix=False, pads=True)
    if not type(config).__module__.startswith("transformers."):
        # No short trial shows what such code does with a long input.
        return Abilities("it runs its own code", reuses_prefix=False, pads=False)
    if rope_switches(config):
        obstacle = "its position encoding changes with the length of the input"
        return Abilities(obstacle, reuses_prefix=True, pads=False)
    if config.model_type not in PACKABLE | WINDOWED:
        # Recurrent layers may read padding as text.
        obstacle = f"its layers ({config.model_type}) are recurrent or not known to suit packing"
        return Abilities(obstacle, reuses_prefix=True, pads=False)
    text = config.get_text_config()
    layers = set(getattr(text, "layer_types", None) or ())
    slides = layers != {"full_attention"} if layers else getattr(text, "sliding_window", None)
    if slides or config.model_type in WINDOWED:
        return Abilities("it has sliding-window attention", reuses_prefix=True, pads=True)
    return Abilities(None, reuses_prefix=True, pads=True)


def layer_configs(config: Any) -> list[Any]:
    """One for each layer where they differ, as Gemma 4's do, and else just one."""
    text = config.get_text_config()
    return list(text.per_layer_config) if text.is_heterogeneous else [text]


def rope_switches(config: Any) -> set[RopeSwitch]:
    switches = set()
    for layer in layer_configs(config):
        stated = getattr(layer, "rope_parameters", None) or {}
        # Each type of layer may have parameters of its own.
        for rope in (stated, *(value for value in stated.values() if isinstance(value, dict))):
            if rope.get("rope_type") == "longrope":
                switches.add(RopeSwitch(rope["original_max_position_embeddings"], settles=True))
            elif "dynamic" in rope.get("rope_type", ""):
                switches.add(RopeSwitch(layer.max_position_embeddings, settles=False))
    return switches
