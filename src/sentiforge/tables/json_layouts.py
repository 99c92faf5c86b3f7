"""The layouts of pandas's `to_json` that do not hold an object for each row."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sentiforge.tables.header import count_expected
from sentiforge.tables.table import TableError

Records = Iterator[tuple[int, Any]]
"""Each row's line and JSON value."""
Members = Sequence[tuple[int, str, Any]]
"""The line, key and value of each member of a file's outer object."""


def frame_records(path: Path, members: Members, expect: Sequence[str]) -> Records | None:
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


def list_records(path: Path, records: Records, expect: Sequence[str]) -> Records:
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
            names = [str(number + 1) for number in range(len(first))]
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
