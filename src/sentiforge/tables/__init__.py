"""The one reader of users' tables: CSV, TSV, xlsx, JSON, JSONL, Parquet and DataFrames."""

from sentiforge.tables.frames import frame_table, is_frame
from sentiforge.tables.gzipped import unpacked_path
from sentiforge.tables.reader import read_table
from sentiforge.tables.table import (
    Cell,
    InvalidJSONError,
    MissingColumnError,
    Table,
    TableError,
    as_text,
)

__all__ = [
    "Cell",
    "InvalidJSONError",
    "MissingColumnError",
    "Table",
    "TableError",
    "as_text",
    "frame_table",
    "is_frame",
    "read_table",
    "unpacked_path",
]
