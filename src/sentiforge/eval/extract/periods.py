"""Reads a period's name that a spreadsheet, or a model, has written as another kind of date."""

import re
from collections.abc import Sequence

from sentiforge.core.periods import MONTHS, day_of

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
