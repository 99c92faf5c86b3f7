"""The baselines' scores, for a release's manifest and card, and for the line under a table."""

from collections.abc import Iterable, Sequence

from sentiforge.eval.judging import Judged
from sentiforge.eval.metrics import rubric_for
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.scoring import scores_of
from sentiforge.models.baselines import baseline_replies
from sentiforge.records import Floor, Row
from sentiforge.release import Release


def score_baselines(release: Release, names: Iterable[str], by: Sequence[str] = ()) -> Row:
    """`baselines` by name and metric, and `baselines_by_COLUMN` by name, metric and group."""
    judged = Judged(release, where=None, limit=None, strict=False, neutral_band=None)
    for name, replies in baseline_replies(release, names).items():
        judged.add_baseline(Predictions(name, replies))
    scores = scores_of(judged, by, intervals=False)
    found: Row = {}
    for row in scores.rows:
        name, metric, value = row["system"], row["metric"], row["value"] and round(row["value"], 4)
        if row["by"] == "all":
            found.setdefault("baselines", {}).setdefault(name, {})[metric] = value
        elif scores.metrics[metric].headline:
            own = found.setdefault(f"baselines_by_{row['by']}", {}).setdefault(name, {})
            own.setdefault(metric, {})[row["group"]] = value
    return found


def prior_floor(release: Release) -> Floor:
    # A release from before that baseline has no score of it.
    prior = release.manifest.get("baselines", {}).get("prior")
    prior = prior or score_baselines(release, ["prior"])["baselines"]["prior"]
    names = (metric.name for metric in rubric_for(release).headlines)
    scores = {name: prior[name] for name in names if prior.get(name) is not None}
    return Floor(scores, "reading nothing (baseline:prior)")
