"""JSONL, a JSON list of objects, or one JSON object from keys to values."""

import json
import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sentiforge.errors import DataError
from sentiforge.tables.encoding import TextFile
from sentiforge.tables.header import count_expected
from sentiforge.tables.limits import MAX_CELLS, MAX_NESTING, check_shape
from sentiforge.tables.table import Cell, Table, fold, mend_surrogates

Records = Iterator[tuple[int, Any]]
"""Each row's line and JSON value."""

_REMARKS = ("#", "//", "```")
"""Comment lines and Markdown fences may stand between rows."""
_SPACE = re.compile(r"(?:[ \t\n\ufeff]+|(?:#|//|```)[^\n]*)*+")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(\{|\]\s*$)')
_TOO_DEEP = f"values are nested more than {MAX_NESTING} deep"


class _RepeatedKeyError(ValueError):
    pass


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return result


_decode = json.JSONDecoder(object_pairs_hook=_unique).raw_decode


def looks_like_json(file: TextFile) -> bool:
    head = file.open(newline=None).read(1 << 16)
    if _JSON_START.match(_SPACE.sub("", head, count=1)):
        return True
    named_json = file.path.suffix.lower() in (".json", ".jsonl", ".ndjson")
    return named_json and any(line.lstrip().startswith(("[", "{")) for line in head.split("\n"))


def read_json(file: TextFile, expect: Sequence[str]) -> Table:
    if _has_a_row_per_line(file):
        return _collect(file.path, _line_records(file))
    return _collect(file.path, _Document(file).records(expect))


def _has_a_row_per_line(file: TextFile) -> bool:
    lines = (line for line in map(str.strip, file.open()) if line and not line.startswith(_REMARKS))
    first = next(lines, "")
    return first.startswith("{") and first.endswith("}") and next(lines, None) is not None


def _line_records(file: TextFile) -> Records:
    for number, line in enumerate(file.open(), 1):
        # Joined files keep their byte-order marks.
        text = line.strip().lstrip("\ufeff")
        if not text or text.startswith(_REMARKS):
            continue
        try:
            value, end = _decode(text)
            if end < len(text):
                raise json.JSONDecodeError("Extra data", text, end)
        except (ValueError, RecursionError) as error:
            raise _explain(error, file.path, number) from None
        yield number, value


def _explain(error: Exception, path: Path, line: int) -> DataError:
    if isinstance(error, json.JSONDecodeError):
        problem = f"not valid JSON at column {error.colno} ({error.msg.removesuffix(' at')})"
        remedy = "Mend the line, or delete it if it was cut short"
    elif isinstance(error, _RepeatedKeyError):
        problem, remedy = f"the key {str(error)[:40]!r} comes twice in an object", "Keep one"
    elif isinstance(error, RecursionError):
        problem, remedy = _TOO_DEEP, "Flatten them"
    else:
        problem, remedy = "a number has too many digits", "Write it as a string"
    return DataError(problem, path=path, line=line, remedy=remedy)


class _Document:
    """Walks the outer list or object, to keep the lines and repeats that `json.loads` drops."""

    def __init__(self, file: TextFile) -> None:
        self.path, self.text = file.path, file.open(newline=None).read()
        self.position, self.line = 0, 1

    def records(self, expect: Sequence[str]) -> Records:
        if self._take("["):
            for _ in self._members("]"):
                yield self.line, self._value()
        elif self._take("{"):
            yield from self._object_records(expect)
        if self._peek():
            raise self._syntax_error("Text outside the list or object")

    def _object_records(self, expect: Sequence[str]) -> Records:
        start, start_line = self.position - 1, self.line
        members = []
        for _ in self._members("}"):
            if self._peek() != '"':
                raise self._syntax_error("Expecting a key in double quotes")
            line, key = self.line, self._value()
            if not self._take(":"):
                raise self._syntax_error("Expecting ':'")
            members.append((line, key, self._value()))
        keys = [key for _, key, _ in members]
        if self._peek() == "{" or count_expected(keys, [*expect, "id"]):
            # The object is itself a row: the only one, or the first of several indented ones.
            self.position, self.line = start, start_line
            while self._peek():
                yield self.line, self._value()
            return
        key_name, value_name = expect if len(expect) == 2 else ("id", "value")
        for line, key, value in members:
            if not isinstance(value, dict) or (expect and not count_expected([*value], expect)):
                yield line, {key_name: key, value_name: value}
            elif any(fold(name) == fold(key_name) for name in value):
                yield line, value
            else:
                yield line, {key_name: key, **value}

    def _members(self, closer: str) -> Iterator[None]:
        """Stop before each member, for the caller to read it."""
        while not self._take(closer):
            yield
            if not self._take(",") and self._peek() != closer:
                raise self._syntax_error(f"Expecting ',' or '{closer}'")

    def _advance(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def _peek(self) -> str:
        if space := _SPACE.match(self.text, self.position):
            self._advance(space.end())
        return self.text[self.position : self.position + 1]

    def _take(self, symbol: str) -> bool:
        found = self._peek() == symbol
        self.position += found
        return found

    def _value(self) -> Any:
        self._peek()
        try:
            value, end = _decode(self.text, self.position)
        except (ValueError, RecursionError) as error:
            raise _explain(error, self.path, getattr(error, "lineno", self.line)) from None
        self._advance(end)
        return value

    def _syntax_error(self, message: str) -> DataError:
        error = json.JSONDecodeError(message, self.text, self.position)
        return _explain(error, self.path, self.line)


class _Gaps:
    """The rows that lack a key: all before its first use, and some later ones."""

    def __init__(self, first_use: int) -> None:
        self.first_use, self.later = first_use, array("i")

    def __contains__(self, row: Any) -> bool:
        at = bisect_left(self.later, row)
        return bool(row < self.first_use or (at < len(self.later) and self.later[at] == row))


def _collect(path: Path, records: Records) -> Table:
    """One column for each key of any row. A row that lacks the key gets None."""
    columns: dict[str, list[Cell]] = {}
    gaps: dict[str, _Gaps] = {}
    lines, most_rows = array("q"), MAX_CELLS
    for line, record in records:
        if type(record) is not dict:
            raise DataError(
                "a row is not a JSON object",
                path=path,
                line=line,
                remedy='Write each row as {"column": value, ...}',
            )
        if len(lines) >= most_rows:
            check_shape(path, len(lines) + 1, len(columns))
        for key, value in record.items():
            if key not in columns:
                check_shape(path, len(lines) + 1, len(columns) + 1)
                columns[key] = [None] * len(lines)
                gaps[key] = _Gaps(len(lines))
                most_rows = MAX_CELLS // len(columns)
            columns[key].append(value)
        if len(record) < len(columns):
            for key in columns.keys() - record.keys():
                columns[key].append(None)
                gaps[key].later.append(len(lines))
        lines.append(line)
    if not columns:
        raise DataError("is empty", path=path, remedy="Check that it is the right file")
    names = tuple(name.strip() for name in columns)
    lacking = dict(zip(names, gaps.values(), strict=True))
    table = Table(path, names, [*columns.values()], lines, lacking=lacking)
    for cells in table.values:
        for row, cell in enumerate(cells):
            if type(cell) is str and not cell.isascii():
                cells[row] = mend_surrogates(cell)
        if not {list, dict}.isdisjoint(map(type, cells)) and _too_deep(cells):
            row = next(row for row, cell in enumerate(cells) if _too_deep([cell]))
            raise table.error(row, _TOO_DEEP, "Flatten them")
    return table


def _too_deep(cells: Iterable[Cell]) -> bool:
    level = [cell for cell in cells if type(cell) in (list, dict)]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in (list, dict)
        ]
    return bool(level)
