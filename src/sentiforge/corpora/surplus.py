"""Rows that are no posts of their own: more lines of header, totals, and rows exported twice."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from sentiforge.tables import Table, as_text
from sentiforge.tables.dates import looks_like_date
from sentiforge.tables.table import GAPS, MARKS, fold

log = logging.getLogger(__name__)

_SURVEY_CELL = re.compile(r'\{"ImportId".*|Open-Ended Response')
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|uuid|guid|url|permalink))|.*[a-z]I[dD]")
_ID = re.compile(r"[\w#-]*\d[\w-]*")
_SECOND = re.compile(r".*(:\d\d:|T\d{4})(?!00)\d\d.*|1\d{8}[1-9](\d{3}|\.\d+)?|1\d{9}(?!000)\d{3}")
_UNSET = re.compile(r"\W*|0000-00-00|-1|none|.*00:00:00.*")
_TOTAL = re.compile(r"(grand )?(totals?|sum):?")
_PROBED = 200


def take(table: Table, rows: Sequence[int]) -> Table:
    return replace(
        table,
        values=[[cells[row] for row in rows] for cells in table.values],
        lines=[table.lines[row] for row in rows],
        sheets=table.sheets and [table.sheets[row] for row in rows],
    )


def without_more_header(table: Table) -> Table:
    """Survey tools put each question's wording, and then its code, under the column's name."""
    heads = [[as_text(cell).strip() for cell in cells[:_PROBED]] for cells in table.values]
    rows = range(min(2, len(table) - 1) if table.header_line else 0)
    extra = max((row + 1 for row in rows if _is_header(heads, row)), default=0)
    if not extra:
        return table
    log.info("Rows under the header that are more header, and skipped: %d.", extra)
    return take(table, range(extra, len(table)))


def _is_header(columns: list[list[str]], row: int) -> bool:
    """It has a question above labels, or words above dates or numbers, and no cell recurs."""
    if any(_SURVEY_CELL.fullmatch(cells[row]) for cells in columns):
        return True
    if not row and all(fold(cells[0]) in GAPS | MARKS for cells in columns):  # No units apply.
        return True
    signs = 0
    for cells in columns:
        top, below = cells[row], [cell for cell in cells[row + 1 :] if fold(cell) not in GAPS]
        if top and top in below:
            return False
        if len(below) > 5 and fold(top) not in GAPS and re.fullmatch(r"\D{5,}", top):
            numbers = all(re.fullmatch(r"[\d.,]+", cell) for cell in below)
            asks = top.endswith("?") and len(set(below)) * 4 < len(below)
            signs += 2 * asks + (1 if numbers else 2 * all(map(looks_like_date, below)))
    return not row and signs > 1


def without_total(table: Table, labels: Sequence[str]) -> Table:
    """A spreadsheet's last row can add up its columns. It starts with "Total", and has no label."""
    filled = (cell for cells in table.values if (cell := fold(as_text(cells[-1]))))
    labelled = any(as_text(table.column(name)[-1]).strip() for name in labels)
    if len(table) < 2 or labelled or not _TOTAL.fullmatch(next(filled, "")):
        return table
    log.info("The last row holds totals, and is skipped.")
    return take(table, range(len(table) - 1))


def first_copies(table: Table, content: Sequence[str | None]) -> Sequence[int]:
    """The rows, less any that repeat another in every column, an id or a second included.

    Without those, two people may have written the same. No column of `content` is an id.
    """
    needs = {
        at: _least_variety(table, at) for at, x in enumerate(table.columns) if x not in content
    }
    marks = {at: list(map(as_text, table.values[at])) for at, need in needs.items() if need}
    # The running number that pandas puts first differs even between copies.
    skip = fold(table.columns[0]) in ("", "unnamed: 0") and 0 in needs
    skip = skip and len(set(map(as_text, table.values[0]))) == len(table)
    marks = {at: cells for at, cells in marks.items() if at >= skip}
    if not marks or any(len(set(cells)) == len(table) for cells in marks.values()):
        return range(len(table))
    rows = list(zip(*(map(as_text, cells) for cells in table.values[skip:]), strict=True))
    distinct = len(set(rows))
    sure = [cells for at, cells in marks.items() if len(set(cells)) >= needs[at] * distinct]
    first: dict[tuple[str, ...], int] = {}
    return [
        row
        for row, cells in enumerate(rows)
        if first.setdefault(cells, row) == row
        or all(fold(mark[row]) in GAPS or _UNSET.fullmatch(fold(mark[row])) for mark in sure)
    ]


def _least_variety(table: Table, at: int) -> float:
    """The values per row with which a column tells posts apart, or 0 if it never does.

    Many rows share a product's id or the time of their export, but few a post's own.
    """
    name, step = table.columns[at], len(table) // _PROBED + 1
    cells = {cell for cell in map(as_text, table.values[at][::step]) if 0 < len(cell) < 200}
    if fold(name) == "id" or sum(bool(_SECOND.fullmatch(cell)) for cell in cells) * 2 > len(cells):
        return 0.25
    codes = len(cells) >= 20 and all(map(_ID.fullmatch, cells))
    days = codes and all(len(cell) > 7 and looks_like_date(cell) for cell in cells)
    return 0.9 if _ID_NAME.fullmatch(name) or (codes and not days) else 0
