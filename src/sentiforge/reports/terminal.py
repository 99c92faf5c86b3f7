"""A grid of text as a table for a terminal."""

import sys
from collections.abc import Iterable

from rich.box import Box
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.table import Column, Table
from rich.text import Text

Grid = list[list[str]]

# ASCII, which a pipe takes in any code page.
RULE_UNDER_HEADINGS = Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
# Users' text has been through `printable`, so these can only have come from `in_bold`.
_BOLD, _PLAIN = "\x1b[1m", "\x1b[22m"


def in_bold(text: str) -> str:
    """For a cell of `terminal_table`."""
    return f"{_BOLD}{text}{_PLAIN}"


def _text(cell: str) -> Text:
    return Text.from_ansi(cell) if _BOLD in cell else Text(cell)


def terminal_table(grid: Grid, labels: int, width: int) -> str:
    """Plain text that is never cut. The first row holds headings; `labels` columns name a row.

    Short of width, it stacks intervals, then headings, then goes on in a table below.
    """
    headings, *body = grid
    stacked = [headings, *(_break(cells, labels, " ") for cells in body)]
    narrow = [_break(headings, labels, "_"), *stacked[1:]]
    for form in (grid, stacked, narrow):
        if _width(form) <= width:
            return _render(form)
    for end in range(len(headings) - 1, labels, -1):
        # A metric's name and its value stay together.
        if headings[end:] != ["value"] and _width([cells[:end] for cells in narrow]) <= width:
            first = [cells[:end] for cells in grid]
            rest = [cells[:labels] + cells[end:] for cells in grid]
            return "\n\n".join(terminal_table(part, labels, width) for part in (first, rest))
    return _render(stacked)


def _break(cells: list[str], labels: int, separator: str) -> list[str]:
    return cells[:labels] + [cell.replace(separator, "\n", 1) for cell in cells[labels:]]


def _width(grid: Grid) -> int:
    return sum(width_of(column) + 2 for column in zip(*grid, strict=True)) - 2


def width_of(cells: Iterable[str]) -> int:
    """Of the longest line in these cells."""
    plain = "\n".join(cells).replace(_BOLD, "").replace(_PLAIN, "")
    return max(map(cell_len, plain.split("\n")))


def _render(grid: Grid) -> str:
    columns = (Column(Text(heading)) for heading in grid[0])
    table = Table(
        *columns,
        box=RULE_UNDER_HEADINGS,
        show_edge=False,
        padding=(0, 1, 0, 0),
        pad_edge=False,
        header_style=None,
    )
    for cells in grid[1:]:
        table.add_row(*map(_text, cells))
    # Given less room than the table needs, rich would cut cells.
    console = Console(width=sys.maxsize, force_terminal=False)
    lines = console.render_lines(table, pad=False)
    return "\n".join("".join(map(_written, line)).rstrip() for line in lines)


def _written(segment: Segment) -> str:
    return in_bold(segment.text) if segment.style and segment.style.bold else segment.text
