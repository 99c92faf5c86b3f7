"""Tables with a line for each system and the leaders marked, before they take a format."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sentiforge.core.metrics import Metric
from sentiforge.core.text import escape_markdown, printable
from sentiforge.eval.comparing import StandingRow, is_ranked
from sentiforge.reports.markup import markdown_table
from sentiforge.reports.terminal import in_bold, terminal_table, width_of

NO_ANSWER = "n/a"
PARTIAL = "†"
# ASCII, which a pipe takes in any code page.
_TERMINAL_MARKS = {"best": "*", "tie": "=", "": ""}
_TERMINAL_PARTIAL = "!"
_DIRECTIONS = {"↑": "", "↓": "\n(lower is\nbetter)", "→0": "\n(nearest 0\nis best)", "": ""}


class Cell(NamedTuple):
    """Numbers only. No user's text goes into a cell."""

    text: str = "-"
    interval: str = ""
    standing: str = ""
    partial: bool = False


class Heading(NamedTuple):
    title: str
    arrow: str = ""
    """Which way is better, if the heading names a metric that has a best."""
    over: str = ""
    """What it shares with its neighbours, such as a benchmark."""


class Line(NamedTuple):
    name: str
    cells: Sequence[Cell]
    reference: bool = False
    """Whether it is a floor rather than a system."""


class Block(NamedTuple):
    title: Heading
    columns: Sequence[Heading]
    lines: Sequence[Line]

    def part(self, columns: slice) -> "Block":
        lines = [line._replace(cells=line.cells[columns]) for line in self.lines]
        if len(self.columns[columns]) < len(self.columns):
            # A system that was run on none of these would only be a line of dashes.
            lines = [line for line in lines if set(line.cells) != {Cell()}] or lines
        return Block(self.title, self.columns[columns], lines)


def heading_of(metric: Metric, *, titled: bool) -> Heading:
    """By its title for a paper, or by the name that options take."""
    arrow = "→0" if metric.kind == "signed" else "↓" if metric.lower_is_better else "↑"
    return Heading(metric.title if titled else metric.name, arrow if is_ranked(metric) else "")


def cell_of(row: StandingRow | None, metric: Metric, *, intervals: bool) -> Cell:
    if row is None:
        return Cell()
    if not row["answered"]:
        return Cell(NO_ANSWER)
    value, low, high = row["value"], row["low"], row["high"]
    if value is None:
        return Cell()
    if metric.checks_file:
        # One reply short of many must not read as 1.
        return Cell(f"{value if value == 1 else min(value, 0.999):.3f}")
    interval = ""
    if intervals and low is not None and high is not None:
        interval = f"({low:.3f}{' to ' if low < 0 else '-'}{high:.3f})"
    text = str(value) if metric.kind == "count" else f"{value:.3f}"
    return Cell(text, interval, row["standing"] or "", row["coverage"] < 1)


def legend(blocks: Iterable[Block], style: str, family: str) -> list[str]:
    """A sentence for each sign that these blocks use. `family` is what Holm corrects over."""
    cells = [x for block in blocks for line in block.lines for x in line.cells]
    leaders = "Bold: the best in its column, and those"
    if style == "table":
        leaders = "*: the best in its column. =: a tie,"
    partial = _TERMINAL_PARTIAL if style == "table" else PARTIAL
    sentences = {
        "In brackets: 95% cluster-bootstrap intervals.": any(x.interval for x in cells),
        f"{leaders} not significantly worse (paired cluster bootstrap at the 5% level, "
        f"Holm-corrected {family}).": any(x.standing for x in cells),
        f"{partial}: some items have no reply, and score as invalid.": any(
            x.partial for x in cells
        ),
        f"{NO_ANSWER}: no usable reply.": any(x.text == NO_ANSWER for x in cells),
        "A dash: no score.": any(x.text == "-" for x in cells),
    }
    return [sentence for sentence, used in sentences.items() if used]


def split(columns: Sequence[Heading], widths: Sequence[float], room: float) -> list[slice]:
    """The fewest runs of columns that fit `room`, about equally long. None is empty."""
    parts = len(_starts(columns, widths, room, len(widths)))
    for most in range(math.ceil(len(widths) / parts), len(widths) + 1):
        if len(starts := _starts(columns, widths, room, most)) == parts:
            break
    return [*map(slice, starts, [*starts[1:], len(widths)])]


def _starts(
    columns: Sequence[Heading], widths: Sequence[float], room: float, most: int
) -> list[int]:
    starts = [0]
    for at, column in enumerate(columns[1:], start=1):
        end = at + 1
        if column.over and column.over != columns[at - 1].over:
            # Columns under one heading stay together where they can.
            end = at + sum(other.over == column.over for other in columns)
        if sum(widths[starts[-1] : end]) > room or end - starts[-1] > most:
            starts.append(at)
    return starts


def as_terminal(block: Block, width: int, *, bold: bool) -> str:
    """Short of width, intervals go under their values, and then columns go on below."""
    for between in (" ", "\n"):
        names, *columns = map(width_of, zip(*_terminal_grid(block, between, False), strict=True))
        if names + sum(columns) + 2 * len(columns) <= width:
            break
    cuts = split(block.columns, [each + 2 for each in columns], width - names)
    grids = (_terminal_grid(block.part(cut), between, bold) for cut in cuts)
    return "\n\n".join(terminal_table(grid, len(grid[0]), width) for grid in grids)


def _terminal_grid(block: Block, between: str, bold: bool) -> list[list[str]]:
    def heading(each: Heading) -> str:
        over = printable(each.over).replace(" (", "\n(")
        return "\n".join(filter(None, (over, printable(each.title)))) + _DIRECTIONS[each.arrow]

    def cell(each: Cell) -> str:
        text = in_bold(each.text) if bold and each.standing else each.text
        text += _TERMINAL_MARKS[each.standing]
        text += _TERMINAL_PARTIAL * each.partial
        pad = " " * (between == " " and not each.standing and not each.partial)
        return f"{text}{pad}{between}{each.interval}" if each.interval else text

    lines = ([printable(line.name), *map(cell, line.cells)] for line in block.lines)
    return [[*map(heading, (block.title, *block.columns))], *lines]


def as_markdown(block: Block) -> str:
    def heading(each: Heading) -> str:
        title = f"{each.over}: {each.title}" if each.over else each.title
        return f"{escape_markdown(title)} {each.arrow}".strip()

    def cell(each: Cell) -> str:
        text = f"**{each.text}**" if each.standing else each.text
        return f"{text}{PARTIAL * each.partial} {each.interval}".strip()

    def name(line: Line) -> str:
        return f"*{escape_markdown(line.name)}*" if line.reference else escape_markdown(line.name)

    lines = ([name(line), *map(cell, line.cells)] for line in block.lines)
    return markdown_table([[*map(heading, (block.title, *block.columns))], *lines], 1)
