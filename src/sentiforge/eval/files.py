"""Which prediction files a command reads, and whether its output would replace one."""

from collections.abc import Iterable
from pathlib import Path

from sentiforge.errors import DataError, UsageError
from sentiforge.eval.predictions import Predictions

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".tab", ".xlsx", ".parquet")

Source = str | Path | Predictions


def entries_file(out: str | Path) -> Path:
    """Where a run that classifies, then counts keeps its entries' labels."""
    return Path(f"{out}.entries")


def find_sources(files: Source | Iterable[Source]) -> list[Path | Predictions]:
    """A folder stands for the prediction files directly in it."""
    found: list[Path | Predictions] = []
    for source in [files] if isinstance(files, Source) else files:
        if isinstance(source, Predictions):
            found.append(source)
        else:
            found += _in_folder(Path(source)) if Path(source).is_dir() else [Path(source)]
    if not found:
        raise UsageError("there is nothing to score", remedy="Name at least one prediction file")
    # A shell's `runs/*` lists these too.
    beside = {entries_file(path) for path in found if isinstance(path, Path)}
    return [each for each in found if isinstance(each, Predictions) or each not in beside]


def _in_folder(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise DataError(f"cannot be listed: {error.strerror}", path=folder) from error
    found = [
        path
        for path in paths
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file()
    ]
    if not found:
        remedy = f"Name a file, or a folder with files that end in {', '.join(SUFFIXES)}"
        raise UsageError("holds no prediction file", path=folder, remedy=remedy)
    return found


def refuse_to_overwrite(out: Path, inputs: Iterable[Path | None], what: str) -> None:
    """Refuse an `out` that exists and is an input or lies in one, under any spelling or link."""
    real = out.resolve()
    places = (real, *real.parents) if real.exists() else ()
    for source in inputs:
        if source and source.exists() and any(place.samefile(source) for place in places):
            raise UsageError(
                f"{what} would overwrite an input", path=out, remedy="Name another file"
            )
