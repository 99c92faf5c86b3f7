"""The public half of a release whose answers stay private."""

from collections.abc import Mapping
from typing import Any

from sentiforge.artifacts import layout
from sentiforge.errors import UsageError
from sentiforge.release import Release

# Lists of what may be seen, so that a column or field added later stays private until named here.
_EVERY_ITEM = ("id", "context", "query", "answer_type", "choices", "cluster")
_EVERY_ENTRY = ("sample_id", "entry", "text")
_MANIFEST_FIELDS = (
    *("format_version", "benchmark", "version", "sentiforge_version"),
    *("options", "synthetic", "sources", "ancestors"),
)
_DATASET_FIELDS = ("family", "task", "credit", "description", "label_set", "meanings")


def withhold(release: Release) -> Release:
    """The prompts without anything that gives the gold away, under the same ids."""
    if release.withheld:
        return release
    private = release.manifest
    if not isinstance(private["seed"], str):
        raise UsageError(
            f"anyone can rebuild the answers from the seed {private['seed']}",
            path=release.path,
            remedy="Build with --seed random to withhold answers",
        )
    declaration = release.declaration
    item_columns = (*_EVERY_ITEM, *declaration.public_columns)
    entry_columns = (*_EVERY_ENTRY, *declaration.entry_columns)
    items = declaration.hide(release, [_only(item, item_columns) for item in release.items])
    entries = [_only(entry, entry_columns) for entry in release.entries]
    manifest = {
        **_only(private, _MANIFEST_FIELDS),
        "seed": None,
        "withheld": True,
        **layout.summarise(items, entries),
        "datasets": {
            name: _only(about, _DATASET_FIELDS)
            for name, about in private.get("datasets", {}).items()
        },
        "private_fingerprint": release.fingerprint,
    }
    return Release(manifest, items, entries)


def _only(row: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    return {name: row[name] for name in names if name in row}
