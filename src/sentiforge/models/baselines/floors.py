"""The baselines' scores, for a release's manifest and card, and for the line under a table."""

from collections.abc import Iterable, Sequence

from sentiforge.eval.judging import Judged
from sentiforge.eval.metrics import rubric_for
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.scoring import scores_of
from sentiforge.models.baselines import baseline_replies
from sentiforge.records import Floor, Row
from sentiforge.release import Release

BY_PRIOR = "reading nothing (baseline:prior)"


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


def floor_of(judged: Judged) -> Floor:
    """Over the items that are scored, since a part of a release can be far easier to guess."""
    release = judged.release
    if _is_whole(judged):
        return release.declaration.floor(release)
    own = Judged(release, where=judged.filters, limit=judged.limit, strict=False, neutral_band=None)
    own.add_baseline(Predictions(BY_PRIOR, baseline_replies(release, ["prior"])["prior"]))
    # The answer that is best overall can be wrong throughout a part, where another is always right.
    choices, *others = {tuple(item["choices"] or ()) for item in own.items}
    for choice in () if others else choices:
        replies = {item["id"]: choice for item in own.items}
        own.add_baseline(Predictions(f"always answering {choice}", replies))
    rows = scores_of(own, (), intervals=False).rows
    floors = []
    for metric in own.rubric.headlines:
        scores = {x["system"]: x["value"] for x in rows if x["metric"] == metric.name}
        if known := {how: value for how, value in scores.items() if value is not None}:
            how = (min if metric.lower_is_better else max)(known, key=known.__getitem__)
            floors.append((metric.name, known[how], how))
    hows = " or ".join(dict.fromkeys(how for *_, how in floors))
    return Floor({name: value for name, value, _ in floors}, hows or "none")


def floor_sentence(judged: Judged) -> str:
    items = "this release" if _is_whole(judged) else "the selected items"
    caveat = judged.release.declaration.why_no_floor(judged.release)
    return f"Floor of {items}: {floor_of(judged)}. {caveat}".rstrip()


def _is_whole(judged: Judged) -> bool:
    """Whether the headline scores cover the items that they would without a selection."""
    items = judged.release.items
    usual = [items[at]["id"] for at in judged.rubric.scope(items, ())]
    return usual == [judged.items[at]["id"] for at in judged.scope()]


def prior_floor(release: Release) -> Floor:
    # A release from before that baseline has no score of it.
    prior = release.manifest.get("baselines", {}).get("prior")
    prior = prior or score_baselines(release, ["prior"])["baselines"]["prior"]
    names = (metric.name for metric in rubric_for(release).headlines)
    scores = {name: prior[name] for name in names if prior.get(name) is not None}
    return Floor(scores, BY_PRIOR)
