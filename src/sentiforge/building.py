"""Composes a builder with the release writer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sentiforge import __version__
from sentiforge.artifacts import layout
from sentiforge.artifacts.writing import check_replaceable, write_release
from sentiforge.builders.aggregation.builder import build_aggregation
from sentiforge.builders.items import Draft
from sentiforge.builders.negation.builder import build_negation
from sentiforge.builders.options import CORPUS_OPTIONS, BuildOptions, flag, pick
from sentiforge.builders.secrecy import make_opaque, resolve_seed
from sentiforge.builders.sentieval.builder import build_sentieval
from sentiforge.errors import UsageError
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.scoring import score
from sentiforge.models.baselines import trivial as baselines
from sentiforge.release import Progress, Release, Row, no_progress


class Builder(NamedTuple):
    build: Callable[[BuildOptions, Progress], Draft]
    options: tuple[str, ...]


_COMMON_OPTIONS = ("seed", "sources", "demo")
BUILDERS = {
    "aggregation": Builder(
        build_aggregation,
        ("datasets", "sizes", "samples", "prompt_style", "mix", "questions", *CORPUS_OPTIONS),
    ),
    "sentieval": Builder(
        build_sentieval, ("datasets", "shots", "instructions", "rows", *CORPUS_OPTIONS)
    ),
    "negation": Builder(build_negation, ("per_template", "vocabulary")),
}


def share_options(benchmarks: Sequence[str], options: Row) -> dict[str, Row]:
    """Each benchmark's own part of the options that are set. One that none takes is an error."""
    names = pick("build-benchmark", benchmarks, BUILDERS) or list(BUILDERS)
    given = {key: value for key, value in options.items() if value not in (None, [], ())}
    for key in given:
        takers = [name for name, builder in BUILDERS.items() if key in builder.options]
        if key not in _COMMON_OPTIONS and not set(takers) & set(names):
            owner = f"It belongs to {' and '.join(takers)}" if takers else "Check its spelling"
            raise UsageError(f"{flag(key)} does not apply to {' or '.join(names)}", remedy=owner)
    if "datasets" in given and len(names) > 1:
        raise UsageError("--datasets applies to one benchmark", remedy="Name that benchmark")
    return {
        name: {k: v for k, v in given.items() if k in _COMMON_OPTIONS + BUILDERS[name].options}
        for name in names
    }


def build(
    benchmark: str,
    out: str | Path = "artifacts",
    *,
    progress: Progress = no_progress,
    **options: Any,
) -> Release:
    """Build and validate one benchmark at `out/benchmark`. `options` are `BuildOptions` fields."""
    chosen = BuildOptions(**share_options([benchmark], options)[benchmark])
    chosen = replace(chosen, seed=resolve_seed(chosen.seed))
    folder = Path(out) / benchmark
    check_replaceable(folder, chosen.seed)
    draft = BUILDERS[benchmark].build(chosen, progress)
    if isinstance(chosen.seed, str):
        draft = make_opaque(draft, chosen.seed)
    return release_draft(benchmark, chosen.seed, draft, folder, progress)


def release_draft(
    benchmark: str, seed: int | str, draft: Draft, folder: Path, progress: Progress
) -> Release:
    """Give a draft its manifest, and write it as a validated release."""
    manifest = {
        "format_version": layout.FORMAT_VERSION,
        "benchmark": benchmark,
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
    if benchmark == "aggregation":
        manifest["baselines"] = _score_guessers(release)
    return write_release(release, folder, progress)


def _score_guessers(release: Release) -> dict[str, Row]:
    guessers = (baselines.blind, baselines.majority, baselines.paper)
    systems = [Predictions(guesser.__name__, guesser(release), {}) for guesser in guessers]
    scores: dict[str, Row] = {}
    for row in score(release, systems, intervals=False).rows:
        value = row["value"] and round(row["value"], 4)
        scores.setdefault(row["system"], {})[row["metric"]] = value
    return scores
