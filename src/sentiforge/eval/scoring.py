"""Each metric on each group of items, as tidy rows."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sentiforge.core.errors import UsageError
from sentiforge.core.metrics import COMMON_METRICS, Metric, Verdicts
from sentiforge.core.release import as_frame
from sentiforge.core.writing import Output
from sentiforge.eval.intervals import Estimate, interval
from sentiforge.eval.judging import Evaluation
from sentiforge.eval.spend import Spend
from sentiforge.records import DetailRow, Item, Row, ScoreRow, value_of

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Scores:
    rows: list[ScoreRow] = field(repr=False)
    signature: str
    verdicts: dict[str, Verdicts] = field(repr=False)
    """By system, then by id, for the items that were scored."""
    inputs: tuple[Path, ...] = field(default=(), repr=False)
    """The release folder and prediction files, which no output may replace."""
    withheld: bool = False
    metrics: dict[str, Metric] = field(default_factory=dict, repr=False)
    remarks: Sequence[str] = field(default=(), repr=False)
    """What the rows say, in words, where the benchmark has any."""
    spend: dict[str, Spend] = field(default_factory=dict, repr=False)
    settings: dict[str, Row | None] = field(default_factory=dict, repr=False)
    """These two are by system, as its `Predictions` give them."""
    evaluation: Evaluation | None = field(default=None, repr=False, compare=False)
    """What `pivot` tests for ties."""

    def to_pandas(self) -> "DataFrame":
        return as_frame(self.rows)

    def details(self) -> Iterator[DetailRow]:
        """What became of each item, for each system."""
        for system, verdicts in self.verdicts.items():
            for item_id, verdict in verdicts.items():
                yield {
                    "system": system,
                    "id": item_id,
                    "outcome": verdict.outcome,
                    "parsed": verdict.parsed,
                    "correct": None if self.withheld else verdict.correct,
                    "error": verdict.error,
                }

    def write_details(self, path: str | Path) -> None:
        with Output(Path(path), "file of details", self.inputs).file() as file:
            file.writelines(json.dumps(row) + "\n" for row in self.details())


class Group(NamedTuple):
    by: str
    name: str
    places: Sequence[int]
    """Of its items in `Evaluation.items`."""

    def covered_by(self, metric: Metric, evaluation: Evaluation) -> Sequence[int]:
        return (
            range(len(evaluation.items))
            if metric.beyond_scope and self.by == "all"
            else self.places
        )


def scores_of(evaluation: Evaluation, by: Iterable[str], intervals: bool = True) -> Scores:
    rubric, systems = evaluation.rubric, list(evaluation.systems)
    groups = breakdown_groups(evaluation, by)
    tallies = [evaluation.tally(metric, systems) for metric in (*rubric.metrics, *COMMON_METRICS)]
    rows: list[ScoreRow] = []
    for group in groups:
        absent = evaluation.baselines_lacking(group.places)
        for tally in tallies:
            if tally.is_reported_for(covered := group.covered_by(tally.metric, evaluation)):
                estimate = tally.estimate(covered, resampled=intervals)
                found = score_rows(
                    systems, tally.metric, estimate, evaluation.signature, *group[:2]
                )
                rows += (row for row in found if row["system"] not in absent)
    rows.sort(key=lambda row: systems.index(row["system"]))
    return Scores(
        rows,
        evaluation.signature,
        evaluation.verdicts,
        withheld=evaluation.release.withheld,
        metrics={tally.metric.name: tally.metric for tally in tallies},
        remarks=list(rubric.remarks(rows)),
        spend={name: each.spend for name, each in evaluation.systems.items()},
        settings={name: each.settings for name, each in evaluation.systems.items()},
        evaluation=evaluation,
    )


def breakdown_groups(evaluation: Evaluation, by: Iterable[str]) -> list[Group]:
    """The group `all`, then those of each breakdown."""
    breakdowns = (tuple(dict.fromkeys(map(str.strip, text.split(",")))) for text in by)
    groups = []
    for columns in dict.fromkeys([(), *breakdowns]):
        for column in columns:
            evaluation.release.require_column(column)
        if "context" in columns:
            raise UsageError("a context is too long to name a group", remedy="Use cluster")
        for name, places in groups_of(evaluation.items, evaluation.scope(columns), columns):
            groups.append(Group(",".join(columns) or "all", name, places))
    return groups


def groups_of(
    items: Sequence[Item], scope: Iterable[int], columns: Sequence[str]
) -> Iterator[tuple[str, list[int]]]:
    """Each group's name and its items' places. Numbers sort as numbers."""
    groups: dict[tuple[tuple[float, str], ...], list[int]] = {}
    for place in scope:
        values = (value_of(items[place], column) for column in columns)
        key = tuple((v if isinstance(v, int | float) else math.inf, str(v)) for v in values)
        groups.setdefault(key, []).append(place)
    for key in sorted(groups):
        yield ",".join(text for _, text in key) if columns else "all", groups[key]


def score_rows(
    systems: Sequence[str],
    metric: Metric,
    estimate: Estimate,
    signature: str,
    by: str = "all",
    group: str = "all",
) -> Iterator[ScoreRow]:
    """One metric on one group, for each system in turn."""
    columns = (estimate.n, estimate.value, *interval(metric, estimate))
    for system, n, *numbers in zip(systems, *columns, strict=True):
        value, low, high = map(defined, numbers)
        yield {
            "system": system,
            "by": by,
            "group": group,
            "metric": metric.name,
            "value": round(value) if metric.kind == "count" and value is not None else value,
            "low": low,
            "high": high,
            "n": int(n),
            "signature": signature,
        }


def defined(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None
