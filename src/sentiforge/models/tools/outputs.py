"""Turns what a tool gives into a prediction."""

import json
import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from sentiforge.eval.label_map import LabelMap
from sentiforge.models.base import Request

Item = Mapping[str, Any]
NO_VALUE = ("", "na", "n/a", "<na>", "null", "none")


class NoAnswer(Exception):
    """One text has no usable output."""


class TooLong(NoAnswer):
    pass


def folded(labels: Iterable[Any]) -> set[str]:
    return {str(label).casefold() for label in labels}


def is_polarity(labels: Iterable[Any]) -> bool:
    return folded(labels) - {"neutral"} == {"negative", "positive"}


def as_choice(label: str, item: Item) -> str:
    """The label as the item spells it, or unchanged if it is not a choice."""
    choices = [str(choice) for choice in item.get("choices") or ()]
    if label in choices:
        return label
    return next((choice for choice in choices if choice.casefold() == label.casefold()), label)


def write_score(score: float | None, request: Request) -> str:
    if score is None or not math.isfinite(score):
        raise NoAnswer("The tool gave no score (NA) for this text")
    if request.keeps_score:
        return format(Decimal(repr(float(score))), "f")
    return as_choice(
        "positive" if score > 0 else "negative" if score < 0 else "neutral", request.item
    )


def write_own(output: Any, request: Request, label_map: LabelMap) -> str:
    """A score, a label or a list from the user's tool."""
    output = plain(output)
    answer_type = request.item.get("answer_type")
    if output is None:
        return write_score(None, request)
    if answer_type == "tuples":
        if not isinstance(output, list | str):
            raise NoAnswer("This item needs a list of tuples from the tool")
        try:
            return output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
        except (TypeError, ValueError) as error:
            raise NoAnswer("The tool's tuples cannot be written as JSON") from error
    if answer_type == "labels":
        values = output if isinstance(output, list) else [output]
        return json.dumps([_label(plain(value), request, label_map) for value in values])
    return _label(output, request, label_map)


def plain(value: Any) -> Any:
    """Arrays, tensors, series and tuples as Python's own lists and numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def signed_score(output: Any, request: Request, label_map: LabelMap) -> float | None:
    """The number that `write_own` takes for a signed score, since it names no label."""
    text = str(plain(output)).strip()
    return _number(text) if _named(text, request.item, label_map) is None else None


def _label(value: Any, request: Request, label_map: LabelMap) -> str:
    if not isinstance(value, str | int | float):
        raise NoAnswer(f"The tool gave a {type(value).__name__}, not one score or label")
    text = str(value).strip()
    if (label := _named(text, request.item, label_map)) is not None:
        return label
    if (number := _number(text)) is not None or text.casefold() in NO_VALUE:
        return write_score(number, request)
    return text


def _named(text: str, item: Item, label_map: LabelMap) -> str | None:
    if mapped := label_map.get(text):
        return as_choice(mapped, item)
    number = _number(text)
    spellings = [text, str(int(number))] if number is not None and number.is_integer() else [text]
    choices = folded(item.get("choices") or ())
    return next((as_choice(each, item) for each in spellings if each.casefold() in choices), None)


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
