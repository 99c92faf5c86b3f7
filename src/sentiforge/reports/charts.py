"""Line charts as SVG images. Inside an image, nothing can run or load."""

import base64
import io
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import TYPE_CHECKING, Any

from sentiforge.escaping import printable
from sentiforge.eval.metrics.base import Metric
from sentiforge.records import ScoreRow, value_of
from sentiforge.reports.parts import Chart, metric_title, value

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Pen = dict[str, Any]

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#222222")
MAX_SYSTEMS = len(COLOURS)
TRUTH: Pen = {"color": "#c4cad2", "linewidth": 5, "solid_capstyle": "round", "zorder": 2}
_DASHES = ((1, 1.5), (4, 2), (6, 2, 1, 2), (10, 3))
_SETTINGS = {
    "svg.hashsalt": "sentiforge",
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a94a0",
}


def pens(systems: Sequence[str], baselines: Collection[str]) -> dict[str, Pen]:
    """A colour and a marker for each submission, and grey dashes for each baseline."""
    solid = cycle(zip(COLOURS, "os^DvPX*", strict=True))
    dashes = cycle(_DASHES)
    chosen: dict[str, Pen] = {}
    for system in systems:
        if system in baselines:
            chosen[system] = {"color": "#7b8490", "dashes": next(dashes), "linewidth": 1}
        else:
            colour, marker = next(solid)
            chosen[system] = {"color": colour, "marker": marker, "markersize": 4, "zorder": 3}
    return chosen


def against_size(
    title: str,
    metric: Metric,
    sizes: Sequence[int],
    lines: Mapping[str, Sequence[ScoreRow | None]],
    styles: Mapping[str, Pen],
) -> Chart:
    heading = f"{printable(title)}: {metric_title(metric)}"
    with _figure(3.9, 2.8) as figure:
        axes = figure.add_axes((0.13, 0.17, 0.84, 0.72))
        places = range(len(sizes))
        for system, rows in lines.items():
            pen = styles[system]
            low, middle, high = (
                [
                    math.nan if not row or row.get(key) is None else value_of(row, key)
                    for row in rows
                ]
                for key in ("low", "value", "high")
            )
            # One size makes no line, so a baseline needs a mark there.
            mark: Pen = {"marker": "_"} if len(sizes) == 1 else {}
            axes.plot(places, middle, **(mark | pen))
            if "dashes" not in pen:
                axes.fill_between(places, low, high, color=pen["color"], alpha=0.08, linewidth=0)
        axes.set_xticks(places, [f"{size:,}" for size in sizes], fontsize=8)
        axes.set_xlabel("Entries in the sample")
        axes.set_title(heading, loc="left", fontsize=10)
        # The lines set the scale: a band from three samples can be many times as tall.
        highest = max(value(row) for rows in lines.values() for row in rows if row)
        axes.set_ylim(0, 1.03 if metric.kind == "rate" else 1.2 * highest or 1)
        axes.grid(axis="y", color="#e6e9ed")
        return Chart(_source(figure), f"{heading} against sample size, a line for each system")


def against_truth(
    title: str,
    truth: Mapping[str, float],
    lines: Mapping[str, Sequence[float | None]],
    styles: Mapping[str, Pen],
) -> Chart:
    """Percentages at each of the places that `truth` names."""
    with _figure(3.9, 2.8) as figure:
        axes = figure.add_axes((0.13, 0.24, 0.84, 0.65))
        places = range(len(truth))
        axes.plot(places, list(truth.values()), **TRUTH)
        for system, values in lines.items():
            axes.plot(places, [math.nan if x is None else x for x in values], **styles[system])
        axes.set_xticks(places, list(truth), fontsize=7, rotation=35, ha="right")
        axes.set_ylabel("Share of posts, %")
        axes.set_ylim(bottom=0)
        axes.set_title(printable(title), loc="left", fontsize=10)
        axes.grid(axis="y", color="#e6e9ed")
        return Chart(_source(figure), f"{printable(title)}: each system's share against the truth")


def swatch(pen: Pen) -> Chart:
    """A legend's sample of one line. The names beside them are HTML, which wraps."""
    with _figure(0.42, 0.14) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        axes.plot([0, 1, 2], [0, 0, 0], markevery=[1], **pen)
        axes.set_axis_off()
        return Chart(_source(figure), "")


@contextmanager
def _figure(width: float, height: float) -> Iterator["Figure"]:
    """A figure that the user's own matplotlib settings do not change."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _SETTINGS]):
        yield Figure(figsize=(width, height))


def _source(figure: "Figure") -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
