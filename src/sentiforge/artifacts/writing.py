"""Writes a release beside its place, validates it, and only then moves it in."""

import json
import shutil
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sentiforge.artifacts import layout
from sentiforge.artifacts.card import write_card
from sentiforge.artifacts.parquet import column_types, write_rows
from sentiforge.artifacts.reading import MANIFEST_REMEDY
from sentiforge.artifacts.validation import validate
from sentiforge.core.errors import DataError
from sentiforge.core.release import Progress, Release, no_progress
from sentiforge.core.writing import claimed, staged
from sentiforge.schemas import schema_text

FILE_MANAGER_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def check_replaceable(folder: Path, seed: object) -> None:
    """Refuse before the work what `write_release` would refuse after it."""
    if folder.resolve().parent.is_dir():
        with claimed(folder):
            _check_contents(folder, seed)


def _check_contents(folder: Path, seed: object) -> None:
    """Refuse a folder that holds anything but a release, since replacing it would lose that."""
    if not folder.exists():
        return
    remedy = "Move it away, or choose another --out"
    if not folder.is_dir():
        raise DataError("is a file, so it is not replaced", path=folder, remedy=remedy)
    held = sorted(
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if not path.is_dir() and path.name not in FILE_MANAGER_LITTER
    )
    manifest = layout.manifest_in(folder)
    only_ours = layout.data_file("items") in held and all(map(layout.is_release_file, held))
    if only_ours and layout.MANIFEST in held and not manifest:
        problem = "is damaged and may hold a secret seed, so its release is not replaced"
        raise DataError(problem, path=folder / layout.MANIFEST, remedy=MANIFEST_REMEDY)
    if held and not manifest:
        raise DataError("is not a release, so it is not replaced", path=folder, remedy=remedy)
    if isinstance(manifest.get("seed"), str) and manifest["seed"] != seed:
        problem = "holds a secret seed, which could not be recovered, so it is not replaced"
        raise DataError(problem, path=folder, remedy=remedy)
    for name in held:
        if not layout.is_release_file(name):
            problem = "is no part of the release around it, and replacing that would delete it"
            raise DataError(problem, path=folder / name, remedy=remedy)


def copy_release(source: Path, folder: Path) -> None:
    """Copy a release's own files, and nothing that lies beside them."""
    for name in layout.release_files(source):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, folder / name)


def write_release(release: Release, folder: Path, progress: Progress = no_progress) -> Release:
    with staged(folder, lambda: _check_contents(folder, release.manifest["seed"])) as new:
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
