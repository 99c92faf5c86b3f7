"""What can be wrong with a table. A message may quote a cell; a `kind` never does."""

from pathlib import Path

from sentiforge.errors import DataError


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


def empty(path: Path) -> TableError:
    return EmptyError("is empty", path=path, remedy="Check that it is the right file")
