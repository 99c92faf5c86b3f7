"""Gives a chat template a fixed date, so that a prompt is the same on every day."""

from datetime import datetime
from typing import Any

# The date that Llama 3's templates fall back on.
TODAY = datetime(2024, 7, 26)
FIELDS = {f"%{code}": TODAY.strftime(f"%{code}") for code in "aAbBdHIjmMpSwyY"} | {
    "%-d": str(TODAY.day),
    "%-m": str(TODAY.month),
    "%e": str(TODAY.day),
    "%F": TODAY.date().isoformat(),
}
# transformers turns a function that is passed to a template into text, so this is a macro.
CLOCK = (
    "{% macro strftime_now(format) %}{{ format"
    + "".join(f" | replace('{code}', '{value}')" for code, value in FIELDS.items())
    + " }}{% endmacro %}\n"
)


def dated_template(tokenizer: Any) -> str:
    template: str = tokenizer.get_chat_template()
    return CLOCK + template if "strftime_now" in template else template
