"""Scores baselines while a release is built, for its manifest and card."""

from collections.abc import Iterable

from sentiforge.eval.predictions import Predictions
from sentiforge.eval.scoring import score
from sentiforge.records import Row
from sentiforge.release import Release


def score_baselines(release: Release, names: Iterable[str]) -> dict[str, Row]:
    guessers = release.declaration.baselines()
    systems = [Predictions(name, guessers[name].guess(release)) for name in names]
    scores: dict[str, Row] = {}
    for row in score(release, systems, intervals=False).rows:
        value = row["value"] and round(row["value"], 4)
        scores.setdefault(row["system"], {})[row["metric"]] = value
    return scores
