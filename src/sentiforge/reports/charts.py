"""Draws a plot on axes, and as an SVG image for the page. Inside an image, nothing can run."""

import base64
import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from sentiforge.core.text import printable
from sentiforge.reports.lettering import fitted
from sentiforge.reports.parts import Chart
from sentiforge.reports.plots import Pen, Plot, Point

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_TICKS, MAX_LETTERS = 12, 42
_RULE = "#e1e4e8"
_SETTINGS = {
    "svg.hashsalt": "sentiforge",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a94a0",
    "axes.axisbelow": True,
}


def chart(plot: Plot) -> Chart:
    """For the page, where the legend is HTML."""
    heading = f"{printable(plot.title)}: {plot.measure}" if plot.metric else printable(plot.title)
    with figure_of(3.9, 2.9, font_size=8.5) as figure, warnings.catch_warnings():
        # The browser sets the text, and has fonts that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        left, bottom = (0.18, 0.25) if slants(plot) else (0.14, 0.16)
        top = 0.84 if plot.selection else 0.89
        axes = figure.add_axes((left, bottom, 0.98 - left, top - bottom))
        axes.tick_params(axis="x", labelsize=7 if slants(plot) else 8.5)
        draw_across(axes, plot, plot.places)
        if plot.metric:
            axes.set_ylabel("")
        figure.text(0.03, 0.97, fitted(heading, 265, 10), fontsize=10, va="top")
        if plot.selection:
            figure.text(0.03, 0.91, fitted(plot.selection, 265, 8), fontsize=8, va="top")
        if plot.kind == "sizes":
            alt = f"{heading} against sample size, a line for each system with its intervals"
        else:
            alt = f"{heading}: each system's share against the truth"
        return Chart(_source(figure), alt, plot)


def swatch(pen: Pen) -> Chart:
    """A legend's sample of one line. The names beside them are HTML, which wraps."""
    with figure_of(0.5, 0.14) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        axes.plot([0, 1, 2], [0, 0, 0], markevery=[1], **pen)
        axes.set_axis_off()
        return Chart(_source(figure), "")


def slants(plot: Plot) -> bool:
    """Whether the labels across would meet if they were level."""
    return plot.kind == "periods" or len(plot.places) * max(map(len, plot.places)) > MAX_LETTERS


def draw_across(axes: "Axes", plot: Plot, labels: Sequence[str]) -> None:
    """A line for each series. Those with intervals stand side by side, so that no bar is hidden."""
    drawn, count = plot.drawn, len(plot.places)
    step = min(0.12, 0.62 / max(len(drawn), 1)) if plot.metric else 0
    for turn, (name, points) in enumerate(drawn.items()):
        places = [x + (turn - (len(drawn) - 1) / 2) * step for x in range(count)]
        values = [x.value if x else math.nan for x in points]
        line: Pen = {**plot.pens[name], "marker": ""}
        axes.plot(places, values, **line)
        _mark(axes, plot, plot.pens[name], places, points, down=False)
    ticks = range(0, count, math.ceil(count / MAX_TICKS))
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(ticks, [labels[x] for x in ticks], **(slant if slants(plot) else {}))
    axes.set_xlim(-0.5, count - 0.5)
    if plot.kind == "sizes":
        axes.set_xlabel("Entries in the sample")
        for x in range(1, count, 2):
            axes.axvspan(x - 0.5, x + 0.5, color="#f4f5f7", linewidth=0, zorder=0)
    axes.set_ylabel(plot.measure)
    axes.set_ylim(*_limits(plot))
    axes.grid(axis="y", color=_RULE, linewidth=0.6)


def draw_down(axes: "Axes", plot: Plot, labels: Sequence[str]) -> None:
    """A row for each label: a group with a mark for each series, or one system of a ranking."""
    drawn = plot.drawn
    for turn, (name, points) in enumerate(drawn.items()):
        offset = (turn - (len(drawn) - 1) / 2) / (len(drawn) + 1)
        places = [turn] if plot.kind == "ranking" else [x + offset for x in range(len(labels))]
        _mark(axes, plot, plot.pens[name], places, points, down=True)
    for row in range(0, len(labels), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f5f7", linewidth=0, zorder=0)
    if plot.metric and plot.metric.kind == "signed":
        axes.axvline(0, color="#555555", linewidth=0.7, zorder=1)
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_xlim(*_limits(plot))
    axes.locator_params(axis="x", nbins=5)
    axes.set_xlabel(plot.measure)
    axes.grid(axis="x", color=_RULE, linewidth=0.6)


def _mark(
    axes: "Axes",
    plot: Plot,
    pen: Pen,
    places: Sequence[float],
    points: Sequence[Point | None],
    *,
    down: bool,
) -> None:
    """Markers and bars. A score without an interval is hollow, lest it seem exact."""
    found = [(place, x) for place, x in zip(places, points, strict=True) if x]
    bars = [(at, x.low, x.high) for at, x in found if x.low is not None and x.high is not None]
    if bars:
        draw = axes.hlines if down else axes.vlines
        draw(*zip(*bars, strict=True), color=pen["color"], linewidth=0.9, zorder=2.5)
    for hollow in (False, True) if "marker" in pen else ():
        spots = [(at, x.value) for at, x in found if bool(plot.metric and x.low is None) == hollow]
        if spots:
            where, values = zip(*spots, strict=True)
            look: Pen = pen | {"linestyle": "", "clip_on": False}
            look |= {"markerfacecolor": "white"} if hollow else {}
            axes.plot(*((values, where) if down else (where, values)), **look)


def _limits(plot: Plot) -> tuple[float, float]:
    if plot.metric and plot.metric.kind == "rate":
        return -0.02, 1.02
    points = [x for name in plot.pens for x in plot.series[name] if x]
    ends = [end for x in points for end in (x.value, x.low, x.high) if end is not None]
    low, high = min([0, *ends]), max([0, *ends])
    margin = 0.04 * (high - low) or 1
    return low - margin * (low < 0), high + margin


@contextmanager
def figure_of(width: float, height: float, font_size: float = 9) -> Iterator["Figure"]:
    """A figure, in inches, that the user's own matplotlib settings do not change."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", {**_SETTINGS, "font.size": font_size}]):
        yield Figure(figsize=(width, height))


def _source(figure: "Figure") -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
