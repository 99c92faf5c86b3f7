"""An export's folder, which records its own files so that only an earlier export is replaced."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sentiforge.artifacts.reading import open_release
from sentiforge.artifacts.writing import FILE_MANAGER_LITTER, copy_release, write_release
from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.release import Release, Where
from sentiforge.core.writing import staged
from sentiforge.records import Row

RECORD = "sentiforge-export.json"
RELEASE_FOLDER = "release"
_LITTER = {"__pycache__", *FILE_MANAGER_LITTER}


@contextmanager
def new_export(out: Path, release: Release, record: Row) -> Iterator[Path]:
    """An empty folder to fill, which then takes the place of `out`."""
    _check_replaceable(out)
    if release.path is not None and out.resolve().is_relative_to(release.path.resolve()):
        raise UsageError("lies inside the release", path=out, remedy="Choose another --out")
    with staged(out, lambda: _check_replaceable(out)) as new:
        yield new
        record = {"benchmark": release.benchmark, "fingerprint": release.fingerprint, **record}
        record["files"] = _files_in(new)
        (new / RECORD).write_bytes(json.dumps(record, indent=2).encode() + b"\n")


def add_release(release: Release, folder: Path) -> None:
    """A task reads its own copy of the release, which stores each context once."""
    if release.path is None:
        write_release(release, folder / RELEASE_FOLDER)
    else:
        copy_release(release.path, folder / RELEASE_FOLDER)


def read_export(folder: Path) -> tuple[Release, Where]:
    record = json.loads((folder / RECORD).read_bytes())
    release = open_release(folder / RELEASE_FOLDER)
    if release.fingerprint != record["fingerprint"]:
        raise DataError(
            "is not the release that this task was exported from",
            path=release.path,
            remedy="Run sentiforge export again",
        )
    return release, record["where"]


def _files_in(folder: Path) -> list[str]:
    found = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
    return sorted(path.as_posix() for path in found if _LITTER.isdisjoint(path.parts))


def _check_replaceable(folder: Path) -> None:
    remedy = "Move it away, or choose another --out"
    if folder.exists() and not folder.is_dir():
        raise DataError("is a file, so it is not replaced", path=folder, remedy=remedy)
    if folder.resolve() == Path.cwd():
        raise UsageError(
            "is the working directory, which an export would replace",
            path=folder,
            remedy="Name a folder of its own with --out",
        )
    try:
        ours = {RECORD, *json.loads((folder / RECORD).read_bytes())["files"]}
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        ours = set()
    for name in _files_in(folder):
        if name not in ours:
            problem = "is no part of an earlier export, and replacing its folder would delete it"
            raise DataError(problem, path=folder / name, remedy=remedy)
