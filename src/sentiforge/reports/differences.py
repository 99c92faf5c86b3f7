"""The differences between two releases, as text."""

import json
from typing import TYPE_CHECKING, Literal

from sentiforge.core.release import grouped
from sentiforge.core.text import escape_markdown, printable
from sentiforge.reports.markup import csv_table, markdown_table
from sentiforge.reports.terminal import terminal_table

if TYPE_CHECKING:
    from sentiforge.api.diffing import Differences

DiffFormat = Literal["table", "json", "csv", "markdown"]
_COLUMNS = ["change", "name", "before", "after"]
_ROWS_SHOWN = 15
_CELL_WIDTH = 44


def format_differences(differences: "Differences", style: DiffFormat) -> str:
    """`json` and `csv` hold every row whole. The others count them, and show the first."""
    rows = differences.rows
    if style == "json":
        return json.dumps(rows, indent=2)
    if style == "csv":
        return csv_table(rows) or ",".join(_COLUMNS)
    if not rows:
        return "The releases do not differ."
    escape = escape_markdown if style == "markdown" else printable
    counts = [["change", "count"]] + [
        [change, "withheld" if count is None else f"{count:,}"]
        for change, count in differences.counts.items()
    ]
    shown = [row for kind in grouped(rows, "change").values() for row in kind[:_ROWS_SHOWN]]
    grid = [_COLUMNS, *([escape(_short(row[name] or "")) for name in _COLUMNS] for row in shown)]
    if style == "markdown":
        blocks = [markdown_table(counts, 1), markdown_table(grid, len(_COLUMNS))]
    else:
        blocks = [terminal_table(each, len(each[0]), 100) for each in (counts, grid)]
    if left_out := len(rows) - len(shown):
        blocks.append(f"Not shown: {left_out:,}. The formats csv and json list every change.")
    return "\n\n".join(blocks)


def _short(text: str) -> str:
    """Both ends, since ids and paths often differ only in one of them."""
    half = _CELL_WIDTH // 2 - 1
    return text if len(text) <= _CELL_WIDTH else f"{text[:half]}..{text[-half:]}"
