"""Excel workbooks."""

import io
import logging
import re
import warnings
import zipfile
from array import array
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from sentiforge.tables.header import (
    HEADER_SEARCH_ROWS,
    count_expected,
    extent,
    find_header,
    note_titles,
    numbered,
)
from sentiforge.tables.table import (
    Cell,
    Table,
    TableError,
    as_text,
    check_bytes,
    check_shape,
    empty,
)

logger = logging.getLogger(__name__)

_MAX_ROWS = 1_048_576
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


def read_workbook(path: Path, data: bytes, expect: Sequence[str], has_header: bool) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_bytes(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it drops; none holds a value.
            warnings.filterwarnings("ignore", module="openpyxl")
            return _read_sheet(path, data, expect, has_header)
    except TableError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file.
        raise TableError(
            f"is damaged, or is not an xlsx workbook ({str(error)[:200]})",
            path=path,
            remedy="Unpack it if it is an archive, or save it again as xlsx or CSV",
        ) from error


def _open(data: bytes, *, results: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=results, keep_links=False
    )


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some writers declare too few rows, which would cut the table.
    yield from sheet.iter_rows()


def _choose_sheet(
    path: Path, book: Any, expect: Sequence[str], has_header: bool
) -> tuple[Any, int, list[str]]:
    """The first visible sheet with the most expected names, its header's line, and its names."""
    found = []
    for sheet in book.worksheets:
        head = islice(_rows(sheet), HEADER_SEARCH_ROWS)
        rows = [[as_text(_value(cell)) for cell in row] for row in head]
        header = find_header(rows, expect)
        if header is not None:
            names = rows[header]
            fit = count_expected(names, expect), sheet.sheet_state == "visible", extent(names) > 1
            found.append((fit, sheet, rows, header))
    if not found:
        raise empty(path)
    best, sheet, rows, header = max(found, key=lambda candidate: candidate[0])
    if sum(fit[0] == best[0] for fit, *_ in found) > 1:
        logger.warning("%s has several sheets; only %r is read.", path, sheet.title)
    if not has_header:
        return sheet, 0, numbered(max(map(extent, rows)))
    note_titles(path, rows, header, header + 1, expect)
    return sheet, header + 1, [name.strip() for name in rows[header][: extent(rows[header])]]


def _read_sheet(path: Path, data: bytes, expect: Sequence[str], has_header: bool) -> Table:
    sheet, header_line, names = _choose_sheet(path, _open(data, results=False), expect, has_header)
    values: list[list[Cell]] = [[] for _ in names]
    lines = array("q")
    results = None
    for line, row in islice(enumerate(_rows(sheet), 1), header_line, None):
        check_shape(path, line, max(len(names), len(row)))
        if line > _MAX_ROWS:
            raise ValueError(f"a sheet has at most {_MAX_ROWS:,} rows")
        row = row[: len(names)]
        if results is None and any(cell.data_type == "f" for cell in row):
            # openpyxl gives formulas or their saved results, never both in one pass.
            results = islice(_rows(_open(data, results=True)[sheet.title]), line - 1, None)
        if results is not None:
            row = map(_result_or_formula, row, next(results))
        cells = [_value(cell) for cell in row]
        if (has_header and cells == names) or not any(as_text(cell).strip() for cell in cells):
            continue
        cells += [None] * (len(names) - len(cells))
        for column, cell in zip(values, cells, strict=True):
            column.append(cell)
        lines.append(line)
    return Table(path, tuple(names), values, lines, has_header_row=has_header)


def _result_or_formula(formula: Any, result: Any) -> Any:
    """A script that writes the text `=24` makes a formula with no result. Keep it as text."""
    return result if result.value is not None or result.data_type == "str" else formula


def _value(cell: Any) -> Cell:
    value = cell.value
    if isinstance(value, str):
        if "_x00" in value:
            return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
        return value
    if type(value) not in (int, float):
        return value
    # Excel keeps 15 digits; any more are binary noise.
    if "%" in _FORMAT_LITERAL.sub("", cell.number_format):
        return f"{Decimal(f'{value:.15g}').scaleb(2):f}%"
    return value if isinstance(value, int) else float(f"{value:.15g}")
