"""A column of dates, as people save them. All of its days are in one time zone."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache
from itertools import compress
from typing import NamedTuple

from dateutil import parser

from sentiforge.core.errors import UsageError
from sentiforge.tables.table import GAPS, MARKS, Cell, Table

log = logging.getLogger(__name__)

YEARS = range(1900, 2100)
_IN_YEARS = f"from {YEARS[0]} to {YEARS[-1]}"
_NO_DATE = re.compile(
    r"none|unknown|invalid date|-?1|[0\W]+"
    r"|(.*[^\d:+])?(000[01]|1601|1753|1899|[29]999)(\D.*|\d{4})?"
    r"|1900-01-00|0?0\W(0?1|jan)\W(19)?00|0?1/0?0/(19)?00"
)
"""Zeros, and the ends of programs' calendars. Only tried on what is no date."""
_PLACEHOLDERS = {
    *map(date.fromisoformat, ("1900-01-01", "1904-01-01", "1969-12-31", "1970-01-01", "2099-12-31"))
}
_ZONE = (
    r"(?:[.,]\d+)?\s?(?:([AaPp])\.?[Mm]\.?)?\s?"
    r"((?:GMT|UTC)? ?[+-]\d\d?(?::?\d\d)?|Z|UTC|MSK|[A-Z]{2,3}T)\b"
)
_ANY_ZONE = re.compile(r"(?::\d\d|T\d{4,6})" + _ZONE)
_ZONED_CLOCK = re.compile(r"(?:T|\b(?=\d\d?:))(\d\d?):?(\d\d)(?::?\d\d)?" + _ZONE)
_ZONE_NAMES = {
    **{-8: "PST", -7: "PDT MST", -6: "MDT CST", -5: "CDT EST", -4: "EDT", 0: "Z UTC GMT WET"},
    **{1: "CET BST WEST", 2: "CEST EET", 3: "EEST MSK", 9: "JST KST", 10: "AEST", 11: "AEDT"},
}
_MAX_LENGTH = 100
_CLOCK = re.compile(
    r"""(?: (?:[T\s]|^) (?:[01]?\d|2[0-3]) :[0-5]\d (?::[0-6]\d)? | (?<=\d)T\d\d(?:\d\d){0,2} )
    (?:[.,]\d{1,9}(?![\d./]))? (?:\s?[AaPp]\.?[Mm]\b\.?)?
    (?:\s?(?:Z|UTC?|MSK|[A-Z]{2,3}T)\b)? (?:\s?[+-][01]?\d(?::?[0-5]\d)?\b)?
    (?:\s?(?:UTC|[A-Z]{2,3}T|\[[\w/+-]+\]|\([A-Za-z ]+\))$)? (?![\d:])""",
    re.VERBOSE,
)
_CLOCK_FORMAT = re.compile(r"[T\s]?%[HI]:%M(:%S([.,]%f)?)?(\s?(%[pzZ]|Z))*")
_NUMBER = re.compile(r"(\d{5}|\d{9,10}|\d{12,13})(?:[.,]\d+)?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{6}|\.0+)?")
_COMPACT_HOUR = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d([0-5]\d)?")
_FIGURES = re.compile(r"(?:([A-Za-z]+),? )?(\d{1,4})([-/. ]) ?(\d\d?)\3 ?(\d{1,4})\.?")
_WORD = re.compile("[A-Za-z]+")
_EXCEL_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)
_ASK = "Correct or empty the cell, or pass --date-format, such as '%d/%m/%Y'"


class _English(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """As `strptime` does it. The library's own rule moves with today's date."""
        if year >= 100 or century_specified:
            return year
        return year + (1900 if year >= 69 else 2000)


_ENGLISH = _English()


class _Readings(NamedTuple):
    """What one value could mean. None is no date."""

    day_first: date | None = None
    month_first: date | None = None
    year_first: date | None = None
    """Only where the year has two digits."""


def read_dates(table: Table, column: str, form: str | None = None) -> list[date | None]:
    """Each row's day, or None for a gap. Whatever would need a guess is an error."""
    days = _read_with_format(table, column, form) if form else _read_as_written(table, column)
    distinct = set(filter(None, days))
    real = distinct - _PLACEHOLDERS
    # In an archive of those very weeks, 1970-01-01 is a day like any other.
    unset = {day for day in distinct - real if all(abs(day - x).days > 31 for x in real)}
    return _in_one_zone(table, column, [None if day in unset else day for day in days])


def _in_one_zone(table: Table, column: str, days: list[date | None]) -> list[date | None]:
    cells = table.text(column)
    zones = sorted({zone for _, zone in _ANY_ZONE.findall("\0".join(compress(cells, days)))})
    offsets = {zone: _minutes_east(zone) for zone in zones}
    if len({zone if east is None else east for zone, east in offsets.items()}) < 2:
        if zones:
            log.info("Days are in the file's own time zone, %s.", zones[0].replace("Z", "UTC"))
        return days
    log.info("The dates are in several time zones, so days are in UTC.")
    for row, day in enumerate(days):
        if day and (clock := _ZONED_CLOCK.search(cells[row])):
            hour, minute, half, zone = clock.groups()
            if (east := _minutes_east(zone)) is None:
                problem = f"the dates are in several time zones, and {zone!r} has no sure offset"
                raise table.error(row, problem, "Write it as an offset, such as +05:30")
            hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
            days[row] = day + timedelta((hours * 60 + int(minute) - east) // 1440)
    return days


@cache
def _minutes_east(zone: str) -> int | None:
    if offset := re.search(r"([+-])(\d\d??):?(\d\d)?$", zone):
        return int(offset[1] + "1") * (int(offset[2]) * 60 + int(offset[3] or 0))
    return next((hours * 60 for hours, names in _ZONE_NAMES.items() if zone in names.split()), None)


class _DoubtError(Exception):
    """A day as it is written, what is wrong with it, and the remedy."""


def _read_as_written(table: Table, column: str) -> list[date | None]:
    cells = table.text(column)
    days = list(map(_without_clock, cells))
    counts = Counter(days)
    readings = {day: x for day in counts if any((x := _readings(day))[:2]) or not _is_blank(day)}
    try:
        if bad := next((day for day, found in readings.items() if not any(found[:2])), None):
            raise _DoubtError(bad, f"is not a day, a month and a year {_IN_YEARS}", _ASK)
        filled = (cell for cell in map(str.strip, cells) if not _is_blank(cell))
        if readings and all(map(_COMPACT_HOUR.fullmatch, filled)):
            remedy = "Pass --date-format '%Y%m%d%H' or '%Y%m%d%H%M', or save dates as 2015-02-24"
            raise _DoubtError(min(readings), "could be a Unix time, or a date and an hour", remedy)
        doubtful = {day: found for day, found in readings.items() if found[0] != found[1]}
        month_first = _has_month_first(doubtful, counts)
        chosen = {day: found[month_first] for day, found in readings.items()}
        _check_year_is_last(chosen, {day: found.year_first for day, found in readings.items()})
        _check_not_swapped(doubtful, table.column(column))
    except _DoubtError as doubt:
        day, problem, remedy = doubt.args
        row = days.index(day)
        raise table.error(row, f"the date {cells[row][:_MAX_LENGTH]!r} {problem}", remedy) from None
    return list(map(chosen.get, days))


def _has_month_first(doubtful: dict[str, _Readings], counts: Counter[str]) -> bool:
    """Values that read only one way settle day and month, unless they could be slips."""
    day_first = next((day for day, found in doubtful.items() if not found.month_first), None)
    month_first = next((day for day, found in doubtful.items() if not found.day_first), None)
    if day_first and month_first:
        problem = f"has the month first, but {day_first!r} has the day first"
        raise _DoubtError(month_first, problem, "Write the column in one order, best as 2015-02-24")
    either = {day: found for day, found in doubtful.items() if all(found[:2])}
    rows = sum(counts[day] for day in doubtful)
    settling = rows - sum(counts[day] for day in either)
    spans = [_span(found[order] for found in either.values()) for order in (0, 1) if either]
    scattered = spans and spans[bool(month_first)] > spans[not month_first]
    if settling < rows * (0.25 if scattered else 0.05):
        day, found = next(iter(either.items()))
        few = f"only {settling:,} of {rows:,} rows, such as {day_first or month_first!r}, say"
        raise _DoubtError(
            day,
            f"{_could_be(*found[:2])}, and {few if settling else 'no other row says'} which",
            "Pass --date-format, such as '%d/%m/%Y' for the first or '%m/%d/%Y' for the second",
        )
    return bool(month_first)


def _check_year_is_last(chosen: dict[str, date | None], others: dict[str, date | None]) -> None:
    """15-02-24 to 15-02-28 would otherwise be one day in each of five years."""
    day = next((day for day in chosen if chosen[day] != others[day]), None)
    if day and all(others.values()) and _span(others.values()) <= _span(chosen.values()):
        remedy = "Pass --date-format, such as '%d-%m-%y' or '%y-%m-%d'"
        raise _DoubtError(day, _could_be(chosen[day], others[day]), remedy)


def _check_not_swapped(doubtful: dict[str, _Readings], cells: list[Cell]) -> None:
    if not doubtful or any(all(found[:2]) for found in doubtful.values()):
        return
    typed = {cell for cell in cells if isinstance(cell, date)}
    if all(cell.day <= 12 for cell in typed) and any(cell.day != cell.month for cell in typed):
        raise _DoubtError(
            next(iter(doubtful)),
            "is text while days up to the 12th are date cells, so a spreadsheet may have "
            "swapped their day and month",
            "Use the file as it was before the spreadsheet opened it",
        )


def _is_blank(cell: str) -> bool:
    cell = cell.casefold()
    return cell in GAPS or cell in MARKS or bool(_NO_DATE.fullmatch(cell[:_MAX_LENGTH]))


def looks_like_date(cell: str) -> bool:
    return any(_readings(_without_clock(cell))[:2])


def _without_clock(cell: str) -> str:
    """A million moments fall on few days, so only the days are parsed."""
    cell = " ".join(cell.split())
    if len(cell) > _MAX_LENGTH:
        return cell
    if number := _NUMBER.fullmatch(cell):
        whole = number[1]
        if len(whole) == 5:
            return str(_EXCEL_EPOCH + timedelta(int(whole)))
        return _unix_day(int(whole) // (86_400 if len(whole) < 12 else 86_400_000))
    day = _cut(_CLOCK, cell) or cell
    return "-".join(compact.groups()) if (compact := _COMPACT.fullmatch(day)) else day


@cache
def _unix_day(days: int) -> str:
    return str(_UNIX_EPOCH + timedelta(days))


def _cut(clock: re.Pattern[str], text: str) -> str:
    return clock.sub("", text, count=1).removesuffix(" at").strip(" ,-")


def _readings(day: str) -> _Readings:
    if len(day) > _MAX_LENGTH:
        return _Readings()
    figures = _FIGURES.fullmatch(day)
    if not figures or (figures[1] and _ENGLISH.weekday(figures[1]) is None):
        named = _with_month_name(day, year_first=False)
        short = re.fullmatch(r"\d\d\W?[A-Za-z]+\W?\d\d", day)
        return _Readings(named, named, _with_month_name(day, year_first=True) if short else None)
    # The library would swap day and month wherever the order that it is given fails.
    first, second, third = figures.group(2, 4, 5)
    if len(first) == 4:
        return _Readings(*[_date(first, second, third)] * 2)
    year_first = _date(first, second, third) if len(third) == 2 else None
    return _Readings(_date(third, second, first), _date(third, first, second), year_first)


def _date(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError):
        found = date(_ENGLISH.convertyear(int(year), len(year) != 2), int(month), int(day))
        return found if found.year in YEARS else None
    return None


def _with_month_name(day: str, year_first: bool) -> date | None:
    if len(re.findall(r"\d+", day)) != 2 or not any(map(_ENGLISH.month, _WORD.findall(day))):
        return None
    with suppress(ValueError, OverflowError):
        # A part that the value lacks comes from the default, so the two then differ.
        one, other = (
            parser.parse(day, _ENGLISH, default=default, ignoretz=True, yearfirst=year_first).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 15))
        )
        return one if one == other and one.year in YEARS else None
    return None


def _span(days: Iterable[date | None]) -> timedelta:
    known = list(filter(None, days))
    return max(known) - min(known)


def _could_be(*days: date | None) -> str:
    return "could be " + " or ".join(f"{day.day} {day:%B %Y}" for day in days if day)


def _check_format(told: str) -> None:
    codes = re.findall("%(.?)", told.replace("%%", ""))
    used = set(codes)
    whole = used & {*"Yy"} and ("j" in used or ("d" in used and used & {*"mbB"}))
    if not whole or used - {*"YymbBdjaAHIMSfpzZ"} or len(used) < len(codes):
        raise UsageError(
            f"--date-format {told!r} does not give one day, month and year in known codes",
            remedy="Write it with %d, %m or %b, and %Y or %y, such as '%d/%m/%Y'",
        )


def _read_with_format(table: Table, column: str, told: str) -> list[date | None]:
    _check_format(told)
    told = " ".join(told.split())
    day_format = _cut(_CLOCK_FORMAT, told)
    read_day = cache(lambda day: _strptime(day, day_format))
    days: list[date | None] = []
    for row, (cell, text) in enumerate(zip(table.column(column), table.text(column), strict=True)):
        text = " ".join(text.split())
        if isinstance(cell, date):
            found: date | None = date(cell.year, cell.month, cell.day)
        else:
            found = read_day(_cut(_CLOCK, text)) or _strptime(text, told)
        if not found or found.year not in YEARS:
            day = _without_clock(text)
            if _readings(day)[0] in _PLACEHOLDERS or _is_blank(day):
                days.append(None)
                continue
            raise table.error(
                row,
                f"the date {text[:_MAX_LENGTH]!r} is not a day {_IN_YEARS} as {told!r}",
                "Correct or empty the cell, or change --date-format",
            )
        days.append(found)
    return days


def _strptime(text: str, form: str) -> date | None:
    # `strptime` wants a month's name spelled just so, in the locale's language.
    if re.search("%[bB]", form) and (word := next(filter(_ENGLISH.month, _WORD.findall(text)), "")):
        text, form = text.replace(word, f"{_ENGLISH.month(word):02}"), re.sub("%[bB]", "%m", form)
    with suppress(ValueError, re.error):
        return datetime.strptime(text, form).date()
    return None
