"""Opens several releases at once."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from sentiforge.artifacts.layout import MANIFEST, manifest_in
from sentiforge.artifacts.reading import open_release
from sentiforge.core.errors import UsageError
from sentiforge.core.release import Release

Releases: TypeAlias = "str | Path | Release | Iterable[str | Path | Release]"
"""Releases, and folders that hold them."""

MAX_RELEASES = 50


def open_releases(releases: Releases) -> list[Release]:
    """A copy of an earlier one is left out."""
    given = [releases] if isinstance(releases, str | PathLike | Release) else list(releases)
    found = [each for one in given for each in _inside(one)]
    if not 0 < len(found) <= MAX_RELEASES:
        remedy = f"Name from 1 to {MAX_RELEASES}"
        raise UsageError(f"there are {len(found):,} releases", remedy=remedy)
    opened: dict[str, Release] = {}
    for each in found:
        release = open_release(each, entries=False)
        opened.setdefault(release.fingerprint, release)
    return list(opened.values())


def _inside(release: str | Path | Release) -> list[str | Path | Release]:
    if isinstance(release, Release) or (Path(release) / MANIFEST).exists():
        return [release]
    folders = (
        x.parent for depth in ("*", "*/*") for x in Path(release).glob(f"{depth}/{MANIFEST}")
    )
    # A hidden folder holds a build that is not finished.
    shown = (x for x in folders if not any(p.startswith(".") for p in x.relative_to(release).parts))
    return [*sorted(filter(manifest_in, shown))] or [release]


def labelled(releases: list[Release]) -> dict[str, Release]:
    """By benchmark. Two of one benchmark add the first thing that tells them apart."""
    labels = {}
    for release in releases:
        rivals = [x for x in releases if x.benchmark == release.benchmark]
        label = release.benchmark
        if rivals[1:]:
            marks = [_marks(x) for x in rivals]
            at = next(n for n, x in enumerate(zip(*marks, strict=True)) if len(set(x)) == len(x))
            mark = _marks(release)[at]
            label = mark if label in mark else f"{label} ({mark})"
        labels[label] = release
    return labels


def _marks(release: Release) -> tuple[str, ...]:
    folder = release.path.name if release.path else ""
    return f"edition {release.edition}", folder, release.fingerprint[:8], release.fingerprint
