"""Opens a release, and checks its rows."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from sentiforge.artifacts import layout
from sentiforge.artifacts.hub import locate
from sentiforge.artifacts.parquet import read_rows
from sentiforge.core.errors import DataError
from sentiforge.core.release import Release
from sentiforge.records import EntryRow, Row
from sentiforge.schemas import schema_faults

MAX_MANIFEST_BYTES = 16 * 2**20
MAX_FAULTS_SHOWN = 10
_REMEDY = "Build or download the release again"
MANIFEST_REMEDY = (
    "Move its folder away, then build or download the release again. "
    "If this file shows a secret seed, keep it and pass that as --seed"
)


def open_release(release: str | Path | Release, *, entries: bool = True) -> Release:
    """Read a release folder or Hub id, and check its schemas, ids, counts and fingerprint.

    Without `entries`, those are read and checked when they are first used.
    """
    if isinstance(release, Release):
        return release
    opened = read_release(release, entries=entries)
    refuse_faults(opened, integrity_faults(opened))
    if entries or not opened.declaration.has_entries:
        return opened
    return Release(opened.manifest, opened.items, partial(_late_entries, opened), opened.path)


def _late_entries(release: Release) -> list[EntryRow]:
    whole = replace(release, entries=_read_config(release, "entries"))
    refuse_faults(whole, integrity_faults(whole))
    return whole.entries


def read_release(release: str | Path, *, entries: bool = True) -> Release:
    """Read a release whose rows satisfy their schemas. `open_release` checks the rest."""
    folder = locate(release)
    empty = Release(read_manifest(folder), [], path=folder)
    if empty.declaration.has_entries:
        for _, fault in schema_faults("sampled-manifest", [empty.manifest]):
            raise DataError(fault, path=folder / layout.MANIFEST, remedy=_REMEDY)
    configs = layout.row_schemas(empty) if entries else ["items"]
    rows = {config: _read_config(empty, config) for config in configs}
    return Release(empty.manifest, rows["items"], rows.get("entries", []), folder)


def _read_config(release: Release, config: str) -> list[Any]:
    rows = read_rows(Path(release.path or "") / layout.data_file(config))
    refuse_faults(release, row_faults(config, rows, layout.row_schemas(release)[config]))
    return rows


def read_manifest(folder: Path) -> Row:
    path = folder / layout.MANIFEST
    if not path.is_file():
        inside = sorted(str(found.parent) for found in folder.glob(f"*/{layout.MANIFEST}"))
        raise DataError(
            f"is not a release: it has no {layout.MANIFEST}" if folder.exists() else "not found",
            path=folder,
            remedy=f"Name one of: {', '.join(inside)}"
            if inside
            else "Name a folder that build-benchmark wrote, such as artifacts/BENCHMARK",
        )
    if path.stat().st_size > MAX_MANIFEST_BYTES:
        raise DataError("is larger than 16 MiB", path=path, remedy=MANIFEST_REMEDY)
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise DataError(
            "is not valid JSON", path=path, line=line, remedy=MANIFEST_REMEDY
        ) from error
    if not isinstance(manifest, dict):
        raise DataError("is not a JSON object", path=path, remedy=MANIFEST_REMEDY)
    if isinstance(found := manifest.get("format_version"), int) and found > layout.FORMAT_VERSION:
        raise DataError(
            f"has format_version {found}, newer than the {layout.FORMAT_VERSION} "
            "that this Sentiforge reads",
            path=path,
            remedy="Upgrade Sentiforge",
        )
    for _, fault in schema_faults("manifest", [manifest]):
        raise DataError(fault, path=path, remedy=MANIFEST_REMEDY)
    return manifest


def row_faults(config: str, rows: Sequence[Any], schemas: Sequence[str]) -> Iterator[str]:
    if not rows:
        yield f"{layout.data_file(config)} has no rows"
    for schema in schemas:
        for place, fault in schema_faults(schema, rows):
            item_id = rows[place].get("id")
            where = f"item {item_id}" if item_id else f"{layout.data_file(config)}, row {place}"
            yield f"{where}: {fault}"


def integrity_faults(release: Release) -> Iterator[str]:
    seen = set()
    for item in release.items:
        if item["id"] in seen:
            yield f"item {item['id']}: its id is not unique"
        seen.add(item["id"])
    found = layout.summarise(release.items, release.entries)
    for name, count in found["counts"].items():
        if (stated := release.manifest["counts"].get(name)) != count:
            yield f"the manifest counts {stated} {name}, but there are {count}"
    if layout.fingerprint(release.manifest["digests"] | found["digests"]) != release.fingerprint:
        yield "the rows do not match the manifest's fingerprint"


def refuse_faults(release: Release, faults: Iterator[str]) -> None:
    if shown := list(islice(faults, MAX_FAULTS_SHOWN)):
        heading = "its first faults" if len(shown) == MAX_FAULTS_SHOWN else "its faults"
        listed = "".join(f"\n  {fault}" for fault in shown)
        raise DataError(f"is not a valid release; {heading}:{listed}\n{_REMEDY}", path=release.path)
