"""Which prediction files a command reads, and whether its output would replace one."""

import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from sentiforge.artifacts.layout import manifest_in
from sentiforge.errors import DataError, UsageError
from sentiforge.eval.parts import holds_parts
from sentiforge.eval.predictions import Predictions

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".tab", ".xlsx", ".parquet", ".eval")


def entries_file(out: str | Path) -> Path:
    """Where a run that classifies, then counts keeps its entries' labels."""
    return Path(f"{out}.entries")


def find_files(sources: Iterable[object]) -> list[Path | Predictions]:
    """A folder stands for the prediction files directly in it. A file named twice counts once."""
    found: dict[object, Path | Predictions] = {}
    for source in sources:
        if isinstance(source, Predictions):
            found[len(found)] = source
        elif isinstance(source, str | PathLike):
            lists = Path(source).is_dir() and not holds_parts(Path(source))
            for path in in_folder(Path(source)) if lists else [Path(source)]:
                found.setdefault(path.parent.resolve() / path.name, path)
        else:
            raise UsageError(
                f"predictions cannot be a {type(source).__name__}",
                remedy="Give a file, a folder, or a DataFrame with the columns id and prediction",
            )
    # A shell's `runs/*` lists these too.
    beside = {entries_file(path) for path in found.values() if isinstance(path, Path)}
    return [each for each in found.values() if isinstance(each, Predictions) or each not in beside]


def in_folder(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise DataError(f"cannot be listed: {error.strerror}", path=folder) from error
    found = [
        path
        for path in paths
        if not path.name.startswith(".")
        and (holds_parts(path) or (path.suffix.lower() in SUFFIXES and path.is_file()))
    ]
    if not found:
        remedy = f"Name a file, or a folder with files that end in {', '.join(SUFFIXES)}"
        raise UsageError("holds no prediction file", path=folder, remedy=remedy)
    return found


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
