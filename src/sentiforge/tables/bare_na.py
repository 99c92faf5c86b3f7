"""R quotes every string, so that a bare NA is a gap and "NA" is text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from sentiforge.tables.table import Table
from sentiforge.tables.text_file import TextFile

_NO_STRING = re.compile(r"NA|NaN|-?Inf|TRUE|FALSE|[\d\s.,:eE+-]*")
_PROBED_ROWS = 200


def blank_bare_na(table: Table, file: TextFile, header_line: int) -> Table:
    """The table with those gaps empty, if its file does quote every string."""
    holders = [column for column in table.values if "NA" in column]
    if not holders or not next(islice(file.open(), header_line - 1, None)).startswith('"'):
        return table
    rows = {row for column in holders for row, cell in enumerate(column) if cell == "NA"}
    rows.update(range(min(len(table), _PROBED_ROWS)))
    lines = file.open().readlines()
    gaps = []
    for row in rows:
        end = table.lines[row + 1] - 1 if row + 1 < len(table) else None
        cells = [column[row] for column in table.values]
        for index in _unquoted("".join(lines[table.lines[row] - 1 : end]), cells):
            if not _NO_STRING.fullmatch(cells[index]):
                return table
            if cells[index] == "NA":
                gaps.append((index, row))
    for index, row in gaps:
        table.values[index][row] = ""
    return replace(table, na_is_text=True)


def _unquoted(record: str, cells: Sequence[str]) -> Iterator[int]:
    start = 0
    for index, cell in enumerate(cells):
        if record.startswith('"', start):
            start += 2 + cell.count('"')
        else:
            yield index
        start += len(cell) + 1
