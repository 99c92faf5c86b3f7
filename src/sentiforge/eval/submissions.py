"""Reads what `score`, `compare` and `report` are given, and names each system."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from sentiforge.errors import DataError, SentiforgeError, UsageError
from sentiforge.escaping import printable
from sentiforge.eval.files import find_files, in_folder
from sentiforge.eval.parts import holds_parts, read_parts
from sentiforge.eval.predictions import NoPredictionsError, Predictions, read_frame, read_systems
from sentiforge.release import Release
from sentiforge.tables import is_frame
from sentiforge.tables.errors import EmptyError

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)

_EMPTY = (EmptyError, NoPredictionsError)

Source: TypeAlias = "str | Path | Predictions | DataFrame"
Sources: TypeAlias = "Source | Iterable[Source] | Mapping[str, Source]"
"""Files, folders of them, and DataFrames. A mapping's keys name its systems."""


class Submissions(NamedTuple):
    systems: dict[str, Predictions]
    files: list[Path]
    broken: list[tuple[Path, SentiforgeError]]


def read_submissions(
    sources: Sources, release: Release, encoding: str | None, *, for_page: bool = False
) -> Submissions:
    """`for_page` keeps local paths out of names, and sets aside a file that cannot be read.

    An empty file among several is always set aside.
    """
    in_order = _listed(sources, release, encoding)
    files = [each for each in in_order if isinstance(each, Path)]
    read: list[tuple[Path | None, Predictions]] = []
    broken = []
    for source in in_order:
        try:
            if isinstance(source, Path) and holds_parts(source):
                read.append((source, read_parts(source, in_folder(source), release, encoding)))
            elif isinstance(source, Path):
                read += [(source, each) for each in read_systems(source, release, encoding)]
            else:
                read.append((None, source))
        except SentiforgeError as error:
            skips = for_page or (isinstance(error, _EMPTY) and len(in_order) > 1)
            if not (skips and isinstance(source, Path)):
                raise
            log.warning("Not scored: %s", error)
            broken.append((source, error))
    if not read:
        raise DataError("no prediction file could be read", remedy="Mend one of the faults above")

    uses = Counter(each.system for _, each in read)
    systems: dict[str, Predictions] = {}
    for path, each in read:
        name = each.system
        if path and uses[name] > 1:
            place = _short_place(path, files) if for_page else path.as_posix()
            name = place + ("" if name == path.stem else f":{name}")
        if for_page:
            name = unused_name(printable(name), systems)
        elif name in systems:
            remedy = "Drop one of them, or pass a mapping from names to predictions"
            raise UsageError(f"the system {name!r} is given twice", remedy=remedy)
        systems[name] = replace(each, system=name)
    return Submissions(systems, files, broken)


def _listed(sources: Sources, release: Release, encoding: str | None) -> list[Path | Predictions]:
    if isinstance(sources, Mapping):
        found: list[Path | Predictions] = []
        for name, source in sources.items():
            if is_frame(source):
                found.append(read_frame(source, str(name), release))
                continue
            try:
                systems = read_submissions(source, release, encoding).systems
            except _EMPTY as error:
                if len(sources) == 1:
                    raise
                log.warning("Not scored: %s", error)
                continue
            if len(systems) > 1:
                raise UsageError(f"{name!r} names several systems", remedy="Give it one file")
            found += (replace(each, system=str(name)) for each in systems.values())
    else:
        is_one = is_frame(sources) or not isinstance(sources, Iterable) or isinstance(sources, str)
        found = find_files(
            read_frame(each, "predictions", release) if is_frame(each) else each
            for each in ([sources] if is_one else sources)  # type: ignore[union-attr]
        )
    if not found:
        raise UsageError("there is nothing to score", remedy="Name at least one prediction file")
    return found


def _short_place(path: Path, files: Collection[Path]) -> str:
    shared = sum(file.name == path.name for file in files) > 1
    return f"{path.absolute().parent.name}/{path.name}" if shared else path.name


def unused_name(name: str, taken: Collection[str]) -> str:
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name} ({number})"
    return free
