"""Who is best in one group of items, and who ties, by the test that `compare` uses."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from sentiforge.eval.comparing import (
    NEGLIGIBLE,
    as_ranked,
    differences,
    is_open,
    leaders_of,
    withdraw_uneven,
)
from sentiforge.eval.intervals import Tally
from sentiforge.eval.judging import Judged
from sentiforge.eval.metrics.base import COMMON_METRICS, COVERAGE, Metric
from sentiforge.eval.scoring import Group, score_rows
from sentiforge.records import ScoreRow, value_of


class StandingRow(ScoreRow):
    standing: Literal["best", "tie"] | None
    """A `tie` is not shown to be worse than the best. None also where there is no contest."""
    coverage: float
    """The share of the group's items that have a reply."""
    answered: bool
    """False if the score rests on no usable reply, and so says nothing of the system."""


class Contest(NamedTuple):
    """One metric on one group, with a row for each system."""

    metric: Metric
    rows: list[StandingRow]
    untested: bool = False
    """Whether some tie stands only because there are too few clusters for a test."""
    undecided: Sequence[str] = ()
    """The systems whose gap to the best may come from missing rows."""
    cancels: bool = False
    """Whether a signed error is near 0 here whatever a system does, so that none is marked."""


def contests(judged: Judged, groups: Sequence[Group], wanted: Collection[str]) -> Iterator[Contest]:
    """For each group, the metrics of these names that it has.

    A group's headline metrics are one family of tests, as under `compare --where`. Any other
    metric is a family of its own, so that no mark depends on which metrics are wanted.
    """
    tallies = [
        judged.tally(metric, judged.systems)
        for metric in (*judged.rubric.metrics, *COMMON_METRICS)
        if metric.headline or metric.name in wanted
    ]
    families = [[x for x in tallies if x.metric.headline]]
    families += ([x] for x in tallies if not x.metric.headline)
    for group in groups:
        for family in filter(None, families):
            places = group.covered_by(family[0].metric, judged)
            if reported := [x for x in family if x.is_reported_for(places)]:
                found = _family(judged, group._replace(places=places), reported)
                yield from (each for each in found if each.metric.name in wanted)


def _family(judged: Judged, group: Group, tallies: Sequence[Tally]) -> Iterator[Contest]:
    names, places = list(judged.systems), group.places
    estimates = [tally.estimate(places) for tally in tallies]
    losses = [as_ranked(x.metric, each) for x, each in zip(tallies, estimates, strict=True)]
    gaps = []
    cancels = any(_cancels(judged, x.metric, places) for x in tallies)
    if len(names) > 1 and not cancels and all(is_ranked(x.metric) for x in tallies):
        gaps = differences(names, losses)
        withdraw_uneven(gaps, judged, names, tallies, places)
    coverage = judged.tally(COVERAGE, names).estimate(places, resampled=False).value.tolist()
    for tally, estimate, (metric, loss) in zip(tallies, estimates, losses, strict=True):
        answered = _answered(judged, metric, places)
        own = [gap for gap in gaps if gap["metric"] == metric.name]
        values = np.where(answered, loss.value, np.nan)
        leaders = leaders_of(names, metric, replace(loss, value=values), own) if own else []
        scores = score_rows(names, tally.metric, estimate, judged.signature, group.by, group.name)
        rows: list[StandingRow] = [
            {**row, "standing": None, "coverage": share, "answered": has_any}
            for row, share, has_any in zip(scores, coverage, answered, strict=True)
        ]
        for at in map(names.index, leaders):
            equal = abs(values[at] - values[names.index(leaders[0])]) < NEGLIGIBLE
            rows[at]["standing"] = "best" if equal else "tie"
        to_best = {
            gap["other"] if gap["system"] == best else gap["system"]: gap
            for best in leaders[:1]
            for gap in own
            if best in (gap["system"], gap["other"])
        }
        yield Contest(
            tally.metric,
            rows,
            untested=any(to_best[name]["p"] is None for name in leaders[1:]),
            undecided=[x for x in to_best if is_open(to_best[x]) and answered[names.index(x)]],
            cancels=cancels and len(names) > 1,
        )


def is_ranked(metric: Metric) -> bool:
    return not metric.checks_file and metric.kind != "count"


def _cancels(judged: Judged, metric: Metric, places: Sequence[int]) -> bool:
    if not metric.cancels_over:
        return False
    items = (judged.items[at] for at in places)
    return len({value_of(x, metric.cancels_over) for x in items if metric.applies(x)}) > 1


def _answered(judged: Judged, metric: Metric, places: Sequence[int]) -> list[bool]:
    ids = [judged.items[at]["id"] for at in places if metric.applies(judged.items[at])]
    return [
        metric.checks_file or any(verdicts[key].outcome == "answered" for key in ids)
        for verdicts in judged.verdicts.values()
    ]
