"""Join predictions to a release, judge each item, and score each group of items."""

import json
import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sentiforge.artifacts.reading import open_release
from sentiforge.errors import DataError, UsageError
from sentiforge.eval.files import Source, find_sources, refuse_to_overwrite
from sentiforge.eval.intervals import Estimate, Tally, interval
from sentiforge.eval.metrics import rubric_for
from sentiforge.eval.metrics.base import COMMON_METRICS, Metric, Rubric, Verdict, Verdicts
from sentiforge.eval.predictions import Predictions, read_systems
from sentiforge.release import Release, Row, Where

log = logging.getLogger(__name__)

SCORER_VERSION = 1
"""Raise this with any change to extraction, metrics or intervals that can change a number."""


@dataclass(frozen=True)
class Scores:
    rows: list[Row] = field(repr=False)
    """`system`, `by`, `group`, `metric`, `value`, `low`, `high`, `n` and `signature`."""
    signature: str
    verdicts: dict[str, Verdicts] = field(repr=False)
    """By system, then by id, for the items that were scored."""
    inputs: tuple[Path, ...] = field(default=(), repr=False)
    """The release folder and prediction files, which no output may replace."""
    withheld: bool = False

    def details(self) -> Iterator[Row]:
        """`system`, `id`, `outcome`, `parsed`, `correct` and `error` for each system and item."""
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
        path = Path(path)
        try:
            refuse_to_overwrite(path, self.inputs, "the details")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(json.dumps(row) + "\n" for row in self.details())
        except OSError as error:
            raise DataError(
                f"cannot write the details: {error.strerror}", path=path, remedy="Name another file"
            ) from error


def score(
    release: str | Path | Release,
    files: Source | Iterable[Source],
    *,
    by: str | Iterable[str] = (),
    where: Where | None = None,
    strict: bool = False,
    neutral_band: float | None = None,
    intervals: bool = True,
    limit: int | None = None,
) -> Scores:
    """Score each file over all the items that `where` selects, whether it answers them or not.

    Each of `by` adds a breakdown by a column, or by several joined with commas.
    In negation, a number no further from 0 than `neutral_band` is neutral.
    """
    release = open_release(release, entries=False)
    sources = find_sources(files)
    rubric = rubric_for(release, neutral_band)
    items = release.select(where, limit)
    breakdowns = _breakdowns(release, rubric, [by] if isinstance(by, str) else by)
    systems, selected = judge_systems(release, rubric, sources, items, strict)
    strata = [rubric.stratum(item) for item in items]
    tallies = [
        Tally(metric, items, strata, list(systems.values()))
        for metric in (*rubric.metrics, *COMMON_METRICS)
    ]
    signature = signature_of(release, rubric, where, limit, strict)
    rows: dict[str, list[Row]] = {name: [] for name in systems}
    for columns in breakdowns:
        real = [rubric.aliases.get(column, column) for column in columns]
        scope = rubric.scope(items, {*real, *(where or ())})
        for group, places in _groups(items, scope, real):
            labels = {"by": ",".join(columns) or "all", "group": group}
            for tally in tallies:
                if not tally.is_reported_for(places):
                    continue
                estimate = tally.estimate(places, resampled=intervals)
                for name, numbers in zip(systems, measures(tally.metric, estimate), strict=True):
                    rows[name].append({"system": name, **labels, **numbers, "signature": signature})
    inputs = tuple(each for each in (release.path, *sources) if isinstance(each, Path))
    listed = [row for each in rows.values() for row in each]
    return Scores(listed, signature, selected, inputs, release.withheld)


def judge_systems(
    release: Release, rubric: Rubric, sources: Sequence[Source], items: Sequence[Row], strict: bool
) -> tuple[dict[str, Verdicts], dict[str, Verdicts]]:
    """Each system's verdicts on the whole release, and on `items` alone."""
    systems = {
        name: _judge(release, rubric, predictions, strict)
        for name, predictions in _read_systems(release, sources).items()
    }
    selected: dict[str, Verdicts] = {
        name: {item["id"]: verdicts[item["id"]] for item in items}
        for name, verdicts in systems.items()
    }
    for name, verdicts in selected.items():
        _warn_of_gaps(name, verdicts)
    return systems, selected


def _read_systems(release: Release, sources: Sequence[Source]) -> dict[str, Predictions]:
    """A file's stem names its system. Files that share a stem go by their paths."""
    read = [
        (source, predictions)
        for source in sources
        for predictions in (
            [source] if isinstance(source, Predictions) else read_systems(Path(source), release)
        )
    ]
    uses = Counter(predictions.system for _, predictions in read)
    systems: dict[str, Predictions] = {}
    for source, predictions in read:
        name = predictions.system
        if uses[name] > 1 and not isinstance(source, Predictions):
            name = Path(source).as_posix() + ("" if name == Path(source).stem else f":{name}")
        if name in systems:
            raise UsageError(
                f"the system {name!r} is given twice", remedy="Drop one of them, or rename it"
            )
        systems[name] = predictions
    return systems


def _judge(release: Release, rubric: Rubric, predictions: Predictions, strict: bool) -> Verdicts:
    verdicts = {}
    for item in release.items:
        item_id = item["id"]
        if item_id in predictions.outcomes:
            verdicts[item_id] = Verdict(predictions.outcomes[item_id])
        elif item_id in predictions.replies:
            verdicts[item_id] = rubric.judge(item, predictions.replies[item_id], strict=strict)
        else:
            verdicts[item_id] = Verdict("missing")
    # Reading a file checks this, but predictions made in memory come straight here.
    if unknown := (predictions.replies.keys() | predictions.outcomes.keys()) - verdicts.keys():
        raise DataError(
            f"{predictions.system!r} has ids that this release lacks, such as {min(unknown)!r}",
            remedy="Score it against the build that it was made for",
        )
    return verdicts


def _warn_of_gaps(system: str, verdicts: Verdicts) -> None:
    outcomes = Counter(verdict.outcome for verdict in verdicts.values())
    gaps = [
        f"{outcomes[gap]:,} {gap}" for gap in ("missing", "too_long", "failed") if outcomes[gap]
    ]
    if gaps:
        log.warning(
            "%r has incomplete coverage: replies to %s of %s items (%s). "
            "The rest score as invalid.",
            system,
            f"{outcomes['answered'] + outcomes['unparsed']:,}",
            f"{len(verdicts):,}",
            ", ".join(gaps),
        )


def _breakdowns(release: Release, rubric: Rubric, by: Iterable[str]) -> list[tuple[str, ...]]:
    """The columns of each breakdown, once each, after the empty one that stands for `all`."""
    breakdowns = [tuple(dict.fromkeys(part.strip() for part in text.split(","))) for text in by]
    for columns in breakdowns:
        for column in columns:
            release.require_column(rubric.aliases.get(column, column))
            if column == "context":
                raise UsageError("a context is too long to name a group", remedy="Use cluster")
    return list(dict.fromkeys([(), *breakdowns]))


def _groups(
    items: Sequence[Row], scope: Iterable[int], columns: Sequence[str]
) -> Iterator[tuple[str, list[int]]]:
    """Each group's name and its items' places. Numbers sort as numbers."""
    groups: dict[tuple[tuple[float, str], ...], list[int]] = {}
    for place in scope:
        values = (items[place][column] for column in columns)
        key = tuple((v if isinstance(v, int | float) else math.inf, str(v)) for v in values)
        groups.setdefault(key, []).append(place)
    for key in sorted(groups):
        yield ",".join(text for _, text in key) if columns else "all", groups[key]


def measures(metric: Metric, estimate: Estimate) -> Iterator[Row]:
    """One metric on one group, for each system in turn."""
    for n, *numbers in zip(estimate.n, estimate.value, *interval(metric, estimate), strict=True):
        value, low, high = map(defined, numbers)
        if metric.kind == "count" and value is not None:
            value = round(value)
        yield {"metric": metric.name, "value": value, "low": low, "high": high, "n": int(n)}


def defined(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def signature_of(
    release: Release, rubric: Rubric, where: Where | None, limit: int | None, strict: bool
) -> str:
    filters = []
    for column, values in sorted((where or {}).items()):
        wanted = [values] if isinstance(values, str) else sorted({str(each) for each in values})
        filters.append(f"{column}={','.join(wanted)}")
    parts = {
        "benchmark": release.benchmark,
        "fingerprint": release.fingerprint[:16],
        "scorer": SCORER_VERSION,
        "mode": "strict" if strict else "default",
        **rubric.settings,
        "where": ";".join(filters) or "all",
        **({"limit": limit} if limit else {}),
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items())
