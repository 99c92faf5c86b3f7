"""Composes a benchmark's builder and baselines with the release writer."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from sentiforge import __version__
from sentiforge.artifacts import layout
from sentiforge.artifacts.writing import check_replaceable, write_release
from sentiforge.builders.items import Draft
from sentiforge.builders.limits import check_size
from sentiforge.builders.options import CorpusOptions
from sentiforge.builders.secrecy import make_opaque, resolve_seed
from sentiforge.catalog import BENCHMARKS, BuildOptions
from sentiforge.declaration import Benchmark
from sentiforge.errors import UsageError
from sentiforge.options import fields_of, flag, given_options, pick, require_range
from sentiforge.records import Row
from sentiforge.release import Progress, Release, no_progress

log = logging.getLogger(__name__)


def share_options(benchmarks: Sequence[str], options: Mapping[str, object]) -> dict[str, Row]:
    """Each benchmark's own part of the options that are set. One that none takes is an error."""
    takes = {name: fields_of(each.options) for name, each in BENCHMARKS.items()}
    names = pick("build-benchmark", benchmarks, BENCHMARKS)
    names = names or [name for name, each in BENCHMARKS.items() if each.by_default]
    given = given_options(options, {key: None for fields in takes.values() for key in fields})
    for key in given:
        takers = [name for name in takes if key in takes[name]]
        if not set(takers) & set(names):
            raise UsageError(
                f"{flag(key)} does not apply to {' or '.join(names)}",
                remedy=f"It belongs to {' and '.join(takers)}",
            )
        if key in ("datasets", "templates") and len(names) > 1:
            raise UsageError(f"{flag(key)} applies to one benchmark", remedy="Name that benchmark")
    if "corpus" not in given:
        for key in fields_of(CorpusOptions):
            if given.get(key):
                raise UsageError(f"{flag(key)} describes a corpus", remedy="Add --corpus FILE")
    elif given.get("demo") or "datasets" in given:
        raise UsageError("--corpus goes with neither --demo nor --datasets")
    return {name: {k: v for k, v in given.items() if k in takes[name]} for name in names}


def build(
    benchmark: str,
    out: str | Path = "artifacts",
    *,
    progress: Progress = no_progress,
    **options: Unpack[BuildOptions],
) -> Release:
    """Build and validate one benchmark at `out/benchmark`. `options` are the command's flags."""
    chosen: Row = {"demo": False} | share_options([benchmark], options)[benchmark]
    seed = resolve_seed(chosen.get("seed", 0))
    declaration, folder = BENCHMARKS[benchmark], Path(out) / benchmark
    edition = chosen.setdefault("edition", 1)
    require_range("--edition", edition, declaration.editions)
    check_replaceable(folder, seed)
    draft = declaration.build(chosen | {"seed": seed}, progress)
    if edition > 1:
        draft = replace(draft, options={"edition": edition, **draft.options})
    if edition < declaration.editions:
        log.info(
            "This is edition %d of %s. For new work, --edition %d is the sounder test.",
            *(edition, benchmark, declaration.editions),
        )
    if isinstance(seed, str):
        draft = make_opaque(draft, seed, declaration.link_columns)
    return release_draft(declaration, seed, draft, folder, progress)


def release_draft(
    declaration: Benchmark, seed: int | str, draft: Draft, folder: Path, progress: Progress
) -> Release:
    """Give a draft its manifest, and write it as a validated release."""
    check_size("Ask for less", items=len(draft.items), entries=len(draft.entries))
    manifest = {
        "format_version": layout.FORMAT_VERSION,
        "benchmark": declaration.name,
        "version": draft.version,
        "sentiforge_version": __version__,
        "seed": seed,
        "options": draft.options,
        "synthetic": draft.synthetic,
        "sources": draft.sources,
        **layout.summarise(draft.items, draft.entries),
        **draft.details,
    }
    release = Release(manifest, draft.items, draft.entries)
    manifest |= declaration.floors(release)
    return write_release(release, folder, progress)
