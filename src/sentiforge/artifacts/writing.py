"""Writes a release beside its place, validates it, and only then moves it in."""

import json
import shutil
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sentiforge.artifacts import layout
from sentiforge.artifacts.card import write_card
from sentiforge.artifacts.parquet import column_types, write_rows
from sentiforge.artifacts.reading import validate
from sentiforge.core.errors import DataError
from sentiforge.core.release import Progress, Release, no_progress
from sentiforge.core.writing import RELEASE, Output, files_in
from sentiforge.schemas import schema_text


def check_replaceable(folder: Path, seed: object) -> None:
    """Refuse before the work what `write_release` would refuse after it."""
    _output(folder, seed).check_folder()


def _output(folder: Path, seed: object) -> Output:
    def keep_secret_seed() -> None:
        if isinstance(held := layout.manifest_in(folder).get("seed"), str) and held != seed:
            problem = "holds a secret seed, which could not be recovered, so it is not replaced"
            raise DataError(problem, path=folder, remedy="Move it away, or choose another --out")

    return Output(folder, RELEASE, guard=keep_secret_seed)


def copy_release(source: Path, folder: Path) -> None:
    """Copy a release's own files, and nothing that lies beside them."""
    for name in filter(layout.is_release_file, files_in(source)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, folder / name)


def write_release(release: Release, folder: Path, progress: Progress = no_progress) -> Release:
    with _output(folder, release.manifest["seed"]).folder() as new:
        _write_files(release, new)
        validate(new, progress=progress)
    return replace(release, path=folder)


def _write_files(release: Release, folder: Path) -> None:
    configs = layout.row_schemas(release)
    for config, own in zip(configs, ("item", "entry"), strict=False):
        types = column_types("item", f"{release.benchmark}-{own}")
        path = folder / layout.data_file(config)
        write_rows(getattr(release, config), path, types, release.declaration.has_entries)
    texts = {
        layout.MANIFEST: json.dumps(release.manifest, indent=2, ensure_ascii=False) + "\n",
        layout.CARD: write_card(release),
    }
    for schema in chain(*configs.values(), ["manifest", "prediction"]):
        texts[layout.schema_file(schema)] = schema_text(schema)
    (folder / "schemas").mkdir()
    for name, text in texts.items():
        # The name of a user's file need not be UTF-8.
        (folder / name).write_bytes(text.encode(errors="replace"))
