"""The sizes past which a table is refused."""

from pathlib import Path

from sentiforge.tables.errors import TooLargeError

MAX_BYTES = 1 << 30
"""For a file, and for what a workbook, a Parquet file or a gzip file unpacks to."""
MAX_RATIO = 200
ANY_RATIO_BYTES = 64 << 20
"""A gzip file may unpack to this, or to `MAX_RATIO` times its size if that is more."""
MAX_COLUMNS = 16_384
MAX_CELLS = 50_000_000
MAX_NESTING = 32
HEADER_SEARCH_ROWS = 200

TOO_DEEP = f"values are nested more than {MAX_NESTING} deep"


def check_bytes(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(
            f"holds more than the limit of {MAX_BYTES >> 30} GiB of data",
            path=path,
            remedy="Drop the columns that are not needed, or split the file",
        )


def check_shape(path: Path, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise TooLargeError(
            f"is over the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells",
            path=path,
            remedy="Drop the columns that are not needed, or split the file",
        )
