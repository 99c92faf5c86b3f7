"""The public half of a release whose answers stay private."""

import logging
from collections.abc import Mapping
from typing import Any

from sentiforge.artifacts import layout
from sentiforge.core.errors import UsageError
from sentiforge.core.release import Release
from sentiforge.core.text import samples_per_text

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
    item_columns = (*_EVERY_ITEM, *declaration.columns("public"))
    entry_columns = (*_EVERY_ENTRY, *declaration.entry_columns)
    items = declaration.withhold(release, [_only(item, item_columns) for item in release.items])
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


log = logging.getLogger(__name__)

OVERLAP_THAT_MATTERS = 0.1
"""The share of entries whose text is in another sample too."""


def warn_of_leaks(release: Release) -> None:
    if release.withheld:
        for warning in filter(None, (_public_origin(release), _overlap(release))):
            log.warning("%s", warning)


def _public_origin(release: Release) -> str:
    manifest = release.manifest
    if "corpus" in manifest["options"]:
        return "if your corpus is public anywhere, its labels can be looked up there."
    origin = "public sources" if manifest["sources"] else "Sentiforge's public templates"
    return (
        f"this release is made from {origin}, so its answers can be recovered by joining its "
        "texts to a default build. Withholding stops only accidents and casual copying."
    )


def _overlap(release: Release) -> str | None:
    uses = samples_per_text(release.entries)
    total = uses.total()
    repeated = sum(count for count in uses.values() if count > 1)
    if not repeated or repeated < OVERLAP_THAT_MATTERS * total:
        return None
    return (
        f"samples overlap: {repeated:,} of {total:,} entries ({repeated / total:.0%}) "
        f"have a text that is in another sample too, and one is in {max(uses.values())} samples. "
        "Which texts occur together can give their labels away. Build with --disjoint."
    )
