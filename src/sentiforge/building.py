"""Composes a builder with the release writer."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sentiforge import __version__
from sentiforge.artifacts import layout
from sentiforge.artifacts.writing import check_replaceable, write_release
from sentiforge.builders.aggregation.builder import build_aggregation
from sentiforge.builders.items import Draft
from sentiforge.builders.options import BuildOptions, pick
from sentiforge.release import Progress, Release, no_progress

BUILDERS: dict[str, Callable[[BuildOptions, Progress], Draft]] = {
    "aggregation": build_aggregation,
}


def build(
    benchmark: str,
    out: str | Path = "artifacts",
    *,
    progress: Progress = no_progress,
    **options: Any,
) -> Release:
    """Build and validate one benchmark at `out/benchmark`. `options` are `BuildOptions` fields."""
    pick("build-benchmark", [benchmark], BUILDERS)
    chosen = BuildOptions(**options)
    folder = Path(out) / benchmark
    check_replaceable(folder)
    draft = BUILDERS[benchmark](chosen, progress)
    manifest = {
        "format_version": layout.FORMAT_VERSION,
        "benchmark": benchmark,
        "version": draft.version,
        "sentiforge_version": __version__,
        "seed": chosen.seed,
        "options": draft.options,
        "synthetic": draft.synthetic,
        "sources": draft.sources,
        "counts": layout.count_rows(draft.items, draft.entries),
        **draft.details,
        "fingerprint": layout.fingerprint(draft.items, draft.entries),
    }
    return write_release(Release(manifest, draft.items, draft.entries), folder, progress)
