"""Macro-F1, NRMSE and RNRMSE, as the scorer of Shi et al. 2026 computes them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sentiforge.core.metrics import (
    Floats,
    Metric,
    Rubric,
    Verdict,
    Verdicts,
    mean,
    mean_of_defined,
    ratio,
)
from sentiforge.core.release import Release
from sentiforge.eval.extract import extract
from sentiforge.records import Item

PERCENTAGE_TOLERANCE = 0.5
# Replies are mostly short, and repeat across items and systems.
CACHED_REPLIES = 16_384

_extract = lru_cache(maxsize=CACHED_REPLIES)(extract)


class AggregationRubric(Rubric):
    def __init__(self, release: Release) -> None:
        golds: dict[str, list[float]] = {}
        for item in release.items:
            if item["answer_type"] == "percentage":
                golds.setdefault(self.stratum(item), []).append(float(item["answer"]))
        self._ranges = {key: max(gold) - min(gold) or 100.0 for key, gold in golds.items()}
        self.metrics = (
            replace(
                _headline("macro_f1", "Macro-F1", "yes_no", _count_yes_no),
                meaning="How well yes/no questions are answered, with yes and no weighing the "
                "same. 1 is perfect, and a coin gets about 0.5 at best.",
                subject="yes/no questions",
                in_words="{value:.3f} out of 1 on yes/no questions",
            ),
            replace(
                _headline("nrmse", "NRMSE", "number", _count_number),
                meaning="How far counts are off, as a share of the sample: 0.05 is about 5 in "
                "100 texts. Large misses weigh more.",
                subject="counts",
                in_words="an error on counts of {percent} of the sample",
            ),
            replace(
                _headline("rnrmse", "RNRMSE", "percentage", self._count_percentage),
                meaning="How far percentages are off, as a share of the range of the true ones. "
                "0 is perfect. Large misses weigh more.",
                subject="percentages",
                in_words="an error on percentages of {percent} of their range",
            ),
        )

    def stratum(self, item: Item) -> str:
        return f"{item['dataset']}/{item['size']}"

    def judge(self, item: Item, reply: str, *, strict: bool, cut: bool = False) -> Verdict:
        return _judge(reply, item["answer_type"], item["answer"], item["size"], strict, cut)

    def _count_percentage(self, item: Item, verdicts: Verdicts) -> tuple[float, float]:
        error = _error(item, verdicts[item["id"]], top=100)
        return 1, (error / self._ranges[self.stratum(item)]) ** 2


def _headline(
    name: str, title: str, answer_type: str, count: Callable[[Item, Verdicts], Sequence[float]]
) -> Metric:
    is_error = answer_type != "yes_no"
    return Metric(
        name,
        count,
        _root_mean if is_error else _macro_f1,
        applies=lambda item: item["answer_type"] == answer_type,
        mean_over="dataset",
        kind="error" if is_error else "rate",
        lower_is_better=is_error,
        headline=True,
        long_name=title,
    )


@lru_cache(maxsize=CACHED_REPLIES)
def _judge(
    reply: str, answer_type: str, answer: str, size: int, strict: bool, cut: bool
) -> Verdict:
    parsed = _extract(reply, answer_type, strict=strict, cut=cut)
    if not isinstance(parsed, str):
        return Verdict("unparsed")
    if answer_type == "yes_no":
        return Verdict("answered", parsed, parsed == answer)
    value, gold = float(parsed), float(answer)
    if answer_type == "percentage":
        highest, tolerance = 100.0, PERCENTAGE_TOLERANCE
    else:
        highest, tolerance = max(1.5 * size, 5 * gold), 0.0
    if not 0 <= value <= highest:
        return Verdict("unparsed")
    # Unrounded, 16.1 - 15.6 would be just over the tolerance.
    error = round(value - gold, 10)
    return Verdict("answered", parsed, abs(error) <= tolerance, error)


def _count_number(item: Item, verdicts: Verdicts) -> tuple[float, float]:
    return 1, (_error(item, verdicts[item["id"]], top=item["size"]) / item["size"]) ** 2


def _error(item: Item, verdict: Verdict, top: float) -> float:
    """An invalid reply counts as the end of 0..top that is further from the gold."""
    if verdict.error is not None:
        return verdict.error
    gold = float(item["answer"])
    return (top if gold <= top / 2 else 0) - gold


def _root_mean(totals: Floats) -> Floats:
    return np.sqrt(mean(totals))


def _count_yes_no(item: Item, verdicts: Verdicts) -> tuple[float, ...]:
    """1, right yes, right no, wrong. A mistake counts against both classes' F1."""
    correct, yes = verdicts[item["id"]].correct, item["answer"] == "yes"
    return 1, correct and yes, correct and not yes, not correct


def _macro_f1(totals: Floats) -> Floats:
    """A class that is neither gold nor predicted is left out, as in scikit-learn."""
    right, wrong = totals[..., 1:3], totals[..., 3:]
    return mean_of_defined(ratio(2 * right, 2 * right + wrong), axis=-1)


def _bias(answer_type: str, lean: Callable[[Item, Verdict], float]) -> Metric:
    def count(item: Item, verdicts: Verdicts) -> tuple[float, float]:
        verdict = verdicts[item["id"]]
        return (1, lean(item, verdict)) if verdict.outcome == "answered" else (0, 0)

    return Metric(
        f"{answer_type}_bias", count, mean, lambda x: x["answer_type"] == answer_type, kind="signed"
    )


BIASES = {
    "count": _bias("number", lambda item, x: 100 * (x.error or 0) / item["size"]),
    "percentage": _bias("percentage", lambda item, x: x.error or 0),
    "yes": _bias("yes_no", lambda item, x: 100 * ((x.parsed == "yes") - (item["answer"] == "yes"))),
}
"""Which way the answered items are off, in hundredths. They are not scores."""
