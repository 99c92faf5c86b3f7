"""Find the header among the first rows of a CSV file or a sheet."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sentiforge.tables.table import fold

logger = logging.getLogger(__name__)

Rows = Sequence[Sequence[str]]


def extent(row: Sequence[str]) -> int:
    """The length of a row without its trailing blank cells."""
    length = len(row)
    while length and not row[length - 1].strip():
        length -= 1
    return length


def count_expected(row: Sequence[str], expect: Sequence[str]) -> int:
    return len({fold(name) for name in expect} & {fold(cell) for cell in row})


def find_header(rows: Rows, expect: Sequence[str]) -> int | None:
    """The first row with the most expected names, else the first that is no title."""
    filled = [index for index, row in enumerate(rows) if extent(row)]
    if not filled:
        return None
    best = max(filled, key=lambda index: count_expected(rows[index], expect))
    if count_expected(rows[best], expect):
        return best
    widths = Counter(extent(rows[index]) for index in filled)
    usual = max(widths, key=lambda width: (widths[width], width))
    return next(index for index in filled if not _is_title(rows, index, usual))


def _is_title(rows: Rows, index: int, usual_width: int) -> bool:
    width = extent(rows[index])
    set_apart = index + 1 < len(rows) and not extent(rows[index + 1])
    return width < usual_width and (width * 2 <= usual_width or set_apart)


def note_titles(path: Path, rows: Rows, header: int, line: int, expect: Sequence[str]) -> None:
    """Warn of skipped rows that may have been data, or the real header."""
    above = [row for row in rows[:header] if extent(row)]
    guessed = not count_expected(rows[header], expect)
    if any(guessed or extent(row) >= extent(rows[header]) for row in above):
        logger.warning("%s: line %d is taken as the header; rows above it are skipped.", path, line)
