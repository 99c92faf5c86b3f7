"""Excel workbooks."""

import io
import logging
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from sentiforge.tables.errors import TableError, check_bytes, check_shape
from sentiforge.tables.header import SEARCHED_ROWS, count_expected, extent, find_header, numbered
from sentiforge.tables.table import Cell, Table, as_text, fold

logger = logging.getLogger(__name__)

_MAX_ROWS = 1_048_576
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


class _Sheet(NamedTuple):
    cells: Any
    header_line: int
    names: list[str]
    rows: int
    """Up to `SEARCHED_ROWS`."""


def read_workbook(
    path: Path, data: bytes, expect: Sequence[str], has_header: bool, only: str | None
) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_bytes(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it drops; none holds a value.
            warnings.filterwarnings("ignore", module="openpyxl")
            sheets = _sheets(path, data, expect, has_header, only)
            return _join(path, data, sheets, expect) if sheets else Table(path, (), [], [])
    except TableError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file.
        raise TableError(
            f"is damaged, or is not an xlsx workbook ({str(error)[:200]})",
            path=path,
            remedy="Unpack it if it is an archive, or save it again as xlsx or CSV",
        ) from error


def _open(data: bytes, *, results: bool) -> Any:
    from openpyxl import load_workbook

    return load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False)


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some writers declare too few rows, which would cut the table.
    yield from sheet.iter_rows()


def _sheets(
    path: Path, data: bytes, expect: Sequence[str], has_header: bool, only: str | None
) -> list[_Sheet]:
    book, found = _open(data, results=False), []
    chosen = [sheet for sheet in book.worksheets if not only or fold(sheet.title) == fold(only)]
    if not chosen:
        remedy = f"Give --sheet one of {', '.join(map(repr, book.sheetnames))}"
        raise TableError(f"has no sheet {only!r}", path=path, remedy=remedy)
    for sheet in chosen:
        head = islice(_rows(sheet), SEARCHED_ROWS)
        rows = [[as_text(_value(cell)).strip() for cell in row] for row in head]
        if (header := find_header(rows, expect)) is None:
            continue
        line, names = header + 1, rows[header][: extent(rows[header])]
        if not has_header:
            line, names = 0, numbered(max(map(extent, rows)))
        found.append(_Sheet(sheet, line, names, sum(map(any, rows[line:]))))
    return found


def _join(path: Path, data: bytes, sheets: list[_Sheet], expect: Sequence[str]) -> Table:
    """The sheet with the most expected names, joined by each visible one that has them too."""
    shown = [sheet for sheet in sheets if sheet.cells.sheet_state == "visible"]
    best = max(
        sheets, key=lambda s: (count_expected(s.names, expect), s in shown, len(s.names) > 1)
    )
    needed = best.names
    if count_expected(needed, expect) > 1:
        needed = [name for name in needed if count_expected([name], expect)]
    joined = [s for s in shown if {*map(fold, needed)} <= {*map(fold, s.names)}]
    joined = joined if best in joined else [best]
    if len(sheets) > 1:
        logger.info("%s: the rows are those of %s.", path, [s.cells.title for s in joined])
    names: dict[tuple[str, int], str] = {}
    rows: list[dict[tuple[str, int], Cell]] = []
    lines, titles = [], []
    for sheet in joined:
        folded = [*map(fold, sheet.names)]
        # Namesakes stay apart, for `Table.find` to refuse.
        keys = [(name, folded[:at].count(name)) for at, name in enumerate(folded)]
        names |= {key: names.get(key, name) for key, name in zip(keys, sheet.names, strict=True)}
        for line, cells in _body(path, data, sheet):
            check_shape(path, len(rows), len(names))
            rows.append(dict(zip(keys, cells, strict=True)))
            lines.append(line)
            titles.append(sheet.cells.title)
    large = (s for s in shown if len(s.names) > 1 and s.rows >= max(2, min(20, best.rows / 2)))
    return Table(
        path,
        tuple(names.values()),
        [[row.get(key) for row in rows] for key in names],
        lines,
        header_line=best.header_line,
        sheets=titles if len(joined) > 1 else (),
        unread_sheets=[sheet.cells.title for sheet in large if sheet not in joined],
    )


def _body(path: Path, data: bytes, sheet: _Sheet) -> Iterator[tuple[int, list[Cell]]]:
    """A cell that is merged over several rows gives its value to each."""
    from openpyxl.utils import column_index_from_string

    with sheet.cells._get_source() as source:  # A read-only sheet does not list its merges.
        merged = _MERGED.findall(source.read())
    ends = {
        (int(top), column_index_from_string(x.decode()) - 1): int(end) for x, top, end in merged
    }
    held: list[tuple[int, Cell]] = [(0, None)] * len(sheet.names)
    results = None
    for line, row in islice(enumerate(_rows(sheet.cells), 1), sheet.header_line, None):
        check_shape(path, line, max(len(held), len(row)))
        if line > _MAX_ROWS:
            raise ValueError(f"a sheet has at most {_MAX_ROWS:,} rows")
        row = row[: len(held)]
        if results is None and any(cell.data_type == "f" for cell in row):
            # openpyxl gives formulas or their saved results, never both in one pass.
            results = islice(_rows(_open(data, results=True)[sheet.cells.title]), line - 1, None)
        if results is not None:
            row = map(_result_or_formula, row, next(results))
        cells = [_value(cell) for cell in row]
        for at, cell in enumerate(cells + [None] * (len(held) - len(cells))):
            if line > held[at][0]:
                held[at] = ends.get((line, at), line), cell
        if cells != sheet.names and any(as_text(cell).strip() for cell in cells):
            yield line, [cell for _, cell in held]


def _result_or_formula(formula: Any, result: Any) -> Any:
    """A script that writes the text `=24` makes a formula with no result. Keep it as text."""
    return result if result.value is not None or result.data_type == "str" else formula


def _value(cell: Any) -> Cell:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if type(value) not in (int, float):
        return value
    # Excel keeps 15 digits; any more are binary noise.
    if "%" in _FORMAT_LITERAL.sub("", cell.number_format):
        return f"{Decimal(f'{value:.15g}').scaleb(2):f}%"
    return value if isinstance(value, int) else float(f"{value:.15g}")
