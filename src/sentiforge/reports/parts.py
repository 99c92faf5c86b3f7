"""What a page is made of, and what a benchmark chooses about its page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sentiforge.release import Release, Row

if TYPE_CHECKING:
    from sentiforge.reports.results import Results

SHADES = 10
ERRORS = ("nrmse", "rnrmse")
LOWER_IS_BETTER = (*ERRORS, "negation_error_rate")
_TITLES = {
    "macro_f1": "Macro-F1",
    "micro_f1": "Micro-F1",
    "nrmse": "NRMSE",
    "rnrmse": "RNRMSE",
    "negation_error_rate": "Negation errors",
    "format_rate": "Well formed",
    "valid_rate": "Valid",
}


class Cell(NamedTuple):
    text: str = "–"
    value: float | None = None
    """What the column sorts by."""
    note: str = ""
    shade: int | None = None
    hint: str = ""


class Column(NamedTuple):
    title: str
    note: str = ""
    ascending: bool = False
    """Whether the best value is the lowest."""


class Grid(NamedTuple):
    title: str
    columns: Sequence[Column]
    rows: Mapping[str, Sequence[Cell]]
    corner: str = "System"


class Chart(NamedTuple):
    source: str
    alt: str


class Section(NamedTuple):
    key: str
    """Names the section's wording in `sections.html.j2`."""
    grids: Sequence[Grid] = ()
    charts: Sequence[Chart] = ()
    legend: Sequence[tuple[str, Chart]] = ()


@dataclass(frozen=True)
class Layout:
    headline: Sequence[str]
    """The first that is defined orders the leaderboard."""
    further: Sequence[str] = ()
    baselines: Sequence[Callable[[Release], dict[str, str]]] = ()
    breakdowns: Sequence[str] = ()
    sections: Callable[["Results"], list[Section]] = lambda results: []
    topic: str = "answer_type"
    """The column by which failures are filtered."""


def metric_title(metric: str) -> str:
    title = _TITLES.get(metric) or metric.replace("_", " ").capitalize().replace("f1", "F1")
    return title + (" ↓" if metric in LOWER_IS_BETTER else "")


def interval_text(row: Row) -> str:
    return "" if row["low"] is None else f"{row['low']:.3f}–{row['high']:.3f}"


def shade(share: float) -> int:
    return max(0, min(SHADES - 1, int(share * SHADES)))


def heat_cell(row: Row | None) -> Cell:
    """Darker is better, on one scale for the whole page."""
    if row is None:
        return Cell()
    value, span = row["value"], interval_text(row)
    return Cell(
        f"{value:.3f}" if row["metric"] in ERRORS else f"{value:.2f}",
        value,
        shade=shade(1 - value if row["metric"] in LOWER_IS_BETTER else value),
        hint=f"{value:.3f}" + (f" ({span})" if span else "") + f", {row['n']:,} items",
    )
