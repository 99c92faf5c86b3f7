"""Says how the answers of a withheld release could still be found."""

import logging

from sentiforge.entry_lines import samples_per_text
from sentiforge.release import Release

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
