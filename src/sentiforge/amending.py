"""Writes a release again with corrected labels, under the same prompts and ids."""

import json
from pathlib import Path
from typing import Any

from sentiforge import __version__
from sentiforge.artifacts import layout
from sentiforge.artifacts.reading import MAX_MANIFEST_BYTES, open_release
from sentiforge.artifacts.writing import check_replaceable, write_release
from sentiforge.builders.fixes import Amended
from sentiforge.errors import DataError, UsageError
from sentiforge.records import Row
from sentiforge.release import Progress, Release, no_progress
from sentiforge.tables import frame_table, is_frame, read_table


def amend(
    release: str | Path | Release,
    fixes: Any,
    out: str | Path,
    *,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Release:
    """Write and validate, in the folder `out`, the release with the labels that `fixes` gives.

    `fixes` is a file or a DataFrame of `text`, `label` and, where needed, `target` and `dataset`.
    """
    parent, folder = open_release(release), Path(out)
    if parent.withheld:
        raise UsageError(
            "its answers are withheld, so it has no labels to correct",
            path=parent.path,
            remedy="Amend the private release, and publish that again",
        )
    ancestors = [*parent.ancestors, parent.fingerprint]
    inside = parent.path and folder.resolve().is_relative_to(parent.path.resolve())
    if inside or layout.manifest_in(folder).get("fingerprint") in ancestors:
        problem = "this would overwrite the release that is amended, or one of its ancestors"
        raise UsageError(problem, path=folder, remedy="Give --out a new folder")
    check_replaceable(folder, parent.manifest["seed"])
    if is_frame(fixes):
        table = frame_table(fixes, "fixes")
    else:
        table = read_table(fixes, expect=("text", "label"), encoding=encoding)
    amended = parent.declaration.amend(parent, table)
    manifest = {
        **parent.manifest,
        **amended.details,
        **layout.summarise(amended.items, amended.entries),
        "ancestors": ancestors,
        "amendments": [*parent.manifest.get("amendments", ()), _record(parent, amended)],
    }
    child = Release(manifest, amended.items, amended.entries)
    manifest |= parent.declaration.floors(child)
    if len(json.dumps(manifest, indent=2, ensure_ascii=False).encode()) >= MAX_MANIFEST_BYTES:
        problem = "recording these fixes would take the manifest past 16 MiB"
        raise DataError(problem, path=table.path, remedy="Build a new release instead")
    return write_release(child, folder, progress)


def _record(parent: Release, amended: Amended) -> Row:
    """Its `fixes` are a table that `amend` reads, so that the step can be repeated."""
    pairs = zip(parent.items, amended.items, strict=True)
    return {
        "parent": parent.fingerprint,
        "sentiforge_version": __version__,
        "gold_changed": sum(old["answer"] != new["answer"] for old, new in pairs),
        "fixes": [
            {**subject._asdict(), "label": list(fix.labels), "was": list(fix.was)}
            for subject, fix in amended.fixes.items()
        ],
    }
