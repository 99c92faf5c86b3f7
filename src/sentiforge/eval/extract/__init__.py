"""The one extractor: a raw reply in, a canonical answer or None out."""

import re
from collections.abc import Sequence
from decimal import Decimal

from sentiforge.core.errors import UsageError
from sentiforge.core.periods import MONTHS, day_of
from sentiforge.eval.extract import tuples, values
from sentiforge.eval.extract.decoration import (
    flatten,
    unwrap,
    without_quotations,
    without_reasoning,
)
from sentiforge.eval.extract.prose import Finder, plain_number, read_prose

ANSWER_TYPES = ("yes_no", "number", "percentage", "label", "tuples")
MAX_REPLY_LENGTH = 2**20

# At the very end of a cut-off reply, these show that its last value was written in full.
_CLOSING = re.compile(r"(?:\n *|[.!] +|[}>]|\w\*\*|```|[^\W\d][.!])\Z")


def extract(
    reply: str,
    answer_type: str,
    choices: Sequence[str] = (),
    *,
    strict: bool = False,
    cut: bool = False,
) -> str | list[list[str]] | None:
    """The answer that `reply` gives, or None if it gives none or several.

    Numbers come as plain decimal text, and labels as spelled in `choices`. Ranges are not checked.
    `strict` forgives only outer whitespace and a label's letter case.
    `cut` says that a token budget ended the reply, so only an answer finished by then counts.
    """
    if answer_type not in ANSWER_TYPES:
        raise UsageError(
            f"Unknown answer type {answer_type!r}", remedy=f"Use one of {', '.join(ANSWER_TYPES)}"
        )
    text = reply.strip()
    if len(text) > MAX_REPLY_LENGTH:
        text = "" if strict else without_reasoning(text)
    if not text or len(text) > MAX_REPLY_LENGTH:
        return None
    if answer_type == "tuples":
        return tuples.read_strict(text) if strict else tuples.read_lenient(text, cut=cut)

    is_open = cut and not _CLOSING.search(reply[-20:])
    answer = _plain(text, answer_type, choices)
    if answer is not None and is_open and _could_go_on(text, answer_type, choices):
        return None
    if answer is not None or strict:
        return answer
    if text.endswith(".") and (answer := _plain(text[:-1], answer_type, choices)) is not None:
        is_list_number = cut and answer == "1" and answer_type != "label"
        is_unfinished = is_open and _could_go_on(text, answer_type, choices)
        return None if is_list_number or is_unfinished else answer
    text = unwrap(text)
    if answer := _plain(text, answer_type, choices):
        return None if is_open and _could_go_on(text, answer_type, choices) else answer
    text = flatten(without_quotations(text, choices))
    if cut and not is_open:
        text += "\n"
    return read_prose(text, _finder(answer_type, choices), cut=cut, is_label=answer_type == "label")


def _could_go_on(text: str, answer_type: str, choices: Sequence[str]) -> bool:
    """Whether a bare answer is also the start of another, as 14 is of 140."""
    if answer_type in ("number", "percentage"):
        return not text.endswith("%")
    start = text.casefold()
    return any(len(x) > len(text) and x.casefold().startswith(start) for x in choices)


def _plain(text: str, answer_type: str, choices: Sequence[str]) -> str | None:
    """The answer, if the text is nothing else. This is both strict mode and the fast path."""
    if answer_type == "yes_no":
        word = text.lower()
        return word if word in ("yes", "no") else None
    if answer_type == "label":
        return values.plain_label(text, choices)
    return plain_number(text.removesuffix("%") if answer_type == "percentage" else text)


def _finder(answer_type: str, choices: Sequence[str]) -> Finder:
    if answer_type == "yes_no":
        return values.find_yes_no
    if answer_type == "label":
        return values.label_finder(tuple(choices))
    return values.find_percentages if answer_type == "percentage" else values.find_counts


# Room for any float written out in full, as a numeric cell is.
MAX_SCORE_LENGTH = 400

_POLARITIES = ("negative", "neutral", "positive")
_DIGIT = re.compile("[0-9]")
_SIGNED = re.compile(r"[-+−]?(?:[0-9]++(?:[.,][0-9]++)?|[.,][0-9]++)(?:[eE][-+−]?[0-9]{1,4})?")


def extract_score(reply: str, *, strict: bool = False, cut: bool = False) -> Decimal | None:
    """The number, if the reply is nothing else."""
    # Cut off, "0" may be the start of "0.8".
    if not _DIGIT.search(reply) or (cut and not reply[-1].isspace() and reply[-1] != "}"):
        return None
    number = _signed_number(reply.strip())
    if number is not None or strict or len(reply) > MAX_REPLY_LENGTH:
        return number
    number = _signed_number(unwrap(reply).removesuffix(".").strip("*`\"'"))
    return None if number is None or extract(reply, "label", _POLARITIES, cut=cut) else number


def _signed_number(text: str) -> Decimal | None:
    if len(text) > MAX_SCORE_LENGTH or not _SIGNED.fullmatch(text):
        return None
    return Decimal(text.replace(",", ".").replace("−", "-"))


LONGEST = 40
_MIDNIGHT = re.compile(r"[ T](?:0?0:00(?::00)?|12:00(?::00)? AM)$")
_SEPARATORS = re.compile(r"[-/., ]+")
_MONTH_NUMBERS = {
    spelling.lower(): number
    for number, name in enumerate(MONTHS, start=1)
    for spelling in (name, name[:3])
}


def period_named(reply: str, choices: Sequence[str]) -> str | None:
    """The one choice that the whole reply can mean. `6/7/24` fits June 7 and July 6 alike."""
    if len(reply) > LONGEST:
        return None
    parts = _SEPARATORS.split(_MIDNIGHT.sub("", reply.strip()).lower().removesuffix("."))
    fitting = [choice for choice in choices if _fits(parts, choice)]
    return fitting[0] if len(fitting) == 1 else None


def _fits(parts: Sequence[str], choice: str) -> bool:
    date = day_of(choice)
    values = {"d": {date.day}, "m": {date.month}, "y": {date.year, date.year % 100}}
    orders = ["dmy", "mdy", "ymd"]
    if not choice[0].isdigit() and not all(map(str.isdecimal, parts)):
        orders.append("my")

    def is_field(part: str, field: str) -> bool:
        if part.isdecimal():
            return int(part) in values[field]
        return field == "m" and _MONTH_NUMBERS.get(part) == date.month

    return any(len(parts) == len(x) and all(map(is_field, parts, x)) for x in orders)
