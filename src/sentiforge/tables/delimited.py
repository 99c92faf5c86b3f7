"""CSV and TSV: delimiters, quotes, and R's bare NA."""

import csv
import logging
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from sentiforge.tables.header import (
    HEADER_SEARCH_ROWS,
    count_expected,
    extent,
    find_header,
    first_filled,
    note_titles,
    numbered,
)
from sentiforge.tables.table import (
    MAX_BYTES,
    MAX_CELLS,
    Table,
    TableError,
    check_shape,
)
from sentiforge.tables.text_file import TextFile

logger = logging.getLogger(__name__)

_QUOTING = 'Put the cell in double quotes, and write each quote inside it twice ("")'
_LINE_END = re.compile(r"\r\n?|\n")


class _QuoteError(TableError):
    """The text breaks the quoting rules of CSV."""


@dataclass(frozen=True)
class _Layout:
    """How the first rows read with one delimiter."""

    delimiter: str
    padded: bool
    rows: list[list[str]]
    last_lines: list[int]
    header: int
    """The index of the header, or of the first row if there is none."""
    has_header: bool
    first_line: int

    def fit(self, expect: Sequence[str]) -> tuple[int, bool, float]:
        names, body = self.rows[self.header], [row for row in self.rows[self.header :] if row]
        if not self.has_header:  # The first row may be a title, which says nothing of the rest.
            names = max(body, key=lambda row: sum(len(other) == len(row) for other in body))
        regular = Counter(map(len, body))[len(names)] / len(body)
        return count_expected(names, expect), len(names) > 1, regular


def read_delimited(file: TextFile, expect: Sequence[str], has_header: bool) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    layout = _find_layout(file, expect, has_header)
    note_titles(file.path, layout.rows, layout.header, layout.last_lines[layout.header], expect)
    try:
        return _read_rows(file, layout, quoted=True)
    except _QuoteError as error:
        # Many TSV writers never quote, so a text there may start with a quotation.
        if layout.delimiter == "\t":
            with suppress(TableError):
                table = _read_rows(file, layout, quoted=False)
                logger.warning(
                    "%s, line %s: a quote does not enclose its cell, so all quotes are kept as "
                    "part of the text.",
                    file.path,
                    error.line,
                )
                return table
        raise


def _find_layout(file: TextFile, expect: Sequence[str], has_header: bool) -> _Layout:
    declared = re.match(r'"?sep=([^\r\n"])"?[,;\t]*\s*$', file.open().readline(200), re.IGNORECASE)
    tabs_first = file.suffix in (".tsv", ".tab") or not has_header
    usual = "\t,;|" if tabs_first else ",\t;|"
    layouts = []
    for delimiter in declared[1] if declared else usual:
        reader = csv.reader(file.open(), delimiter=delimiter, skipinitialspace=delimiter != " ")
        rows, last_lines = [], []
        for row in islice(reader, bool(declared), HEADER_SEARCH_ROWS):
            rows.append(row)
            last_lines.append(reader.line_num)
        header = find_header(rows, expect) if has_header else first_filled(rows)
        if header is not None:
            # A header typed as `id, prediction` shows that the spaces are layout, not text.
            line = next(islice(file.open(), last_lines[header] - 1, None))
            padded = line.count(delimiter) == line.count(delimiter + " ") > 0
            layouts.append(
                _Layout(delimiter, padded, rows, last_lines, header, has_header, 1 + bool(declared))
            )
    if not layouts:
        raise TableError(
            f"has no header in its first {HEADER_SEARCH_ROWS} rows",
            path=file.path,
            remedy="Start the file with the names of its columns",
        )
    return max(layouts, key=lambda layout: layout.fit(expect))


def _read_rows(file: TextFile, layout: _Layout, *, quoted: bool) -> Table:
    header, header_line = layout.rows[layout.header], layout.last_lines[layout.header]
    named = extent(header)
    if not layout.has_header:
        header, named = numbered(len(header)), len(header)
        header_line = (
            layout.last_lines[layout.header - 1] if layout.header else layout.first_line - 1
        )
    check_shape(file.path, 1, named)
    reader = csv.reader(
        islice(file.open(), header_line, None),
        delimiter=layout.delimiter,
        skipinitialspace=layout.padded,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
    )
    cells: list[str] = []
    lines, multiline = array("q"), []
    last_name = header[-1] if layout.has_header else None
    width, next_line = None, header_line + 1
    try:
        for row in reader:
            line, next_line = next_line, header_line + reader.line_num + 1
            if not (row and row[0].strip()) and not extent(row):
                continue
            if row[-1] == last_name and [row[0].lstrip("\ufeff"), *row[1:]] == header:
                continue  # Joined files repeat their header.
            if len(row) != width or width != named:
                if row == ["```"] and named > 1:
                    continue  # The end of a Markdown fence.
                # Trailing delimiters are harmless only if every row has as many.
                width = width or len(row)
                if len(row) != width or width < named or extent(row) > len(header):
                    raise _ragged(file, layout, line, len(row), width)
                del row[named:]
            if next_line > line + 1:
                multiline.append(len(lines))
            cells += row
            lines.append(line)
            if len(cells) > MAX_CELLS:
                check_shape(file.path, len(lines), named)
    except csv.Error:
        raise _QuoteError(
            "a cell starts with a quote that is not closed at the cell's end",
            path=file.path,
            line=next_line,
            remedy=_QUOTING,
        ) from None
    columns = tuple(name.strip() for name in header[:named])
    values = [cells[index::named] for index in range(named)]
    table = Table(
        file.path, columns, values, lines, delimited=True, has_header_row=layout.has_header
    )
    _note_swallowed_rows(table, multiline, layout.delimiter)
    if not quoted or layout.padded:
        return table
    return _blank_bare_na(table, file, header_line if layout.has_header else lines[0])


def _ragged(file: TextFile, layout: _Layout, line: int, found: int, first: int) -> TableError:
    header = len(layout.rows[layout.header])
    top = "header" if layout.has_header else "first row"
    wanted = f"the {top} has {header}" if found != header else f"the rows above have {first}"
    return TableError(
        f"the row has {found} cell{'s' * (found != 1)}, but {wanted}",
        path=file.path,
        line=line,
        remedy=f"Give each row every cell, and put double quotes around any cell that holds "
        f"{layout.delimiter!r} or a line break",
    )


def _note_swallowed_rows(table: Table, multiline: list[int], delimiter: str) -> None:
    """Two stray quotes make valid CSV of one long cell. Warn if its lines look like rows."""
    if not multiline or len(table.columns) < 2:
        return
    firsts, lasts = ({_shape(cell) for cell in table.values[end][:1000]} for end in (0, -1))
    for row in multiline:
        cells = [column[row] for column in table.values]
        parts = [line.split(delimiter) for line in _LINE_END.split(delimiter.join(cells)) if line]
        if len(parts) < 2 or any(len(part) < len(cells) for part in parts):
            continue
        # The long cell's own column proves nothing, since any text could stand there.
        start_rows = all(_shape(part[0]) in firsts for part in parts[1:])
        end_rows = all(_shape(part[-1]) in lasts for part in parts[:-1])
        if (start_rows and not _LINE_END.search(cells[0])) or (
            end_rows and not _LINE_END.search(cells[-1])
        ):
            logger.warning(
                "%s, line %d: a quoted cell runs over lines that look like rows of their own. "
                "Check it for a stray quote.",
                table.path,
                table.lines[row],
            )
            return


def _shape(cell: str) -> str:
    """The same for a column's ids, dates or equal labels."""
    return re.sub(r"\d+", "0", cell)


_NO_STRING = re.compile(r"NA|NaN|-?Inf|TRUE|FALSE|[\d\s.,:eE+-]*")
_PROBED_ROWS = 200


def _blank_bare_na(table: Table, file: TextFile, header_line: int) -> Table:
    """R quotes every string. In such a file a bare NA is a gap, and "NA" is text."""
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
