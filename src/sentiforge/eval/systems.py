"""Finds the prediction files that a command is given, reads them, and names each system."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from sentiforge.artifacts.layout import manifest_in
from sentiforge.core.errors import DataError, SentiforgeError, UsageError
from sentiforge.core.release import Release
from sentiforge.core.text import printable
from sentiforge.eval.options import FileOptions
from sentiforge.eval.predictions import (
    NoPredictionsError,
    Predictions,
    TwoRepliesError,
    read_frame,
    read_predictions,
    systems_in_file,
)
from sentiforge.tables import is_frame, unpacked_path
from sentiforge.tables.errors import EmptyError

if TYPE_CHECKING:
    from pandas import DataFrame


SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".tab", ".xlsx", ".parquet", ".eval")
UNSURE_SUFFIXES = (".txt", ".gz")
MAX_DEPTH = 3
MAX_BELOW = 500
"""The most files and folders to look at in all the subfolders of one folder."""

MAX_WARNINGS = 20
MAX_NAMED_IN_SUBFOLDER = 2
NAME_A_FILE = f"Name a file, or a folder with files that end in {', '.join(SUFFIXES)}"
_EMPTY = (EmptyError, NoPredictionsError)

Source: TypeAlias = "str | Path | Predictions | DataFrame"
Sources: TypeAlias = "Source | Iterable[Source] | Mapping[str, Source]"
"""Files, folders of them, and DataFrames. A mapping's keys name its systems."""
Skipped = tuple[Path, SentiforgeError]

log = logging.getLogger(__name__)


class LeftOutError(DataError):
    """Why something in a folder is not read. The words quote nothing, so a page may show them."""

    def __init__(self, path: Path, why: str, remedy: str = "Name it to read it") -> None:
        super().__init__(why, path=path, remedy=remedy)
        self.kind = why  # type: ignore[misc]


class Folder(NamedTuple):
    sure: list[Path]
    """The tables directly in it, which are taken for predictions."""
    unsure: list[Path]
    """`.txt` and `.gz` files, and the tables in subfolders, which may be anything."""
    skipped: list[Skipped]


def is_batch_folder(path: Path) -> bool:
    """Whether this is a folder of one system's result files."""
    # Unlike Path's, os.path's checks give False for a link into a folder that may not be entered.
    return path.suffix.lower() == ".batch" and os.path.isdir(path)  # noqa: PTH112


def _is_subfolder(path: Path) -> bool:
    return os.path.isdir(path) and not is_batch_folder(path)  # noqa: PTH112


def in_folder(folder: Path) -> Folder:
    found, room = Folder([], [], []), MAX_BELOW
    for path in sorted(_contents(folder), key=_is_subfolder):
        met = list(islice(_walk(path, 1), room + 1))
        if not _is_subfolder(path):
            pass
        elif is_batch_folder(folder):
            met = [LeftOutError(path, "is a folder inside a batch", "Move its files up")]
        elif len(met) > room:
            met = [LeftOutError(path, f"would take the subfolders past {MAX_BELOW} files")]
        else:
            room -= len(met)
        for each in met:
            if isinstance(each, LeftOutError):
                found.skipped.append((Path(each.path or path), each))
            elif not _is_subfolder(each):
                is_sure = each == path and each.suffix.lower() not in UNSURE_SUFFIXES
                (found.sure if is_sure else found.unsure).append(each)
    return found


def _walk(path: Path, depth: int) -> Iterator[Path | LeftOutError]:
    """The path and all that lies below it, with an error in place of what cannot be read."""
    if is_batch_folder(path):
        yield path
    elif os.path.isfile(path):  # noqa: PTH113
        is_table = path.suffix.lower() in SUFFIXES + UNSURE_SUFFIXES
        yield path if is_table else LeftOutError(path, "does not end in .jsonl, .csv or the like")
    elif not _is_subfolder(path):
        yield LeftOutError(path, "is a broken link, or not a plain file", "")
    elif path.is_symlink():
        yield LeftOutError(path, "is a link to a folder")  # It may loop, or lead anywhere.
    elif depth > MAX_DEPTH:
        yield LeftOutError(path, f"is more than {MAX_DEPTH} folders down")
    elif manifest_in(path):
        yield LeftOutError(path, "is a release", "")
    else:
        try:
            inside = _contents(path)
        except LeftOutError as error:
            yield error
            return
        yield path
        for each in inside:
            yield from _walk(each, depth + 1)


def _contents(folder: Path) -> list[Path]:
    try:
        names = {path.name for path in folder.iterdir()}
    except OSError as error:
        raise LeftOutError(folder, f"cannot be listed: {error.strerror}", "") from error
    return [folder / name for name in sorted(names) if not _is_side_file(name, names)]


def _is_side_file(name: str, beside: set[str]) -> bool:
    """What Sentiforge, Excel, Python or the system leaves among predictions."""
    return (
        name.startswith((".", "~$"))
        or name.lower().endswith((".entries", ".entries.gz", ".html", ".htm"))
        or name in ("README.md", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
        or (name == "system.json" and "predictions.jsonl" in beside)
    )


class Listing(NamedTuple):
    sources: list[Path | Predictions]
    unsure: set[Path]
    """The sources that may be something else, such as a note. They come last."""
    skipped: list[Skipped]
    places: dict[Path, Path]
    """The path from the folder that was named to each thing that is unsure or skipped."""


def entries_file(out: str | Path) -> Path:
    """Where a run that classifies, then counts keeps its entries' labels."""
    return Path(f"{out}.entries")


def find_files(sources: Iterable[object]) -> Listing:
    """A folder stands for the prediction files in and below it. A file named twice counts once."""
    found: dict[object, Path | Predictions] = {}
    unsure: dict[Path, Path] = {}
    skipped: dict[Path, Skipped] = {}
    places: dict[Path, Path] = {}
    opened = set()
    for source in sources:
        if isinstance(source, Predictions):
            found[len(found)] = source
        elif not isinstance(source, str | PathLike):
            raise UsageError(
                f"predictions cannot be a {type(source).__name__}",
                remedy="Give a file, a folder, or a DataFrame with the columns id and prediction",
            )
        elif (named := Path(source)).is_dir() and not is_batch_folder(named):
            folder = in_folder(named)
            if not (folder.sure or folder.unsure or folder.skipped):
                raise UsageError("holds no prediction file", path=named, remedy=NAME_A_FILE)
            opened.add(_key(named))
            for path in folder.sure:
                found.setdefault(_key(path), path)
            for path in folder.unsure:
                unsure.setdefault(_key(path), path)
            skipped |= {_key(each[0]): each for each in folder.skipped}
            for path in (*folder.unsure, *(path for path, _ in folder.skipped)):
                places.setdefault(path, path.relative_to(named))
        else:
            found.setdefault(_key(named), named)
    # A shell's `runs/*` lists these too.
    beside = {entries_file(path) for path in found.values() if isinstance(path, Path)}
    sure = [each for each in found.values() if isinstance(each, Predictions) or each not in beside]
    others = [path for key, path in unsure.items() if key not in found]
    unread = [each for key, each in skipped.items() if key not in found and key not in opened]
    return Listing([*sure, *others], set(others), unread, places)


def _key(path: Path) -> Path:
    return path.parent.resolve() / path.name


def read_parts(
    folder: Path, release: Release, options: FileOptions
) -> tuple[Predictions, list[Skipped]]:
    """The files have no order, so a reply in any of them replaces a failure in another."""
    sure, unsure, skipped = in_folder(folder)
    parts: dict[Path, Predictions] = {}
    for path in sure + unsure:
        try:
            part = read_predictions(
                path,
                release,
                options.encoding,
                id_field=options.id_field,
                reply_field=options.reply_field,
            )
            _refuse_other_replies(part, parts)
            parts[path] = part
        except _EMPTY:
            continue  # A batch without errors can leave an empty error file.
        except SentiforgeError as error:
            if path in sure:
                raise
            skipped.append((path, error))
    if not parts:
        raise NoPredictionsError("has no predictions", path=folder, remedy="Add the result files")
    replies = dict(pair for part in parts.values() for pair in part.replies.items())
    outcomes = [pair for part in parts.values() for pair in part.outcomes.items()]
    # Sorted, `too_long` comes after `failed` and replaces it.
    unanswered = {key: outcome for key, outcome in sorted(outcomes) if key not in replies}
    cut = frozenset(key for part in parts.values() for key in part.cut)
    numbers = dict(pair for part in parts.values() for pair in part.tool_outputs.items())
    return Predictions(folder.stem, replies, unanswered, cut, numbers), skipped


def _refuse_other_replies(part: Predictions, earlier: Mapping[Path, Predictions]) -> None:
    for path, other in earlier.items():
        shared = part.replies.keys() & other.replies.keys()
        if differing := [key for key in shared if part.replies[key] != other.replies[key]]:
            raise TwoRepliesError(
                f"{min(differing)} has a different reply in {path.name}",
                path=part.path,
                remedy="Keep one of the two, and give each system a folder of its own",
            )


class Submissions(NamedTuple):
    systems: dict[str, Predictions]
    files: list[Path]
    broken: list[Skipped]
    """What was not scored. Each error's `path` is a name that gives no local folder away."""


def load_systems(
    sources: Sources,
    release: Release,
    options: FileOptions,
    *,
    for_page: bool = False,
    alone: bool = False,
) -> Submissions:
    """`for_page` keeps local paths out of names, and sets aside a file that cannot be read.

    An empty file among several is always set aside, as is a folder's unsure file that cannot be
    read. With `alone`, a folder is one system's, so its sure file needs no other.
    """
    in_order, unsure, broken, places = _listed(sources, release, options)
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
                raise LeftOutError(source, "is in the folder of another system", "")
            in_file, skipped = _read(source, release, options)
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
    path: Path, release: Release, options: FileOptions
) -> tuple[list[Predictions], list[Skipped]]:
    if is_batch_folder(path):
        joined, skipped = read_parts(path, release, options)
        return [joined], skipped
    stem = unpacked_path(path).stem
    systems = systems_in_file(path, release, options)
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
            why = "holds nothing that can be scored on this release"
            group = [(folder, LeftOutError(folder, why, "Name one of its files to see why"))]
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


def _listed(sources: Sources, release: Release, options: FileOptions) -> Listing:
    if isinstance(sources, Mapping):
        listing = Listing([], set(), [], {})
        for name, source in sources.items():
            if is_frame(source):
                listing.sources.append(read_frame(source, str(name), release, options))
                continue
            try:
                systems = load_systems(source, release, options, alone=True).systems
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
            read_frame(each, "predictions", release, options) if is_frame(each) else each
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
