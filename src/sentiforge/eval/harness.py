"""What an exported lm-eval or Inspect task calls: its items, and our scores of its replies."""

import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from sentiforge.artifacts.exports import read_export
from sentiforge.core.release import Release, Where
from sentiforge.eval.judging import Evaluation, rubric_for
from sentiforge.eval.options import ScoringOptions
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.scoring import scores_of

MAX_TOKENS = 4096
"""Far more than any answer needs, since a model may reason first."""

Replies = Iterable[tuple[str, str | None]]
"""Pairs of id and raw reply. None is an empty reply."""


class Harness:
    """The items of a release that `where` selects, as a task for another tool."""

    def __init__(self, release: Release, where: Where) -> None:
        self.release, self.where = release, where
        self.items = {item["id"]: item for item in release.select(where)}
        self._rubric = rubric_for(release)
        self._latest: tuple[dict[str, str], dict[str, float]] | None = None

    def prompt(self, item_id: str) -> str:
        item = self.items[item_id]
        return str(item["context"] + item["query"])

    def is_correct(self, item_id: str, reply: str) -> bool:
        return bool(self._rubric.judge(self.items[item_id], reply, strict=False).correct)

    def scores(self, replies: Replies) -> dict[str, float]:
        """The `all` rows of `score` for just these items. What is undefined is NaN."""
        by_id = {item_id: reply or "" for item_id, reply in replies}
        # lm-eval asks once for each metric.
        if self._latest is None or self._latest[0] != by_id:
            # The export's own filter stays, because naming a column can widen what `all` covers.
            where = {**self.where, "id": list(by_id)}
            evaluation = Evaluation(self.release, ScoringOptions.read({"where": where}))
            evaluation.add(Predictions("model", by_id))
            values = {
                row["metric"]: math.nan if row["value"] is None else float(row["value"])
                for row in scores_of(evaluation, (), intervals=False).rows
            }
            self._latest = by_id, values
        return self._latest[1]

    def higher_is_better(self) -> dict[str, bool]:
        """The metrics that a full run reports, each with its direction."""
        lower = {metric.name for metric in self._rubric.metrics if metric.lower_is_better}
        return {name: name not in lower for name in self.scores((key, "") for key in self.items)}


@cache
def open_export(folder: Path) -> Harness:
    return Harness(*read_export(folder))
