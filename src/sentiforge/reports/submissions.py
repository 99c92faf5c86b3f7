"""Find and read submissions. One that cannot be read is set aside with its reason."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sentiforge.errors import DataError, SentiforgeError, UsageError
from sentiforge.escaping import printable
from sentiforge.eval.files import find_sources
from sentiforge.eval.predictions import Predictions, read_systems
from sentiforge.release import Release

log = logging.getLogger(__name__)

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


def find_files(files: str | Path | Iterable[str | Path]) -> list[Path]:
    """Each file once, however often it is named."""
    found: dict[Path, Path] = {}
    for path in find_sources(files):
        if not isinstance(path, Path):
            raise UsageError("a report reads files", remedy="Write the predictions to one")
        found.setdefault(path.parent.resolve() / path.name, path)
    return list(found.values())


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
