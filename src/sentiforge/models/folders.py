"""Whether two runs' settings name one model folder in two ways."""

from itertools import dropwhile
from pathlib import Path

from sentiforge.records import Row

FOLDER_KINDS = ("hf", "classifier")


def respells_folder(before: Row, now: Row) -> bool:
    """The other settings must be equal. They hold a digest of the folder's files."""
    if {**before, "model": None} != {**now, "model": None}:
        return False
    old_kind, _, old_name = str(before.get("model")).partition(":")
    kind, _, name = str(now.get("model")).partition(":")
    old, folder = Path(old_name), Path(name)
    if kind != old_kind or kind not in FOLDER_KINDS or not folder.is_dir():
        return False
    if old.is_dir() and old.samefile(folder):
        return True
    # A relative path may have started from another working directory, which no file records.
    ending = tuple(dropwhile(lambda part: part == "..", old.parts))
    return not old.is_absolute() and any(
        path.parts[len(path.parts) - len(ending) :] == ending
        for path in (folder.absolute(), folder.resolve())
    )
