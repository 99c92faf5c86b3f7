"""Makes columns of nested fields, such as `data.text` or `spans.0.label`."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from sentiforge.tables import Cell, Table
from sentiforge.tables.table import fold, mend_surrogates


def with_column(table: Table, name: str, cells: list[Cell]) -> Table:
    """Adds the column, or replaces its cells."""
    if found := table.find(name):
        pairs = zip(table.columns, table.values, strict=True)
        return replace(table, values=[cells if each == found else old for each, old in pairs])
    return replace(table, columns=(*table.columns, name), values=[*table.values, cells])


def with_nested(table: Table, names: Iterable[str]) -> Table:
    """A column whose own name has the dots comes first. A field that no row has is not added."""
    for name in names:
        parts = name.split(".")
        if len(parts) == 1 or table.find(name):
            continue
        for depth in range(len(parts) - 1, 0, -1):
            if parent := table.find(".".join(parts[:depth])):
                cells = [_field(cell, parts[depth:]) for cell in table.column(parent)]
                if any(cell is not None for cell in cells):
                    table = with_column(table, name.strip(), cells)
                break
    return table


def nested_names(table: Table) -> list[str]:
    """The fields of the first row's objects, for a message."""
    return [
        f"{name}.{key}"
        for name, cells in zip(table.columns, table.values, strict=True)
        if cells and isinstance(cells[0], dict)
        for key in cells[0]
    ]


def _field(cell: Cell, keys: Sequence[str]) -> Cell:
    for key in keys:
        if isinstance(cell, str) and cell.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                cell = json.loads(cell)
        if isinstance(cell, dict):
            alike = (value for name, value in cell.items() if fold(str(name)) == fold(key))
            cell = cell[key] if key in cell else next(alike, None)
        elif isinstance(cell, list) and key.isdecimal() and int(key) < len(cell):
            cell = cell[int(key)]
        else:
            return None
    return mend_surrogates(cell) if isinstance(cell, str) else cell
