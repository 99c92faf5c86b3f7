"""What a study gives: its rows, its text for a terminal, and its files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sentiforge.core.release import Release
from sentiforge.eval.judging import Evaluation
from sentiforge.eval.options import ScoringOptions
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.scoring import scores_of
from sentiforge.records import Row


class StudyRun(NamedTuple):
    """One system on one release. Without predictions or a failure, it reads "n/a"."""

    release: str
    system: str
    group: str = ""
    prompt: str | None = None
    predictions: Predictions | None = None
    failure: str | None = None
    options: ScoringOptions | None = None
    """How to read its replies, such as a `label_map`. Its `where` and `limit` are not used."""


@dataclass(frozen=True)
class Presentation:
    rows: list[Row] = field(repr=False)
    """Those of `results.json`."""
    text: str = field(repr=False)
    files: dict[str, bytes] = field(repr=False)
    """By their paths in the study's folder."""


def present(
    title: str,
    releases: Mapping[str, Release],
    runs: Sequence[StudyRun],
    limit: int | None = None,
) -> Presentation:
    """`limit` is the study's own. A run with fewer items than it selects covers only a part."""
    rows: list[Row] = []
    for run in runs:
        if run.predictions:
            evaluation = Evaluation(releases[run.release], run.options, [run.predictions])
            evaluation.add(run.predictions)
            own = {"system": run.system, "release": run.release, "system_group": run.group}
            rows += ({**x, **own, "prompt": run.prompt} for x in scores_of(evaluation, ()).rows)
    return Presentation(rows, title, {"results.json": json.dumps(rows, indent=2).encode()})
