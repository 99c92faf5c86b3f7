"""Everything measured for a page, arranged for look-up."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sentiforge.eval.comparing import compare
from sentiforge.eval.metrics import rubric_for
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.scoring import Scores, score
from sentiforge.release import Release, Row, Where
from sentiforge.reports.parts import LOWER_IS_BETTER, Layout
from sentiforge.reports.submissions import unused_name


@dataclass(frozen=True)
class Results:
    release: Release
    items: list[Row]
    """Those that the headline scores cover."""
    scores: Scores
    submissions: dict[str, Predictions]
    """Best first."""
    baselines: list[str]
    ranking: list[str]
    """Submissions and baselines, best first."""
    leaders: Mapping[str, Sequence[str]]
    defined: dict[tuple[str, str, str, str], Row]

    def row(self, system: str, metric: str, by: str = "all", group: str = "all") -> Row | None:
        return self.defined.get((system, metric, by, group))

    def measured(self, by: str = "all") -> list[tuple[str, str]]:
        """Each group and metric of a breakdown that has a value for some system."""
        pairs = (
            (row["group"], row["metric"])
            for row in self.scores.rows
            if row["by"] == by and row["value"] is not None
        )
        return list(dict.fromkeys(pairs))


def collect_results(
    release: Release,
    systems: list[Predictions],
    layout: Layout,
    *,
    where: Where | None,
    limit: int | None,
    strict: bool,
    neutral_band: float | None,
) -> Results:
    submitted = {system.system: system for system in systems}
    baselines = [
        Predictions(unused_name(f"{guess.__name__} baseline", submitted), guess(release))
        for guess in layout.baselines
    ]
    options: Row = {"where": where, "limit": limit, "strict": strict, "neutral_band": neutral_band}
    scores = score(release, [*systems, *baselines], by=layout.breakdowns, **options)
    defined = {
        (row["system"], row["metric"], row["by"], row["group"]): row
        for row in scores.rows
        if row["value"] is not None
    }

    def standing(system: str) -> tuple[list[float], str]:
        rows = [defined.get((system, metric, "all", "all")) for metric in layout.headline]
        return [_badness(row) for row in rows], system

    ranking = sorted(scores.verdicts, key=standing)
    items = release.select(where, limit)
    leaders: Mapping[str, Sequence[str]] = {}
    if not release.withheld:
        items = [items[place] for place in rubric_for(release).scope(items, set(where or ()))]
        # Without the baselines, so that the ties are those that `compare` prints for these files.
        if len(systems) > 1:
            with _no_second_warning():
                leaders = compare(release, systems, **options).leaders
    return Results(
        release,
        items,
        scores,
        {name: submitted[name] for name in ranking if name in submitted},
        [baseline.system for baseline in baselines],
        ranking,
        leaders,
        defined,
    )


@contextmanager
def _no_second_warning() -> Iterator[None]:
    """`score` has already warned of each file's gaps."""
    scoring_log, nothing = logging.getLogger(score.__module__), logging.Filter(__name__)
    scoring_log.addFilter(nothing)
    try:
        yield
    finally:
        scoring_log.removeFilter(nothing)


def _badness(row: Row | None) -> float:
    if row is None:
        return math.inf
    return float(row["value"] if row["metric"] in LOWER_IS_BETTER else -row["value"])
