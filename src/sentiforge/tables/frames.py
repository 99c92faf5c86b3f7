"""A pandas DataFrame or a `datasets.Dataset` as a table of plain Python cells."""

import sys
from pathlib import Path
from typing import Any

from sentiforge.tables.table import (
    MAX_NESTING,
    TOO_DEEP,
    Cell,
    Table,
    TooLargeError,
    as_text,
    check_bytes,
    check_shape,
    mend_surrogates,
)


def is_frame(value: object) -> bool:
    return _is_a(value, "pandas", "DataFrame") or _is_a(value, "datasets", "Dataset")


def _is_a(value: object, module: str, name: str) -> bool:
    # A value cannot come from a library that nobody has imported.
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def frame_table(frame: Any, name: str) -> Table:
    """Messages call the table `name`, and give a row's number, from 1, as its line."""
    path, lines = Path(name), range(1, len(frame) + 1)
    read = _pandas_columns if _is_a(frame, "pandas", "DataFrame") else _dataset_columns
    names, values = [], []
    for label, cells in read(path, frame):
        parts = _plain([*label] if isinstance(label, tuple) else [label], path)
        names.append(" ".join(map(as_text, parts)).strip())
        values.append(_plain(cells, path))
    return Table(path, tuple(names), values, lines)


def _pandas_columns(path: Path, frame: Any) -> list[tuple[Any, list[Cell]]]:
    levels = [at for at, name in enumerate(frame.index.names) if name is not None]
    check_shape(path, len(frame), len(frame.columns) + len(levels))
    check_bytes(path, frame.memory_usage(deep=True).sum())
    columns = [(label, _listed(column)) for label, column in frame.items()]
    index = [(frame.index.names[at], _listed(frame.index.get_level_values(at))) for at in levels]
    # `set_index(..., drop=False)` leaves one column in both places.
    return [*(level for level in index if not _is_among(level, columns, path)), *columns]


def _is_among(level: tuple[Any, list[Cell]], columns: list[tuple[Any, Any]], path: Path) -> bool:
    namesakes = (cells for label, cells in columns if label == level[0])
    return any(_plain(cells, path) == _plain(level[1], path) for cells in namesakes)


def _listed(column: Any) -> list[Cell]:
    if str(column.dtype).lower() in ("float32", "float[pyarrow]"):
        return [*column.to_numpy("float32", na_value=float("nan"))]  # `_plain` widens them.
    return list(column.tolist())


def _dataset_columns(path: Path, dataset: Any) -> list[tuple[Any, list[Cell]]]:
    from sentiforge.tables.parquet import arrow_cells

    check_shape(path, len(dataset), len(dataset.column_names))
    arrow = dataset.with_format("arrow")[:]
    check_bytes(path, arrow.nbytes)
    return [
        (name, [cell for chunk in column.chunks for cell in arrow_cells(chunk)])
        for name, column in zip(arrow.column_names, arrow.columns, strict=True)
    ]


def _plain(cells: list[Cell], path: Path) -> list[Cell]:
    import numpy as np
    import pandas as pd

    def convert(cell: Any, depth: int) -> Cell:
        if isinstance(cell, str):
            return mend_surrogates(str.__str__(cell))
        if isinstance(cell, np.ndarray) and not cell.ndim:
            return convert(cell[()], depth)
        if isinstance(cell, dict | list | tuple | set | frozenset | np.ndarray):
            if depth == MAX_NESTING:
                raise TooLargeError(TOO_DEEP, path=path, remedy="Flatten them")
            if isinstance(cell, dict):
                return {as_text(convert(k, depth)): convert(v, depth + 1) for k, v in cell.items()}
            ordered = sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell
            return [convert(part, depth + 1) for part in ordered]
        if pd.isna(cell) is True or (isinstance(cell, np.generic) and cell != cell):
            return None
        if isinstance(cell, pd.Timestamp | np.datetime64):
            return pd.Timestamp(cell).to_pydatetime(warn=False)
        if isinstance(cell, pd.Timedelta | np.timedelta64):
            return pd.Timedelta(cell).to_pytimedelta()
        if isinstance(cell, np.floating):
            return float(str(cell))  # Widened directly, 35.1 would become 35.099998474121094.
        if isinstance(cell, pd.Period | pd.Interval):
            return str(cell)
        return cell.item() if isinstance(cell, np.generic) else cell

    return [
        cell if type(cell) is int or (type(cell) is str and cell.isascii()) else convert(cell, 0)
        for cell in cells
    ]
