"""Dates, however they are spelled, and the one period among the choices that each can mean."""

import re
from collections.abc import Sequence

from sentiforge.core.periods import MONTHS, day_of

_NUMBERS = {"sept": 9} | {
    spelling.lower(): number
    for number, name in enumerate(MONTHS, start=1)
    for spelling in (name, name[:3])
}
MONTH = rf"(?:{'|'.join(_NUMBERS)})\b"
DAY = r"\d{1,2}(?:st|nd|rd|th)?\b(?!%|\.\d)"
IN_DIGITS = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}"
IS_PERIOD = re.compile(rf"\d{{4}}-\d\d-\d\d|(?:{'|'.join(MONTHS)}) \d{{4}}")
DATE = re.compile(
    rf"(?<![\w./-])(?:{IN_DIGITS}|\d{{4}}[-/]\d\d|\d\d?/\d{{4}}"
    r"|(?!may (?!\d|ha[sd]\b|was|is|with|at|and|or|saw)[a-z])"
    rf"(?:{DAY}(?: of |[ -]))?{MONTH}(?:\.?[ -]{DAY}(?P<until> ?[-–] ?{DAY})?)?"
    r"(?:(?:,? |\. |-| of )\d{4})?)"
    r"(?P<midnight>[ t](?:0?0:00(?::00)?|12:00(?::00)? am))?(?!\w)"
)
_PARTS = re.compile(rf"\d+|\b{MONTH}")


def periods_meant(match: re.Match[str], choices: Sequence[str]) -> list[str]:
    """The choices that a `DATE` fits. `6/7/24` fits June 7 and July 6 alike."""
    text = match[0].removesuffix(match["midnight"] or "").replace(match["until"] or "\0", "")
    return [choice for choice in choices if _fits(_PARTS.findall(text), choice)]


def _fits(parts: Sequence[str], choice: str) -> bool:
    date = day_of(choice)
    values = {"d": {date.day}, "m": {date.month}, "y": {date.year, date.year % 100}}
    orders = ["dmy", "mdy", "ymd", *(("md", "dm") if choice[0].isdigit() else ("my", "ym", "m"))]

    def is_field(part: str, field: str) -> bool:
        if part.isdecimal():
            return int(part) in values[field]
        return field == "m" and _NUMBERS[part] == date.month

    return any(len(parts) == len(x) and all(map(is_field, parts, x)) for x in orders)
