"""Reads what `score`, `compare` and `report` are given, and names each system."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from sentiforge.errors import DataError, SentiforgeError, UsageError
from sentiforge.escaping import printable
from sentiforge.eval.files import NAME_A_FILE, Listing, find_files
from sentiforge.eval.folders import Skipped, holds_parts
from sentiforge.eval.parts import read_parts
from sentiforge.eval.predictions import NoPredictionsError, Predictions, read_frame, read_systems
from sentiforge.release import Release
from sentiforge.tables import is_frame, unpacked_path
from sentiforge.tables.errors import EmptyError

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)

MAX_WARNINGS = 20
MAX_NAMED_IN_SUBFOLDER = 2

_EMPTY = (EmptyError, NoPredictionsError)

Source: TypeAlias = "str | Path | Predictions | DataFrame"
Sources: TypeAlias = "Source | Iterable[Source] | Mapping[str, Source]"
"""Files, folders of them, and DataFrames. A mapping's keys name its systems."""


class NothingReadError(DataError):
    kind = "holds nothing that can be scored on this release"


class NotOneSystemError(DataError):
    kind = "is in the folder of another system"


class Submissions(NamedTuple):
    systems: dict[str, Predictions]
    files: list[Path]
    broken: list[Skipped]
    """What was not scored. Each error's `path` is a name that gives no local folder away."""


def read_submissions(
    sources: Sources,
    release: Release,
    encoding: str | None,
    *,
    for_page: bool = False,
    alone: bool = False,
) -> Submissions:
    """`for_page` keeps local paths out of names, and sets aside a file that cannot be read.

    An empty file among several is always set aside, as is a folder's unsure file that cannot be
    read. With `alone`, a folder is one system's, so its sure file needs no other.
    """
    in_order, unsure, broken, places = _listed(sources, release, encoding)
    sure = len(in_order) - len(unsure)
    files: list[Path] = []
    read: list[tuple[Path | None, Predictions]] = []
    for source in in_order:
        if not isinstance(source, Path):
            read.append((None, source))
            continue
        if source not in unsure:
            files.append(source)
        try:
            if alone and sure and source in unsure:
                raise NotOneSystemError(NotOneSystemError.kind, path=source)
            in_file, skipped = _read(source, release, encoding)
        except SentiforgeError as error:
            is_empty = isinstance(error, _EMPTY) and len(in_order) > 1
            if not (for_page or is_empty or source in unsure):
                raise
            broken.append((source, error))
            continue
        read += [(source, each) for each in in_file]
        broken += skipped
        places |= {x: places.get(source, Path(source.name)) / x.name for x, _ in skipped}
    scored = {path: places[path] for path, _ in read if path and path in unsure}
    fruitful = {place.parts[0] for place in scored.values()} | {path.name for path in files}
    broken = _by_subfolder(broken, places, fruitful)
    warn_of_unread(broken)
    if not read and not sure:
        raise UsageError("found no prediction file", remedy=NAME_A_FILE)
    if not read:
        raise DataError("no prediction file could be read", remedy="Mend one of the faults above")
    for path, why in broken:
        why.path = places[path].as_posix() if path in places else path.name
    return Submissions(_named(read, files, scored, for_page), [*files, *scored], broken)


def _read(
    path: Path, release: Release, encoding: str | None
) -> tuple[list[Predictions], list[Skipped]]:
    if holds_parts(path):
        joined, skipped = read_parts(path, release, encoding)
        return [joined], skipped
    stem = unpacked_path(path).stem
    systems = read_systems(path, release, encoding)
    return [replace(x, system=stem) if x.system == path.stem else x for x in systems], []


def warn_of_unread(unread: Sequence[Skipped]) -> None:
    for _, error in unread[:MAX_WARNINGS]:
        log.warning("Not scored: %s", printable(str(error)))
    if rest := unread[MAX_WARNINGS:]:
        names = ", ".join(printable(path.name) for path, _ in rest[:MAX_WARNINGS])
        more = ", …" if len(rest) > MAX_WARNINGS else "."
        log.warning("Nor are %s more: %s%s", f"{len(rest):,}", names, more)


def _by_subfolder(
    broken: Iterable[Skipped], places: dict[Path, Path], fruitful: Collection[str]
) -> list[Skipped]:
    """One entry stands for a subfolder of many files that gave no system, and gets a place."""
    groups: dict[Path, list[Skipped]] = {}
    for path, error in broken:
        parts = places[path].parts if path in places else ()
        is_barren = len(parts) > 1 and parts[0] not in fruitful
        groups.setdefault(path.parents[len(parts) - 2] if is_barren else path, []).append(
            (path, error)
        )
    listed: list[Skipped] = []
    for folder, group in sorted(groups.items()):
        if len(group) > MAX_NAMED_IN_SUBFOLDER:
            problem = f"none of its {len(group):,} files can be scored on this release"
            remedy = "Name one to see why"
            group = [(folder, NothingReadError(problem, path=folder, remedy=remedy))]
            places[folder] = Path(folder.name)
        listed += group
    return listed


def _named(
    read: Sequence[tuple[Path | None, Predictions]],
    files: Collection[Path],
    places: Mapping[Path, Path],
    for_page: bool,
) -> dict[str, Predictions]:
    """An unsure file goes by its place, and never changes the name of a sure one."""
    uses = Counter(each.system for path, each in read if path not in places)
    systems: dict[str, Predictions] = {}
    for path, each in read:
        name = each.system
        is_stem = path and name == unpacked_path(path).stem
        if path and path in places:
            place = places[path]
            name = (place.parent / name).as_posix() if is_stem else f"{place.as_posix()}:{name}"
            name = name.removesuffix("/predictions")
            name = unused_name(place.as_posix() if name in systems and is_stem else name, systems)
        elif path and uses[name] > 1:
            name = (_short_place(path, files) if for_page else path.as_posix()) + (
                "" if is_stem else f":{name}"
            )
        if for_page:
            name = unused_name(printable(name), systems)
        elif name in systems:
            remedy = "Drop one of them, or pass a mapping from names to predictions"
            raise UsageError(f"the system {name!r} is given twice", remedy=remedy)
        systems[name] = replace(each, system=name)
    return systems


def _listed(sources: Sources, release: Release, encoding: str | None) -> Listing:
    if isinstance(sources, Mapping):
        listing = Listing([], set(), [], {})
        for name, source in sources.items():
            if is_frame(source):
                listing.sources.append(read_frame(source, str(name), release))
                continue
            try:
                systems = read_submissions(source, release, encoding, alone=True).systems
            except _EMPTY as error:
                if len(sources) == 1:
                    raise
                log.warning("Not scored: %s", error)
                continue
            if len(systems) > 1:
                raise UsageError(f"{name!r} names several systems", remedy="Give it one file")
            listing.sources.extend(replace(each, system=str(name)) for each in systems.values())
    else:
        is_one = is_frame(sources) or not isinstance(sources, Iterable) or isinstance(sources, str)
        listing = find_files(
            read_frame(each, "predictions", release) if is_frame(each) else each
            for each in ([sources] if is_one else sources)  # type: ignore[union-attr]
        )
    if not listing.sources and not listing.skipped:
        raise UsageError("there is nothing to score", remedy="Name at least one prediction file")
    return listing


def _short_place(path: Path, files: Collection[Path]) -> str:
    shared = sum(file.name == path.name for file in files) > 1
    return f"{path.absolute().parent.name}/{path.name}" if shared else path.name


def unused_name(name: str, taken: Collection[str]) -> str:
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name} ({number})"
    return free
