"""JSONL, a JSON list of rows, or one JSON object that holds a whole table, as pandas writes."""

import json
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from sentiforge.tables.header import count_expected, numbered
from sentiforge.tables.table import (
    MAX_NESTING,
    Cell,
    InvalidJSONError,
    Table,
    TableError,
    check_shape,
    empty,
    fold,
    mend_surrogates,
    too_deep,
)
from sentiforge.tables.text_file import TextFile

_REMARKS = ("#", "//", "```")
"""Comment lines and Markdown fences may stand between rows."""
_SPACE = re.compile(r"(?:[ \t\n\ufeff]+|(?:#|//|```)[^\n]*)*+")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(\{|\[\s*"|\]\s*$)')
_COMMA_THEN_OBJECT = re.compile(r"[ \t\n]*,[ \t\n]*(?=\{)")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]+")
_KEY_END = re.compile(r'"\s*:')
_BATCH = 1024

Records = Iterator[tuple[int, Any]]
"""Each row's line and JSON value."""
Batches = Iterator[tuple[Sequence[int], Sequence[Any]]]
"""Lines, and the JSON value on each. Working a batch at a time keeps the inner loops in C."""
Members = Sequence[tuple[int, str, Any]]
"""The line, key and value of each member of a file's outer object."""


def looks_like_json(file: TextFile) -> bool:
    head = file.open(newline=None).read(1 << 16)
    if _JSON_START.match(_SPACE.sub("", head, count=1)):
        return True
    named_json = file.suffix in (".json", ".jsonl", ".ndjson")
    return named_json and any(line.lstrip().startswith(("[", "{")) for line in head.split("\n"))


def read_json(file: TextFile, expect: Sequence[str], pages: bool) -> Table:
    if _has_a_row_per_line(file):
        batches = _line_batches(file)
    else:
        batches = _batches(_Document(file).records(expect, pages))
    return _collect(file.path, _out_of_pages(batches, expect) if pages else batches)


def _object_lists(value: Any, place: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The lists of objects that an object holds, each with its dotted name."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        yield place, value
    elif isinstance(value, dict) and place.count(".") < MAX_NESTING:
        for key, inner in value.items():
            yield from _object_lists(inner, f"{place}.{key}".removeprefix("."))


def _likeliest_lists(page: Any, expect: Sequence[str], least: int) -> list[str]:
    heads = [name.split(".")[0] for name in expect]
    fits = {place: count_expected([*rows[0]], heads) for place, rows in _object_lists(page)}
    best = max([least, *fits.values()])
    return [place for place, fit in fits.items() if fit == best]


def _out_of_pages(batches: Batches, expect: Sequence[str]) -> Batches:
    """Several pages in one file. A page has no prose or expected name outside its list."""
    places = None
    for lines, records in batches:
        if places is None:
            own = records[0] if isinstance(records[0], dict) else {}
            is_row = count_expected([*own], [name.split(".")[0] for name in expect]) > 1
            is_row |= any(isinstance(cell, str) and " " in cell for cell in own.values())
            places = (
                [] if is_row or count_expected([*own], expect) else _likeliest_lists(own, expect, 1)
            )
        if len(places) != 1:
            yield lines, records
            continue
        for line, page in zip(lines, records, strict=True):
            rows = dict(_object_lists(page)).get(places[0], [])
            yield [line] * len(rows), rows


class _RepeatedKeyError(ValueError):
    pass


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return result


_decode = json.JSONDecoder(object_pairs_hook=_unique).raw_decode


def _has_a_row_per_line(file: TextFile) -> bool:
    lines = (line for line in map(str.strip, file.open()) if line and not line.startswith(_REMARKS))
    first = next(lines, "")
    return first.startswith("{") and first.endswith("}") and next(lines, None) is not None


def _batches(records: Records) -> Batches:
    while batch := list(islice(records, _BATCH)):
        yield [line for line, _ in batch], [value for _, value in batch]


def _line_batches(file: TextFile) -> Batches:
    stream, first = file.open(newline=None), 1
    while lines := list(islice(stream, _BATCH)):
        values = _decode_together(lines)
        if values is None:
            yield from _batches(_line_records(file.path, lines, first))
        else:
            yield range(first, first + len(lines)), values
        first += len(lines)


def _decode_together(lines: list[str]) -> list[Any] | None:
    """The values of lines that are one object each. One parse of them all is faster."""
    text = f"[{','.join(lines)}]"
    if text.count("}\n,{") == len(lines) - 1:
        with suppress(ValueError, TypeError, RecursionError):
            values: list[Any] = json.loads(text)
            if sum(map(dict.__len__, values)) != len(_KEY_END.findall(text)):
                _decode(text)  # Some keys are nested or repeated; only this slower parse can tell.
            if len(values) == len(lines):
                return values
    return None


def _line_records(path: Path, lines: list[str], first: int) -> Records:
    for number, line in enumerate(lines, first):
        # Joined files keep their byte-order marks.
        text = line.strip().lstrip("\ufeff")
        if not text or text.startswith(_REMARKS):
            continue
        try:
            value, end = _decode(text)
            if end < len(text):
                raise json.JSONDecodeError("Extra data", text, end)
        except (ValueError, RecursionError) as error:
            raise _explain(error, path, number) from None
        yield number, value


def _explain(error: Exception, path: Path, line: int) -> TableError:
    if isinstance(error, json.JSONDecodeError):
        problem = f"not valid JSON at column {error.colno} ({error.msg.removesuffix(' at')})"
        remedy = "Mend the line, or delete it if it was cut short"
        return InvalidJSONError(problem, path=path, line=line, remedy=remedy)
    if isinstance(error, RecursionError):
        return too_deep(path, line)
    if isinstance(error, _RepeatedKeyError):
        problem, remedy = f"the key {str(error)[:40]!r} comes twice in an object", "Keep one"
    else:
        problem, remedy = "a number has too many digits", "Write it as a string"
    return TableError(problem, path=path, line=line, remedy=remedy)


class _Document:
    """Walks the outer list or object, to keep the lines and repeats that `json.loads` drops."""

    def __init__(self, file: TextFile) -> None:
        self.path, self.position, self.line = file.path, 0, 1
        # Emoji are escaped, since one of them would make the whole text four bytes a character.
        stream, chunks = file.open(newline=None), []
        while chunk := stream.read(1 << 20):
            chunks.append(_ASTRAL.sub(lambda match: json.dumps(match[0])[1:-1], chunk))
        self.text = "".join(chunks)

    def records(self, expect: Sequence[str], pages: bool) -> Records:
        if self._take("["):
            yield from _list_records(self.path, self._list_members(), expect)
        elif self._take("{"):
            yield from self._object_records(expect, pages)
        if self._peek():
            raise self._syntax_error("Text outside the list or object")

    def _list_members(self) -> Records:
        for _ in self._members("]"):
            yield self.line, self._value()
            while comma := _COMMA_THEN_OBJECT.match(self.text, self.position):
                self._advance(comma.end())
                yield self.line, self._value_here()

    def _object_records(self, expect: Sequence[str], pages: bool) -> Records:
        start, start_line = self.position - 1, self.line
        members = []
        for _ in self._members("}"):
            if self._peek() != '"':
                raise self._syntax_error("Expecting a key in double quotes")
            line, key = self.line, self._value()
            if not self._take(":"):
                raise self._syntax_error("Expecting ':'")
            members.append((line, key, self._value()))
        if not self._peek() and (rows := _frame_records(self.path, members, expect)) is not None:
            yield from rows
            return
        keys = [key for _, key, _ in members]
        if pages and not self._peek() and (rows := _page_records(self.path, members, expect)):
            yield from rows
            return
        if self._peek() == "{" or count_expected(keys, [*expect, "id", "custom_id", "doc_id"]):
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
        return self._value_here()

    def _value_here(self) -> Any:
        try:
            value, end = _decode(self.text, self.position)
        except (ValueError, RecursionError) as error:
            raise _explain(error, self.path, getattr(error, "lineno", self.line)) from None
        self._advance(end)
        return value

    def _syntax_error(self, message: str) -> TableError:
        error = json.JSONDecodeError(message, self.text, self.position)
        return _explain(error, self.path, self.line)


class _Gaps(bytearray):
    """The rows that lack a key, at a byte a row."""

    def __contains__(self, row: Any) -> bool:
        return bool(self[row])


def _collect(path: Path, batches: Batches) -> Table:
    """One column for each key of any row. A row that lacks the key gets None."""
    columns: dict[str, list[Cell]] = {}
    gaps: dict[str, _Gaps] = {}
    lines = array("q")
    for numbers, records in batches:
        if set(map(type, records)) - {dict}:
            raise TableError(
                "a row is not a JSON object",
                path=path,
                line=numbers[[type(record) is dict for record in records].index(False)],
                remedy='Write each row as {"column": value, ...}',
            )
        new = [key for key in dict.fromkeys(chain.from_iterable(records)) if key not in columns]
        check_shape(path, len(lines) + len(records), len(columns) + len(new))
        for key in new:
            columns[key], gaps[key] = [None] * len(lines), _Gaps(b"\1" * len(lines))
        for key, column in columns.items():
            try:
                cells = list(map(itemgetter(key), records))
                gaps[key].extend(bytes(len(records)))
            except KeyError:
                cells = [record.get(key) for record in records]
                gaps[key].extend([key not in record for record in records])
            column += _checked(path, numbers, cells)
        lines.extend(numbers)
    if not columns:
        raise empty(path)
    lacking = {key.strip(): flags for key, flags in gaps.items()}
    names = tuple(key.strip() for key in columns)
    return Table(path, names, [*columns.values()], lines, lacking=lacking)


def _checked(path: Path, lines: Sequence[int], cells: list[Cell]) -> list[Cell]:
    with suppress(TypeError, UnicodeEncodeError):
        "".join(cells).encode()  # Succeeds in the usual case, where every cell is sound text.
        return cells
    if not {list, dict}.isdisjoint(map(type, cells)) and _is_too_deep(cells):
        line = next(line for line, cell in zip(lines, cells, strict=True) if _is_too_deep([cell]))
        raise too_deep(path, line)
    return [
        mend_surrogates(cell) if type(cell) is str and not cell.isascii() else cell
        for cell in cells
    ]


def _is_too_deep(cells: Iterable[Cell]) -> bool:
    level = [cell for cell in cells if type(cell) in (list, dict)]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in (list, dict)
        ]
    return bool(level)


def _frame_records(path: Path, members: Members, expect: Sequence[str]) -> Records | None:
    """The rows of a `table`, `split`, `columns` or `index` layout. None for any other object."""
    parts = {key: value for _, key, value in members}
    if not parts or len(parts) < len(members):
        return None
    line, data = members[0][0], parts.get("data")
    if isinstance(data, list):
        if parts.keys() == {"schema", "data"}:
            return ((line, row) for row in data)
        if parts.keys() - {"index"} == {"columns", "data"} and isinstance(parts["columns"], list):
            rows = [_named(path, line, parts["columns"], row) for row in data]
            index = parts.get("index")
            fits = isinstance(index, list) and len(index) == len(rows)
            return _with_index(line, rows, parts["index"] if fits else ())
    first = members[0][2]
    if not all(isinstance(each, dict) and each.keys() == first.keys() for each in parts.values()):
        return None
    outer, inner = count_expected([*parts], expect), count_expected([*first], expect)
    if outer > inner or (not inner and _are_numbers([*first]) and not _are_numbers([*parts])):
        rows = [{name: column[key] for name, column in parts.items()} for key in first]
        return _with_index(line, rows, [*first])
    if expect and not inner and _are_numbers([*parts]):
        return ((line, row) for line, _, row in members)
    return None


def _page_records(path: Path, members: Members, expect: Sequence[str]) -> Records | None:
    """The rows of a file's one page, or of a list for each column. None for rows by their keys."""
    page = {key: value for _, key, value in members}
    values = [*page.values()]
    if all(isinstance(each, dict) and count_expected([*each], expect) for each in values):
        return None
    line, places = members[0][0], _likeliest_lists(page, expect, 0)
    if len(places) == 1:
        return ((line, row) for row in dict(_object_lists(page))[places[0]])
    lengths = {len(each) if isinstance(each, list) else 0 for each in values}
    if not places and len(lengths) == 1 and min(lengths) > len(page):
        return ((line, dict(zip(page, row, strict=True))) for row in zip(*values, strict=True))
    if not places and len({type(each) for each in values} - {type(None)}) == 1:
        return None
    found = "several lists of rows" if places else "no list of rows, only the keys"
    shown = ", ".join(repr(name[:40]) for name in islice(places or page, 12))
    raise TableError(
        f"is one JSON object with {found}: {shown}",
        path=path,
        remedy="Save the rows alone, as one list of objects",
    )


def _list_records(path: Path, records: Records, expect: Sequence[str]) -> Records:
    """Rows that are lists, as in the `values` layout, get columns named 1, 2 and so on.

    A first row that holds an expected name is their header instead.
    """
    for line, first in records:
        if not isinstance(first, list):
            yield line, first
            yield from records
            return
        names = [cell for cell in first if isinstance(cell, str)]
        if len(names) < len(first) or count_expected(names, expect) < min(2, len(expect) or 1):
            names = numbered(len(first))
            yield line, _named(path, line, names, first)
        yield from ((line, _named(path, line, names, row)) for line, row in records)


def _named(path: Path, line: int, names: Sequence[Any], row: Any) -> dict[str, Any]:
    if not isinstance(row, list) or len(row) != len(names):
        problem, remedy = f"a row is not a list of {len(names)} cells", "Give each row every cell"
    elif len(named := dict(zip(map(str, names), row, strict=True))) < len(names):
        problem, remedy = "two columns have one name", "Rename or delete one"
    else:
        return named
    raise TableError(problem, path=path, line=line, remedy=remedy)


def _are_numbers(keys: Sequence[Any]) -> bool:
    return bool(keys) and all(str(key).isdecimal() for key in keys)


def _with_index(line: int, rows: list[dict[str, Any]], index: Sequence[Any]) -> Records:
    """An index that is more than row numbers stands in for a missing `id` column."""
    if rows and index and not _are_numbers(index) and not count_expected([*rows[0]], ["id"]):
        rows = [{"id": key, **row} for key, row in zip(index, rows, strict=True)]
    return ((line, row) for row in rows)
