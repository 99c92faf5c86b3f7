"""Typed columns as plain Python cells: DataFrames, `datasets.Dataset`s and Parquet files."""

import json
import sys
from contextlib import suppress
from math import nan
from pathlib import Path
from typing import Any

from sentiforge.tables.errors import MAX_NESTING, TableError, check_bytes, check_shape, too_deep
from sentiforge.tables.table import Cell, Table, as_text, mend_surrogates


def is_frame(value: object) -> bool:
    return _is_a(value, "pandas", "DataFrame") or _is_a(value, "datasets", "Dataset")


def _is_a(value: object, module: str, name: str) -> bool:
    # A value cannot come from a library that nobody has imported.
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def frame_table(frame: Any, name: str) -> Table:
    """Messages call the table `name`, and give a row's number, from 1, as its line."""
    path = Path(name)
    is_pandas = _is_a(frame, "pandas", "DataFrame")
    check_shape(path, len(frame), frame.shape[1])
    if is_pandas:
        check_bytes(path, frame.memory_usage(deep=True).sum())
        columns, classes = _pandas_columns(path, frame), {}
    else:
        arrow = frame.with_format("arrow")[:]
        check_bytes(path, arrow.nbytes)
        values = (_plain(cells, path) for cells in _arrow_columns([arrow]))
        columns = list(zip(arrow.column_names, values, strict=True))
        classes = _class_names(frame.features.arrow_schema)
    labels = (_plain([*x] if isinstance(x, tuple) else [x], path) for x, _ in columns)
    names = tuple(" ".join(map(as_text, parts)).strip() for parts in labels)
    lines = range(1, len(frame) + 1)
    return Table(path, names, [cells for _, cells in columns], lines, class_names=classes)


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
    def cells(column: Any) -> list[Cell]:
        short = str(column.dtype).lower() in ("float32", "float[pyarrow]")  # `_plain` widens them.
        return _plain(column.to_numpy("float32", na_value=nan) if short else column.tolist(), path)

    columns = [(label, cells(column)) for label, column in frame.items()]
    levels = [(at, name) for at, name in enumerate(frame.index.names) if name is not None]
    index = [(name, cells(frame.index.get_level_values(at))) for at, name in levels]
    # `set_index(..., drop=False)` leaves one column in both places.
    return [*(level for level in index if level not in columns), *columns]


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
        values = _arrow_columns([*map(file.read_row_group, range(metadata.num_row_groups))])
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise TableError(
            f"is a damaged Parquet file ({str(error)[:200]})", path=path, remedy="Write it again"
        ) from error
    names, lines = tuple(map(str.strip, file.schema_arrow.names)), range(1, metadata.num_rows + 1)
    values = values or [[] for _ in names]
    return Table(path, names, values, lines, class_names=_class_names(file.schema_arrow))


def _check_parquet_limits(path: Path, metadata: Any) -> None:
    check_shape(path, metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    check_bytes(path, sum(group.total_byte_size for group in groups))
    columns = range(metadata.num_columns)
    check_shape(path, sum(group.column(at).num_values for group in groups for at in columns), 1)
    if any(column.max_repetition_level > MAX_NESTING for column in metadata.schema):
        raise too_deep(path)


def _arrow_columns(tables: list[Any]) -> list[list[Cell]]:
    return [
        [cell for part in parts for chunk in part.chunks for cell in _arrow_cells(chunk)]
        for parts in zip(*(table.columns for table in tables), strict=True)
    ]


def _arrow_cells(chunk: Any) -> list[Cell]:
    import pyarrow as pa

    if pa.types.is_dictionary(chunk.type):
        distinct = [*_arrow_cells(chunk.dictionary), None]
        return [distinct[index] for index in chunk.indices.cast(pa.int64()).fill_null(-1).tolist()]
    if pa.types.is_float32(chunk.type):
        # Widened directly, 35.1 would become 35.099998474121094.
        chunk = chunk.cast(pa.string()).cast(pa.float64())
    return list(chunk.to_pylist())
