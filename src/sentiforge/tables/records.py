"""Turn JSON objects, one for each row, into columns."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

from sentiforge.tables.table import (
    MAX_NESTING,
    TOO_DEEP,
    Cell,
    Table,
    TableError,
    TooLargeError,
    check_shape,
    empty,
    mend_surrogates,
)

Batches = Iterator[tuple[Sequence[int], Sequence[Any]]]
"""Lines, and the JSON value on each. Working a batch at a time keeps the inner loops in C."""


@dataclass
class _Gaps:
    """The rows that lack a key, at a byte a row."""

    flags: bytearray = field(repr=False)

    def __contains__(self, row: Any) -> bool:
        return bool(self.flags[row])


def collect(path: Path, batches: Batches) -> Table:
    """One column for each key of any row. A row that lacks the key gets None."""
    columns: dict[str, list[Cell]] = {}
    gaps: dict[str, bytearray] = {}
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
            columns[key], gaps[key] = [None] * len(lines), bytearray([True]) * len(lines)
        for key, column in columns.items():
            try:
                cells = list(map(itemgetter(key), records))
                gaps[key] += bytes(len(records))
            except KeyError:
                cells = [record.get(key) for record in records]
                gaps[key].extend([key not in record for record in records])
            column += _checked(path, numbers, cells)
        lines.extend(numbers)
    if not columns:
        raise empty(path)
    lacking = {key.strip(): _Gaps(flags) for key, flags in gaps.items()}
    names = tuple(key.strip() for key in columns)
    return Table(path, names, [*columns.values()], lines, lacking=lacking)


def _checked(path: Path, lines: Sequence[int], cells: list[Cell]) -> list[Cell]:
    with suppress(TypeError, UnicodeEncodeError):
        "".join(cells).encode()  # Succeeds in the usual case, where every cell is sound text.
        return cells
    if not {list, dict}.isdisjoint(map(type, cells)) and _too_deep(cells):
        line = next(line for line, cell in zip(lines, cells, strict=True) if _too_deep([cell]))
        raise TooLargeError(TOO_DEEP, path=path, line=line, remedy="Flatten them")
    return [
        mend_surrogates(cell) if type(cell) is str and not cell.isascii() else cell
        for cell in cells
    ]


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
