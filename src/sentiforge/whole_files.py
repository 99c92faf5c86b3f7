"""Writes a file whole and then moves it, so that a failed write leaves the earlier one."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO


@contextmanager
def write_whole(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text file that takes the place of `path` if the block ends without an error.

    Line ends are written as given, and the stray bytes of a file name that is not UTF-8 as `?`.
    """
    place = Path(os.path.realpath(path))
    direct = _direct_target(path, place)
    draft = place.parent / f".sentiforge-{secrets.token_hex(8)}.tmp"
    if direct is not None:
        with open(direct, "w", encoding=encoding, errors="replace", newline="") as file:  # noqa: PTH123
            yield file
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("x", encoding=encoding, errors="replace", newline="") as file:
            if place.exists():
                shutil.copymode(place, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(place)
    finally:
        draft.unlink(missing_ok=True)


def _direct_target(path: Path, place: Path) -> Path | int | None:
    """What to open where a move will not do: a stream, or a file or folder that is read-only."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    for stream in (1, 2):
        with suppress(OSError):
            if os.path.samestat(found, os.fstat(stream)):
                # Opened afresh, a redirected stream would be emptied and then written over.
                return os.dup(stream)
    may_move = os.access(place, os.W_OK) and os.access(place.parent, os.W_OK)
    return None if stat.S_ISREG(found.st_mode) and may_move else path
