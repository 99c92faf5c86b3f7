"""Rows to Parquet and back, without ever holding more than one copy of a context."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentiforge.errors import DataError
from sentiforge.release import Row

MAX_ROWS = 20_000_000
MAX_UNPACKED_BYTES = 8 * 2**30
_ROWS_PER_GROUP = 5_000
_SHARED_TEXT = pa.dictionary(pa.int32(), pa.string())
_TYPES = {
    "context": _SHARED_TEXT,
    **dict.fromkeys(("size", "sample", "entry", "row", "shots"), pa.int64()),
    **dict.fromkeys(("choices", "labels", "accepted"), pa.list_(pa.string())),
}


def write_rows(rows: Sequence[Row], path: Path) -> None:
    schema = pa.schema([(name, _TYPES.get(name, pa.string())) for name in rows[0]])
    path.parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        # Without Arrow's own schema, other readers see `context` as a plain string column.
        store_schema=False,
        dictionary_pagesize_limit=2**30,
        write_page_index=True,
        write_statistics=[name for name in schema.names if name != "context"],
    ) as writer:
        for group in _row_groups(rows):
            columns = [_array([row[field.name] for row in group], field.type) for field in schema]
            writer.write_table(pa.Table.from_arrays(columns, schema=schema))


def _row_groups(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """A group for each sample, so that each group's dictionary holds only its own contexts."""
    for _, sample in groupby(rows, key=lambda row: row.get("sample_id")):
        while group := list(islice(sample, _ROWS_PER_GROUP)):
            yield group


def _array(values: list[Any], arrow_type: Any) -> Any:
    if arrow_type != _SHARED_TEXT:
        return pa.array(values, arrow_type)
    places = {text: place for place, text in enumerate(dict.fromkeys(values))}
    indices = pa.array([places[text] for text in values], pa.int32())
    return pa.DictionaryArray.from_arrays(indices, pa.array(list(places), pa.string()))


def read_rows(path: Path) -> list[Row]:
    try:
        metadata = pq.read_metadata(path)
        groups = range(metadata.num_row_groups)
        unpacked = sum(metadata.row_group(group).total_byte_size for group in groups)
        if metadata.num_rows > MAX_ROWS or unpacked > MAX_UNPACKED_BYTES:
            raise DataError(
                f"has more than {MAX_ROWS:,} rows or unpacks to more than 8 GiB",
                path=path,
                remedy="Build it as several smaller releases",
            )
        names = metadata.schema.to_arrow_schema().names
        shared = [name for name in names if name == "context"]
        rows: list[Row] = []
        with pq.ParquetFile(path, metadata=metadata, read_dictionary=shared) as file:
            for group in groups:
                columns = map(_values, file.read_row_group(group, use_threads=False).columns)
                rows += (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
        return rows
    except (OSError, ValueError, pa.ArrowException) as error:
        raise DataError(
            f"is missing or is not readable Parquet ({error})",
            path=path,
            remedy="Build or download the release again",
        ) from error


def _values(column: Any) -> list[Any]:
    if not pa.types.is_dictionary(column.type):
        return list(column.to_pylist())
    values: list[Any] = []
    for chunk in column.chunks:
        texts = chunk.dictionary.to_pylist()
        values += (None if place is None else texts[place] for place in chunk.indices.to_pylist())
    return values
