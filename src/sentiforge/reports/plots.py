"""What a chart shows, apart from how it is drawn, so that a page, a PDF and a CSV agree."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any, Literal, NamedTuple

from sentiforge.core.metrics import Metric

Pen = dict[str, Any]

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#222222", "#cc79a7", "#6a3d9a", "#b87d00", "#3d9bd1")
MAX_SYSTEMS = len(COLOURS)
GREY = "#8c949e"
TRUTH: Pen = {"color": "#c4cad2", "linewidth": 5, "solid_capstyle": "round", "zorder": 2}
RANKED: Pen = {"color": COLOURS[0], "marker": "o", "markersize": 4, "zorder": 3}
BASELINE: Pen = {"color": GREY, "marker": "x", "markersize": 4, "zorder": 3}
_DASHES = (
    *("-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5))),
    *((0, (2.5, 1.5)), (0, (9, 2)), (0, (4, 1, 1, 1, 1, 1)), (0, (1, 2.5))),
)
_BASELINE_DASHES = ((1, 2), (4, 2.5), (6, 2, 1, 2), (11, 3))


class Point(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None
    n: int | None = None
    coverage: float | None = None
    """The share of the group's items that the system has a reply to."""


@dataclass(frozen=True)
class Plot:
    kind: Literal["sizes", "periods", "groups", "ranking"]
    """Sizes and periods lie across. Groups lie down, and so do the systems of a ranking."""
    name: str
    """What its files are named after."""
    title: str
    measure: str
    """The title of the axis of values."""
    by: str
    places: Sequence[str]
    series: Mapping[str, Sequence[Point | None]]
    """For every system, drawn or not, a point at each place."""
    pens: Mapping[str, Pen]
    """Of the series that are drawn."""
    metric: Metric | None = None
    selection: str = ""
    baselines: Collection[str] = ()
    """The series that are no submission."""
    elsewhere: Collection[str] = ()
    """The series that another part of the figure draws."""

    @property
    def drawn(self) -> dict[str, Sequence[Point | None]]:
        here = (name for name in self.pens if name not in self.elsewhere)
        return {name: self.series[name] for name in here if any(self.series[name])}

    @property
    def incomplete(self) -> list[str]:
        """The drawn series with a point that rests in part on missing replies."""
        return [
            name
            for name, points in self.drawn.items()
            if any(x and x.coverage is not None and x.coverage < 1 for x in points)
        ]

    @property
    def left_out(self) -> list[str]:
        """The submissions that have points, but no pen."""
        shown = {*self.pens, *self.baselines}
        return [name for name, points in self.series.items() if any(points) and name not in shown]


def pens(systems: Sequence[str], baselines: Collection[str]) -> dict[str, Pen]:
    """No two share a marker or a dash, so that they stay apart in grey. Baselines are grey."""
    coloured = cycle(zip(COLOURS, "os^DvPX*", _DASHES, strict=True))
    grey = cycle(zip("x<>d", _BASELINE_DASHES, strict=True))
    chosen: dict[str, Pen] = {}
    # By name and not by rank, so that the same systems look the same in all of a paper's figures.
    for system in sorted(systems):
        if system in baselines:
            marker, dashes = next(grey)
            chosen[system] = {"color": GREY, "linestyle": (0, dashes), "linewidth": 0.8}
        else:
            colour, marker, style = next(coloured)
            chosen[system] = {"color": colour, "linestyle": style, "linewidth": 1.1, "zorder": 3}
        size = {"*": 6, "D": 3.4, "s": 3.7, "o": 4}.get(marker, 4.6)
        chosen[system] |= {"marker": marker, "markersize": size, "markeredgewidth": 0.8}
    return {system: chosen[system] for system in systems}
