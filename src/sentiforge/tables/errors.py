"""The limits on a table, and what can be wrong with one."""

from pathlib import Path

from sentiforge.core.errors import DataError


class TableError(DataError):
    kind = "cannot be read as a table"


class InvalidJSONError(TableError):
    kind = "is not valid JSON"


class MissingColumnError(TableError):
    kind = "lacks a column that it needs"


class UndecodableError(TableError):
    kind = "holds bytes that are not text in its encoding"


class TooLargeError(TableError):
    kind = "is over a limit of size"


class EmptyError(TableError):
    """Nothing but white space, or no rows and no header."""


MAX_BYTES = 1 << 30
"""For a file, and for what a workbook, a Parquet file or a gzip file unpacks to."""
MAX_COLUMNS = 16_384
MAX_CELLS = 50_000_000
MAX_NESTING = 32
_SHRINK = "Drop unneeded columns, or split the file"


def too_deep(path: Path, line: int | None = None) -> TableError:
    problem = f"values are nested more than {MAX_NESTING} deep"
    return TooLargeError(problem, path=path, line=line, remedy="Flatten them")


def check_bytes(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(
            f"is over the limit of {MAX_BYTES >> 30} GiB", path=path, remedy=_SHRINK
        )


def check_shape(path: Path, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        problem = f"is over the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
        raise TooLargeError(problem, path=path, remedy=_SHRINK)
