"""Which prediction files a command reads, and whether its output would replace one."""

import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from sentiforge.artifacts.layout import manifest_in
from sentiforge.errors import UsageError
from sentiforge.eval.folders import SUFFIXES, Skipped, holds_parts, in_folder
from sentiforge.eval.predictions import Predictions

NAME_A_FILE = f"Name a file, or a folder with files that end in {', '.join(SUFFIXES)}"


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
        elif (named := Path(source)).is_dir() and not holds_parts(named):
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


def refuse_to_overwrite(out: Path, inputs: Iterable[Path | None], what: str) -> None:
    """Refuse an `out` that is an input or lies in a release, under any spelling or link."""
    real = Path(os.path.realpath(out))
    # A release in the Hub's cache is made of links, so where the link itself lies counts too.
    link = Path(os.path.realpath(out.parent)) / out.name
    folders = {folder for folder in (*real.parents, *link.parents) if folder.exists()}
    sources = [source for source in inputs if source and source.exists()]
    inside = any(folder.samefile(source) for folder in folders for source in sources)
    if real.exists() and (inside or any(map(real.samefile, sources))):
        raise UsageError(f"{what} would overwrite an input", path=out, remedy="Name another file")
    if inside or any(map(manifest_in, folders)):
        raise UsageError(
            f"{what} would lie inside a release", path=out, remedy="Name a file outside it"
        )
