"""The sizes past which a user's corpus is refused."""

from pathlib import Path

from sentiforge.errors import DataError

MAX_ROWS = 2_000_000
MAX_TEXT_LENGTH = 100_000
MAX_LABELS = 200
MAX_SEGMENTS = 200
MAX_NAME_LENGTH = 100
"""For a label, a target or a segment."""


def check_rows(path: Path | str, rows: int) -> None:
    if not rows:
        raise DataError("has no rows", path=path, remedy="Check that it is the right file")
    if rows > MAX_ROWS:
        raise DataError(
            f"has {rows:,} rows, over the limit of {MAX_ROWS:,}",
            path=path,
            remedy="Use a random sample of them",
        )
