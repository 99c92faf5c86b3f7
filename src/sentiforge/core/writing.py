"""Writes each output beside its place and then moves it in, one writer at a time."""

import os
import secrets
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from filelock import FileLock

from sentiforge.core.errors import DataError


@contextmanager
def locked(place: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold a hidden file beside `place`, then remove it. Without `wait`, may raise `Timeout`."""
    path = place.parent / f".{place.name}.lock"
    while True:
        with path.open("ab") as seen, FileLock(path, blocking=wait):
            # Its last holder may have removed the file meanwhile, and then it locks out nobody.
            if not os.fstat(seen.fileno()).st_nlink:
                continue
            try:
                yield
            finally:
                with suppress(OSError):  # Windows keeps a file that is open.
                    path.unlink()
            return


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


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """The real place of `folder`, with no other writer at work on it and no staging left over."""
    place = folder.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    with locked(place):
        # A living owner would hold the lock.
        _clear_staging(place)
        yield place


@contextmanager
def staged(folder: Path, check: Callable[[], None]) -> Iterator[Path]:
    """An empty folder that takes the place of `folder` if the block ends without an error.

    `check` raises if what is there may not be replaced.
    """
    with claimed(folder) as place:
        check()
        staging = _staging(place)
        try:
            (staging / "new").mkdir(parents=True)
            yield staging / "new"
            check()  # Files may have been put there meanwhile.
            if place.exists():
                place.rename(staging / "old")
            (staging / "new").rename(place)
        finally:
            _clear_staging(place)


def _staging(place: Path) -> Path:
    return place.parent / f".{place.name}.sentiforge-staging"


def _clear_staging(place: Path) -> None:
    staging = _staging(place)
    old = staging / "old"
    # Both are there only between the two renames, when `old` is the only copy.
    if old.exists() and (staging / "new").exists():
        if place.is_file() or (place.exists() and any(place.iterdir())):
            raise DataError(
                f"is what {place} held before a write was interrupted",
                path=old,
                remedy="Move it elsewhere, or delete it",
            )
        old.replace(place)
    if staging.exists():
        shutil.rmtree(staging)
