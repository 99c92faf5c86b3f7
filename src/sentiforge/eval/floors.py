"""The baselines' scores, for a release's manifest and card, and for the line under a table."""

from collections.abc import Iterable, Sequence

from sentiforge.core.release import Release
from sentiforge.eval.baselines import baseline_replies, has_baseline
from sentiforge.eval.judging import Judged
from sentiforge.eval.options import ScoringOptions
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.rubrics import rubric_for
from sentiforge.eval.scoring import scores_of
from sentiforge.records import Floor, Row
from sentiforge.templates import page_of

BY_PRIOR = "reading nothing (baseline:prior)"


def score_baselines(release: Release, names: Iterable[str], by: Sequence[str] = ()) -> Row:
    """`baselines` by name and metric, and `baselines_by_COLUMN` by name, metric and group."""
    judged = Judged(release)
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
        return release_floor(release)
    own = Judged(release, ScoringOptions.read({"where": judged.filters, "limit": judged.limit}))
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
    caveat = why_no_floor(judged.release)
    return f"Floor of {items}: {floor_of(judged)}. {caveat}".rstrip()


def _is_whole(judged: Judged) -> bool:
    """Whether the headline scores cover the items that they would without a selection."""
    items = judged.release.items
    usual = [items[at]["id"] for at in judged.rubric.scope(items, ())]
    return usual == [judged.items[at]["id"] for at in judged.scope()]


def release_floor(release: Release) -> Floor:
    if shortcuts := release.manifest.get("shortcuts"):
        best = max(shortcuts, key=shortcuts.get)
        return Floor({"accuracy": shortcuts[best]}, f"by the best shortcut ({best})")
    # A release from before that baseline has no score of it.
    prior = release.manifest.get("baselines", {}).get("prior")
    prior = prior or score_baselines(release, ["prior"])["baselines"]["prior"]
    names = (metric.name for metric in rubric_for(release).headlines)
    scores = {name: prior[name] for name in names if prior.get(name) is not None}
    return Floor(scores, BY_PRIOR)


def manifest_floors(release: Release) -> Row:
    """The scores of the baselines that the benchmark's card shows."""
    floors = page_of(release.benchmark)["floors"]
    names = [name for name in floors["baselines"] if has_baseline(release, name)]
    return score_baselines(release, names, floors["by"])


def why_no_floor(release: Release) -> str:
    """A sentence for a release on which failing to beat the guess says nothing of a system."""
    if not any(x.get("real_dates") for x in release.manifest.get("datasets", {}).values()):
        return ""
    return (
        "Every feed here tells the same history, which the prior baseline knows from the true "
        "labels. Even a good tool can score below it."
    )
