"""A plot as a PDF one column wide, with its own legend. Lengths are in points."""

import io
import math
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from sentiforge.reports.charts import draw_across, draw_down, figure_of, slants
from sentiforge.reports.lettering import drawable, fitted, labels_for, width_of
from sentiforge.reports.plots import Pen, Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CREATOR = "Sentiforge figures"
WIDTH, MARGIN = 3.3 * 72, 3
TEXT, TITLE, LINE = 7, 8, 9.5
SWATCH, ROW_LABEL, SLANTED_LABEL = 26, 110, 62
MAX_AXES_HEIGHT = 6.5 * 72
MAX_LINES = 4
"""Of submissions, in a chart by size."""
MAX_SELECTION_LINES = 3
DAGGER = "†"


class Pdf(NamedTuple):
    content: bytes
    systems: Mapping[str, str]
    """What each drawn series is called in it."""
    places: Mapping[str, str]


def parts_of(plot: Plot) -> list[Plot]:
    """The plot, in several parts where it would run off a page or be a tangle."""
    parts = [plot]
    if plot.kind == "groups":
        most = int(MAX_AXES_HEIGHT // _row_height(plot))
        parts = [
            replace(
                plot,
                places=plot.places[some],
                series={name: line[some] for name, line in plot.series.items()},
            )
            for some in _even_slices(len(plot.places), most)
        ]
    elif plot.kind == "sizes" and (systems := [x for x in plot.drawn if x not in plot.baselines]):
        parts = [
            replace(plot, elsewhere=set(systems).difference(systems[some]))
            for some in _even_slices(len(systems), MAX_LINES)
        ]
    if len(parts) == 1:
        return parts
    return [
        replace(x, name=f"{x.name} part {number}", title=f"{x.title} ({number} of {len(parts)})")
        for number, x in enumerate(parts, 1)
    ]


def _even_slices(count: int, most: int) -> list[slice]:
    each = math.ceil(count / math.ceil(count / most))
    return [slice(start, start + each) for start in range(0, count, each)]


def pdf_of(plot: Plot) -> Pdf:
    ranking, down = plot.kind == "ranking", plot.kind in ("ranking", "groups")
    inner = WIDTH - 2 * MARGIN
    room = ROW_LABEL if ranking else inner - SWATCH - 8
    called = dict(zip(plot.drawn, labels_for(list(plot.drawn), room, TEXT), strict=True))
    incomplete = plot.incomplete
    names = [label + f" {DAGGER}" * (name in incomplete) for name, label in called.items()]
    places = labels_for(
        [spaced(x) for x in plot.places], ROW_LABEL if down else SLANTED_LABEL, TEXT
    )
    rows = names if ranking else places
    widest = max(width_of(label, TEXT) for label in rows)
    if down:
        left, tall, below = widest + 9, max(len(rows) * _row_height(plot), 24), 28.0
    else:
        slanted = widest * slants(plot)
        left, tall = max(36, 0.82 * slanted), 135
        below = 18 + 0.6 * slanted + 11 * (plot.kind == "sizes")
    legend = {} if ranking else dict(zip(plot.drawn, names, strict=True))
    column = SWATCH + 5 + max((width_of(x, TEXT) for x in legend.values()), default=0)
    columns = max(1, int(inner // column))
    notes = _notes(plot)
    foot = MARGIN + LINE * (len(notes) + math.ceil(len(legend) / columns)) + 2
    height = foot + below + tall + 17

    with figure_of(WIDTH / 72, height / 72, font_size=TEXT) as figure:
        box = left / WIDTH, (foot + below) / height, (WIDTH - left - 8) / WIDTH, tall / height
        (draw_down if down else draw_across)(figure.add_axes(box), plot, rows)
        title = fitted(drawable(plot.title), inner, TITLE)
        figure.text(MARGIN / WIDTH, 1 - 10 / height, title, fontsize=TITLE)
        for place, (name, label) in enumerate(legend.items()):
            row, across = divmod(place, columns)
            at = MARGIN + across * inner / columns, foot - LINE * (row + 0.5)
            _legend_entry(figure, plot, name, label, at)
        for row, note in enumerate(reversed(notes)):
            figure.text(MARGIN / WIDTH, (MARGIN + 1 + LINE * row) / height, note, color="#444444")
        file = io.BytesIO()
        about = {"Creator": CREATOR, "Producer": None, "CreationDate": None}
        figure.savefig(file, format="pdf", metadata=about)
    return Pdf(file.getvalue(), called, dict(zip(plot.places, places, strict=True)))


def spaced(group: str) -> str:
    return group.replace("_", " ")


def _row_height(plot: Plot) -> float:
    return 11 if plot.kind == "ranking" else max(11, 4.4 * (len(plot.drawn) + 1))


def _legend_entry(
    figure: "Figure", plot: Plot, name: str, label: str, at: tuple[float, float]
) -> None:
    from matplotlib.lines import Line2D

    x, y = at[0] / WIDTH, at[1] / 72 / figure.get_figheight()
    bar: Pen = {"linestyle": "-", "linewidth": 0.9}
    pen = plot.pens[name] | (bar if plot.kind == "groups" else {})
    along = [x + share * (SWATCH - 4) / WIDTH for share in (0.05, 0.5, 0.95)]
    figure.add_artist(Line2D(along, [y] * 3, markevery=[1], **pen))
    figure.text(x + SWATCH / WIDTH, y, label, va="center_baseline")


def _notes(plot: Plot) -> list[str]:
    points = [(name, x) for name, line in plot.drawn.items() for x in line if x]
    notes = []
    if any(x.low is not None for _, x in points):
        notes.append("Bars: 95% cluster-bootstrap intervals.")
    if plot.metric and any(x.low is None for name, x in points if name not in plot.baselines):
        notes.append("Hollow: too few clusters for an interval.")
    if plot.incomplete:
        notes.append(f"{DAGGER} Has no reply to some of these items.")
    if silent := [x for x in plot.pens if not any(plot.series[x]) and x not in plot.baselines]:
        notes.append(f"No usable reply: {drawable(', '.join(silent))}.")
    if more := len(plot.left_out):
        notes.append(f"Not drawn: {more:,} lower-ranked system{'s' * (more > 1)}.")
    notes += textwrap.wrap(drawable(plot.selection), 56, max_lines=MAX_SELECTION_LINES)
    return [fitted(note, WIDTH - 2 * MARGIN, TEXT) for note in notes]
