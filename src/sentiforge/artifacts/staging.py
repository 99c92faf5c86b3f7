"""Replaces a folder in one step, one writer at a time, and mends what a killed writer left."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sentiforge.errors import DataError
from sentiforge.locks import locked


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
