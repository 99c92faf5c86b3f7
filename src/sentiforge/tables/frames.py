"""Typed columns as plain Python cells: DataFrames, `datasets.Dataset`s and Parquet files."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from sentiforge.tables.table import (
    MAX_NESTING,
    Cell,
    Table,
    TableError,
    as_text,
    check_bytes,
    check_shape,
    mend_surrogates,
    too_deep,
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
    classes = _class_names(frame.features.arrow_schema) if read is _dataset_columns else {}
    return Table(path, tuple(names), values, lines, class_names=classes)


def _class_names(schema: Any) -> dict[str, list[str]]:
    """`datasets` keeps each `ClassLabel`, alone or in a list, in the schema's metadata."""
    found = {}
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        for name, kind in json.loads(schema.metadata[b"huggingface"])["info"]["features"].items():
            inner = kind[0] if isinstance(kind, list) else kind.get("feature", kind)
            if inner.get("_type") == "ClassLabel":
                found[name.strip()] = list(map(str, inner["names"]))
    return found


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
    check_shape(path, len(dataset), len(dataset.column_names))
    arrow = dataset.with_format("arrow")[:]
    check_bytes(path, arrow.nbytes)
    return [
        (name, [cell for chunk in column.chunks for cell in _arrow_cells(chunk)])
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
                raise too_deep(path)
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


def read_parquet(path: Path, data: bytes) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        metadata = pq.read_metadata(pa.BufferReader(data))
        _check_parquet_limits(path, metadata)
        # Strings stay in their dictionaries, so that a repeated one is held once.
        flat = [column.path for column in metadata.schema if not column.max_repetition_level]
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=flat)
        names = file.schema_arrow.names
        values: list[list[Cell]] = [[] for _ in names]
        for group in range(metadata.num_row_groups):
            for cells, column in zip(values, file.read_row_group(group).columns, strict=True):
                for chunk in column.chunks:
                    cells += _arrow_cells(chunk)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise TableError(
            f"is a damaged Parquet file ({str(error)[:200]})", path=path, remedy="Write it again"
        ) from error
    lines = range(1, len(values[0]) + 1 if values else 1)
    classes = _class_names(file.schema_arrow)
    return Table(path, tuple(map(str.strip, names)), values, lines, class_names=classes)


def _check_parquet_limits(path: Path, metadata: Any) -> None:
    check_shape(path, metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    check_bytes(path, sum(group.total_byte_size for group in groups))
    columns = range(metadata.num_columns)
    check_shape(path, sum(group.column(at).num_values for group in groups for at in columns), 1)
    if any(column.max_repetition_level > MAX_NESTING for column in metadata.schema):
        raise too_deep(path)


def _arrow_cells(chunk: Any) -> list[Cell]:
    import pyarrow as pa

    if pa.types.is_dictionary(chunk.type):
        distinct = [*_arrow_cells(chunk.dictionary), None]
        return [distinct[index] for index in chunk.indices.cast(pa.int64()).fill_null(-1).tolist()]
    if pa.types.is_float32(chunk.type):
        # Widened directly, 35.1 would become 35.099998474121094.
        chunk = chunk.cast(pa.string()).cast(pa.float64())
    return list(chunk.to_pylist())
