"""Days, weeks and months, and the names that questions call them by."""

from calendar import monthrange
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

Unit = Literal["day", "week", "month"]
UNITS = get_args(Unit)
# Not `calendar.month_name`, which follows the locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)


class Period(NamedTuple):
    first: date
    last: date
    name: str


@lru_cache(maxsize=2**14)
def period_of(day: date, unit: str) -> Period:
    """A week runs from Monday to Sunday, and is named by its Monday."""
    if unit == "month":
        last = day.replace(day=monthrange(day.year, day.month)[1])
        return Period(day.replace(day=1), last, f"{MONTHS[day.month - 1]} {day.year}")
    first = day - timedelta(day.weekday() if unit == "week" else 0)
    return Period(first, first + timedelta(6 if unit == "week" else 0), first.isoformat())


def day_of(name: str) -> date:
    """The first day of the period of this name."""
    month, _, year = name.partition(" ")
    return date(int(year), MONTHS.index(month) + 1, 1) if year else date.fromisoformat(name)


def periods_from(day: date, unit: str, count: int) -> list[Period]:
    periods = [period_of(day, unit)]
    while len(periods) < count:
        periods.append(period_of(periods[-1].last + timedelta(1), unit))
    return periods


def unit_for(days: Sequence[date]) -> str:
    """The unit that suits the span of the middle 90%, so that a stray date does not decide it."""
    ordered = sorted(days)
    span = (ordered[-1 - len(ordered) // 20] - ordered[len(ordered) // 20]).days
    return "day" if span < 21 else "week" if span < 140 else "month"
