"""Parquet files."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentiforge.tables.table import (
    MAX_NESTING,
    TOO_DEEP,
    Cell,
    Table,
    TableError,
    TooLargeError,
    check_bytes,
    check_shape,
)


def read_parquet(path: Path, data: bytes) -> Table:
    try:
        metadata = pq.read_metadata(pa.BufferReader(data))
        _check_limits(path, metadata)
        # Strings stay in their dictionaries, so that a repeated one is held once.
        flat = [column.path for column in metadata.schema if not column.max_repetition_level]
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=flat)
        names = file.schema_arrow.names
        values: list[list[Cell]] = [[] for _ in names]
        for group in range(metadata.num_row_groups):
            for cells, column in zip(values, file.read_row_group(group).columns, strict=True):
                for chunk in column.chunks:
                    cells += arrow_cells(chunk)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise TableError(
            f"is a damaged Parquet file ({str(error)[:200]})", path=path, remedy="Write it again"
        ) from error
    lines = range(1, len(values[0]) + 1 if values else 1)
    return Table(path, tuple(name.strip() for name in names), values, lines)


def _check_limits(path: Path, metadata: Any) -> None:
    check_shape(path, metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    check_bytes(path, sum(group.total_byte_size for group in groups))
    columns = range(metadata.num_columns)
    check_shape(path, sum(group.column(at).num_values for group in groups for at in columns), 1)
    if any(column.max_repetition_level > MAX_NESTING for column in metadata.schema):
        raise TooLargeError(TOO_DEEP, path=path, remedy="Flatten them")


def arrow_cells(chunk: Any) -> list[Cell]:
    if pa.types.is_dictionary(chunk.type):
        distinct = [*arrow_cells(chunk.dictionary), None]
        return [distinct[index] for index in chunk.indices.cast(pa.int64()).fill_null(-1).tolist()]
    if pa.types.is_float32(chunk.type):
        # Widened directly, 35.1 would become 35.099998474121094.
        chunk = chunk.cast(pa.string()).cast(pa.float64())
    return list(chunk.to_pylist())
