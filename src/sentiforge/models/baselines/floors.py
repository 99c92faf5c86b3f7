"""The baselines' scores, for a release's manifest and card, and for the line under a table."""

from collections.abc import Iterable

from sentiforge.eval.metrics import rubric_for
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.scoring import score
from sentiforge.models.baselines import baseline_replies
from sentiforge.records import Row
from sentiforge.release import Release


def score_baselines(release: Release, names: Iterable[str], by: str | None = None) -> Row:
    """`baselines` by name and metric, and `baselines_by_COLUMN` by name, metric and group."""
    systems = [Predictions(*each) for each in baseline_replies(release, names).items()]
    scores = score(release, systems, by=by or (), intervals=False)
    whole: Row = {}
    parts: Row = {}
    for row in scores.rows:
        name, metric, value = row["system"], row["metric"], row["value"] and round(row["value"], 4)
        if row["by"] == "all":
            whole.setdefault(name, {})[metric] = value
        elif scores.metrics[metric].headline:
            parts.setdefault(name, {}).setdefault(metric, {})[row["group"]] = value
    return {"baselines": whole, **({f"baselines_by_{by}": parts} if by else {})}


def prior_floor(release: Release) -> str:
    # A release from before that baseline has no score of it.
    prior = release.manifest.get("baselines", {}).get("prior")
    prior = prior or score_baselines(release, ["prior"])["baselines"]["prior"]
    names = (metric.name for metric in rubric_for(release).headlines)
    values = ", ".join(f"{x} {prior[x]:.3f}" for x in names if prior.get(x) is not None)
    return f"{values}, reading nothing (baseline:prior)"
