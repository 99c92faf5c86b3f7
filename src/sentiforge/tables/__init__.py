"""The one reader of users' tables: CSV, TSV, xlsx, JSON, JSONL and Parquet."""

from sentiforge.tables.reader import read_table
from sentiforge.tables.table import Cell, Table, as_text

__all__ = ["Cell", "Table", "as_text", "read_table"]
