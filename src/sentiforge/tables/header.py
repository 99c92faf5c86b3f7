"""Find the header among the first rows of a CSV file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from sentiforge.tables.table import fold

SEARCHED_ROWS = 200
Rows = Sequence[Sequence[str]]

NUMBER_OR_SENTENCE = re.compile(r"[-+]?\d[\d.,]*|.*\s.*[.!]", re.DOTALL)


def extent(row: Sequence[str]) -> int:
    """The length of a row without its trailing blank cells."""
    length = len(row)
    while length and not row[length - 1].strip():
        length -= 1
    return length


def count_expected(row: Iterable[str], expect: Sequence[str]) -> int:
    return len({fold(name) for name in expect} & {fold(cell) for cell in row})


def numbered(width: int) -> list[str]:
    """The columns' names where there is no header."""
    return [str(number) for number in range(1, width + 1)]


def find_header(rows: Rows, expect: Sequence[str], has_header: bool = True) -> int | None:
    """The first row with the most expected names that is no data, else the first after titles."""
    filled = [index for index, row in enumerate(rows) if extent(row)]
    if not (filled and has_header):
        return min(filled, default=None)
    counts = {index: count_expected(rows[index], expect) for index in filled}
    for index in sorted(filled, key=lambda index: -counts[index]):
        if counts[index] and not _is_data(rows, index, counts[index]):
            return index
    widths = Counter(extent(rows[index]) for index in filled)
    usual = max(widths, key=lambda width: (widths[width], width))
    return next(index for index in filled if not _is_title(rows, index, usual))


def _is_data(rows: Rows, index: int, expected: int) -> bool:
    """A cell such as `rating` does not make a header of a row in the midst of the table."""
    row = rows[index]
    as_wide = [extent(above) >= extent(row) for above in rows[:index]]
    if not any(as_wide):
        return False
    others = [other for other in rows if list(map(fold, other)) != list(map(fold, row))]
    # Joined files repeat the header whole, some with a byte-order mark. Data repeats single cells.
    others = [other for other in others if not "".join(other[:1]).startswith("\ufeff")]
    recurs = any(a.strip() and a == b for other in others for a, b in zip(row, other, strict=False))
    if recurs or expected > 1:
        return recurs
    return as_wide[-2:] == [True, True] or any(map(NUMBER_OR_SENTENCE.fullmatch, row))


def _is_title(rows: Rows, index: int, usual_width: int) -> bool:
    width = extent(rows[index])
    set_apart = index + 1 < len(rows) and not extent(rows[index + 1])
    return width < usual_width and (width * 2 <= usual_width or set_apart)
