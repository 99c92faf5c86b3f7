"""A grid of text as a table for a terminal."""

import sys

from rich.box import Box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

Grid = list[list[str]]

# ASCII, which a pipe takes in any code page.
RULE_UNDER_HEADINGS = Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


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
    columns = ("\n".join(column).split("\n") for column in zip(*grid, strict=True))
    return sum(max(map(cell_len, lines)) + 2 for lines in columns) - 2


def _render(grid: Grid) -> str:
    columns = (Column(Text(heading)) for heading in grid[0])
    table = Table(
        *columns, box=RULE_UNDER_HEADINGS, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False
    )
    for cells in grid[1:]:
        table.add_row(*map(Text, cells))
    # Given less room than the table needs, rich would cut cells.
    console = Console(width=sys.maxsize, force_terminal=False)
    lines = console.render_lines(table, pad=False)
    return "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)
