"""What a folder of prediction files holds, and what in it is left unread and why."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from sentiforge.artifacts.layout import manifest_in
from sentiforge.errors import DataError, SentiforgeError

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".tab", ".xlsx", ".parquet", ".eval")
UNSURE_SUFFIXES = (".txt", ".gz")
MAX_DEPTH = 3
MAX_BELOW = 500
"""The most files and folders to look at in all the subfolders of one folder."""

Skipped = tuple[Path, SentiforgeError]


class OtherKindError(DataError):
    kind = "does not end in .jsonl, .csv or the like"


class NotAFileError(DataError):
    kind = "is a broken link, or not a plain file"


class LinkedFolderError(DataError):
    kind = "is a link to a folder"


class ReleaseFolderError(DataError):
    kind = "is a release"


class TooDeepError(DataError):
    kind = f"is more than {MAX_DEPTH} folders down"


class TooManyError(DataError):
    kind = f"would take the subfolders past {MAX_BELOW} files"


class FolderOfPartsError(DataError):
    kind = "is a folder inside a batch"


class UnlistableError(DataError):
    kind = "cannot be listed"


@dataclass
class Folder:
    sure: list[Path] = field(default_factory=list)
    """The tables directly in it, which are taken for predictions."""
    unsure: list[Path] = field(default_factory=list)
    """`.txt` and `.gz` files, and the tables in subfolders, which may be anything."""
    skipped: list[Skipped] = field(default_factory=list)

    def skip(self, path: Path, why: type[DataError], remedy: str = "Name it to read it") -> None:
        self.skipped.append((path, why(why.kind, path=path, remedy=remedy)))


def holds_parts(path: Path) -> bool:
    """Whether this is a folder of one system's result files."""
    return path.suffix.lower() == ".batch" and path.is_dir()


def in_folder(folder: Path) -> Folder:
    found, room = Folder(), MAX_BELOW
    for subfolder in _sort_out(folder, found):
        if holds_parts(folder):
            found.skip(subfolder, FolderOfPartsError, "Move its files up to add them")
            continue
        below = Folder()
        if (seen := _descend(subfolder, below, 1, room)) > room:
            found.skip(subfolder, TooManyError)
            continue
        room -= seen
        found.unsure += sorted(below.sure + below.unsure)
        found.skipped += below.skipped
    return found


def _descend(folder: Path, found: Folder, depth: int, room: int) -> int:
    """Gives the number of entries met, and stops once that is more than `room`."""
    seen = 1
    if folder.is_symlink():
        found.skip(folder, LinkedFolderError)  # It may loop, or lead anywhere.
    elif depth > MAX_DEPTH:
        found.skip(folder, TooDeepError)
    else:
        try:
            if manifest_in(folder):
                found.skip(folder, ReleaseFolderError, "")
                return seen
            before = len(found.sure) + len(found.unsure) + len(found.skipped)
            subfolders = _sort_out(folder, found)
        except UnlistableError as error:
            found.skipped.append((folder, error))
            return seen
        seen += len(found.sure) + len(found.unsure) + len(found.skipped) - before
        for subfolder in subfolders:
            if seen <= room:
                seen += _descend(subfolder, found, depth + 1, room - seen)
    return seen


def _sort_out(folder: Path, found: Folder) -> list[Path]:
    """Adds the files directly in the folder, and gives its subfolders."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise UnlistableError(f"cannot be listed: {error.strerror}", path=folder) from error
    subfolders: list[Path] = []
    names = {path.name for path in paths}
    for path in paths:
        suffix = path.suffix.lower()
        # Unlike Path's, these give False for a link into a folder that may not be entered.
        is_folder, is_file = os.path.isdir(path), os.path.isfile(path)  # noqa: PTH112, PTH113
        if _is_side_file(path.name, names):
            continue
        if is_folder:
            (found.sure if holds_parts(path) else subfolders).append(path)
        elif not is_file:
            found.skip(path, NotAFileError, "")
        elif suffix in SUFFIXES + UNSURE_SUFFIXES:
            (found.sure if suffix in SUFFIXES else found.unsure).append(path)
        else:
            found.skip(path, OtherKindError)
    return subfolders


def _is_side_file(name: str, beside: set[str]) -> bool:
    """What Sentiforge, Excel, Python or the system leaves among predictions."""
    return (
        name.startswith((".", "~$"))
        or name.lower().endswith((".entries", ".entries.gz", ".html", ".htm"))
        or name in ("README.md", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
        or (name == "system.json" and "predictions.jsonl" in beside)
    )
