"""The one reader of users' tables: CSV, TSV, xlsx, JSON, JSONL, Parquet and DataFrames."""

from sentiforge.tables.frames import frame_table, is_frame
from sentiforge.tables.reader import read_table
from sentiforge.tables.table import Cell, Table, as_text
from sentiforge.tables.text_file import unpacked_path

__all__ = ["Cell", "Table", "as_text", "frame_table", "is_frame", "read_table", "unpacked_path"]
