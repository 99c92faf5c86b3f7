"""Prompts in, replies out. A new back end adds a module with a `Model`, and a line here."""

from importlib import import_module

from sentiforge.core.errors import UsageError
from sentiforge.models.base import Model
from sentiforge.models.options import RunOptions

# The module and class for each kind of SPEC, imported on use.
BACK_ENDS = {
    "hf": ("local", "LocalModel"),
    "openai": ("api", "ApiModel"),
    "chat": ("chat_function", "ChatModel"),
    "lexicon": ("tools.lexicon", "Lexicon"),
    "r": ("tools.r", "RTool"),
    "classifier": ("tools.classifier", "Classifier"),
    "python": ("tools.own", "PythonTool"),
    "cmd": ("tools.own", "CommandTool"),
    "baseline": ("baseline", "Baseline"),
}


def load_model(spec: str, options: RunOptions) -> Model:
    kind, _, name = spec.partition(":")
    if kind not in BACK_ENDS or not name:
        raise UsageError(
            f"--model takes KIND:NAME, not {spec!r}",
            remedy=f"Start it with one of: {', '.join(f'{known}:' for known in BACK_ENDS)}",
        )
    module, class_name = BACK_ENDS[kind]
    model: Model = getattr(import_module(f"{__name__}.{module}"), class_name)(name, options)
    return model
