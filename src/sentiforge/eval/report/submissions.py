"""Find and read submissions. One that cannot be read is set aside with its reason."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sentiforge.errors import DataError, SentiforgeError, UsageError
from sentiforge.escaping import printable
from sentiforge.eval.predictions import Predictions, read_systems
from sentiforge.release import Release

log = logging.getLogger(__name__)

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".tab", ".xlsx", ".parquet")
MAX_REASON = 400
# A reader's error may quote any cell, so a page without examples uses only these words.
UNQUOTED_REASONS = {
    "from another build": "was made for another build of this benchmark",
    "is not in this release": "has an id that is not in this release",
    "different reply": "gives one item two different replies",
    "has no predictions": "has no predictions",
    "has no prediction": "has a row without a prediction",
    "has no id": "has a row without an id",
    "unknown outcome": "has an unknown outcome",
    "not valid JSON": "is not valid JSON",
    "no column": "lacks the column id or prediction",
    "": "cannot be read as a table of id and prediction",
}


class Broken(NamedTuple):
    file: str
    reason: str


def find_files(sources: Iterable[str | Path]) -> list[Path]:
    """Each file once. A folder stands for the prediction files directly in it."""
    found: dict[Path, Path] = {}
    for source in map(Path, sources):
        for path in _in_folder(source) if source.is_dir() else [source]:
            found.setdefault(path.parent.resolve() / path.name, path)
    if not found:
        raise UsageError(
            "there is no prediction file to report on",
            remedy=f"Name a file, or a folder with files that end in {', '.join(SUFFIXES)}",
        )
    return list(found.values())


def _in_folder(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise DataError(f"cannot be listed: {error.strerror}", path=folder) from error
    return [
        path
        for path in paths
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file()
    ]


def read_submissions(
    paths: list[Path], release: Release, *, quote: bool
) -> tuple[list[Predictions], list[Broken]]:
    """The systems, under distinct names, and the files left out. Reasons may `quote` a file."""
    read: list[tuple[Path, Predictions]] = []
    broken = []
    for path in paths:
        try:
            read += [(path, system) for system in read_systems(path, release)]
        except SentiforgeError as error:
            log.warning("Not scored: %s", error)
            broken.append(Broken(printable(path.name), _reason(error, path, quote)))
    if not read:
        raise DataError("no prediction file could be read", remedy="Mend one of the faults above")

    uses = Counter(system.system for _, system in read)
    file_uses = Counter(path.name for path in paths)
    systems: dict[str, Predictions] = {}
    for path, system in read:
        name = system.system
        if uses[name] > 1:
            folder = f"{path.absolute().parent.name}/" if file_uses[path.name] > 1 else ""
            name = folder + path.name + ("" if name == path.stem else f":{name}")
        name = unused_name(printable(name), systems)
        systems[name] = replace(system, system=name)
    return list(systems.values()), broken


def unused_name(name: str, taken: Iterable[str]) -> str:
    taken, free, number = set(taken), name, 1
    while free in taken:
        number += 1
        free = f"{name} ({number})"
    return free


def _reason(error: SentiforgeError, path: Path, quote: bool) -> str:
    if quote:
        reason = error.problem.rstrip(".") + (f". {error.remedy}" if error.remedy else "")
        for spelling in (path.resolve(), path.absolute(), path):
            reason = reason.replace(str(spelling), path.name)
    else:
        reason = next(words for sign, words in UNQUOTED_REASONS.items() if sign in error.problem)
    line = f"line {error.line}: " if error.line else ""
    return line + printable(reason[:MAX_REASON]).rstrip(".") + "."
