"""Replies that are numbers on another scale: scores for polarities, and fractions for shares."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sentiforge.core.errors import DataError, UsageError
from sentiforge.eval.extract import extract, extract_score
from sentiforge.eval.label_map import LabelMap
from sentiforge.eval.options import ThresholdOptions
from sentiforge.eval.predictions import Predictions
from sentiforge.records import Item

log = logging.getLogger(__name__)

SIGNED = [0.0, 0.0]
"""The threshold of a signed score."""
_LEXICONS = ("lexicon", "r")
_LANGUAGE_MODELS = ("hf", "openai")


def polarity(score: float | Decimal, threshold: Sequence[float]) -> str:
    """Neutral from LOW to HIGH. With one threshold, it and all below are negative."""
    if float(score) > threshold[-1]:
        return "positive"
    return "negative" if len(threshold) == 1 or float(score) < threshold[0] else "neutral"


def is_polar(item: Mapping[str, Any]) -> bool:
    choices = item["choices"] if item.get("answer_type") == "label" else ()
    return {"negative", "positive"} <= {label.casefold() for label in choices}


def failure_code(scores: Iterable[float | Decimal]) -> float | None:
    """The one whole number below 0 among varied scores, as where a tool writes -1 on failing."""
    values = set(map(float, scores))
    below = [x for x in values if x < 0]
    is_odd = len(below) == 1 and below[0].is_integer() and sum(x > 0 for x in values) >= 4
    return below[0] if is_odd else None


def read_scores(
    system: Predictions,
    items: Iterable[Item],
    threshold: Sequence[float],
    label_map: LabelMap,
    *,
    strict: bool = False,
) -> Predictions:
    """With a polarity for each score: by `threshold`, or else the run's own, or else the sign."""
    settings = system.settings or {}
    kind = str(settings.get("model")).partition(":")[0]
    asked = [item["id"] for item in items if item["id"] in system.replies and is_polar(item)]
    texts = {key: system.tool_outputs.get(key, system.replies[key]) for key in asked}
    found = {x: extract_score(texts[x], strict=strict, cut=x in system.cut) for x in asked}
    scores = {key: score for key, score in found.items() if score is not None}
    own = ThresholdOptions.read({"threshold": settings.get("threshold")}).bounds
    only_counts = settings.get("per_entry") and kind in (*_LEXICONS, "python", "cmd")
    only_labels = kind in _LEXICONS and len(scores) < len(asked)
    if (only_counts or only_labels) and threshold and threshold != (own or SIGNED):
        raise UsageError(
            f"{system.system!r} does not hold the scores that this threshold would apply to",
            remedy="Give the threshold to `run`, which counts again from the scores that it kept"
            if only_counts
            else "Run the tool again, with another --out",
        )
    unnamed = {key: x for key, x in scores.items() if label_map.get(str(x)) is None}
    threshold = threshold or own
    is_guess = not threshold and kind not in (*_LEXICONS, *_LANGUAGE_MODELS)
    if is_guess and (code := failure_code(unnamed.values())):
        raise DataError(
            f"{system.system!r} gives no number below 0 but {code:g}, which may mark a failure, "
            "so it gets no score until you say which are positive",
            remedy="Leave failures blank and give --threshold X or --threshold LOW,HIGH, or give "
            "--neutral-band 0 if the numbers are signed. A run keeps its replies",
        )
    if not threshold and (kind in _LEXICONS or any(x < 0 for x in scores.values())):
        threshold = SIGNED
    # Without a negative number, nothing shows where negative ends and positive starts.
    if unnamed and not threshold and kind not in _LANGUAGE_MODELS and 2 * len(scores) > len(asked):
        low, high = float(min(unnamed.values())), float(max(unnamed.values()))
        raise DataError(
            f"{system.system!r} gives numbers from {low:g} to {high:g} and none below 0, "
            "so it gets no score until you say which are positive",
            remedy="Repeat the command with --threshold X or --threshold LOW,HIGH, or with "
            "--neutral-band 0 if the numbers are signed. A run keeps its replies",
        )
    # A stray number among labels is no answer.
    read = {key: polarity(x, threshold) if threshold else texts[key] for key, x in unnamed.items()}
    return replace(system, replies=system.replies | read)


def read_fractions(system: Predictions, items: Iterable[Item], *, strict: bool) -> Predictions:
    """With its shares as percentages, if they all lie from 0 to 1 and the true ones do not."""
    shares, too_small = {}, False
    for item in items:
        if item.get("answer_type") == "percentage" and (key := item["id"]) in system.replies:
            reply = system.replies[key]
            cut, question = key in system.cut, item.get("question") or ""
            share = extract(reply, "percentage", strict=strict, cut=cut, question=question)
            if isinstance(share, str):
                if abs(float(share)) > 1 or "%" in reply or "percent" in reply.lower():
                    return system
                shares[key] = f"{Decimal(share) * 100:f}%"
                too_small |= 0 < float(share) < 1 < float(item.get("answer") or 0)
    if not too_small:
        return system
    log.info("%r gives every share as a fraction, so 0.35 is read as 35%%.", system.system)
    return replace(system, replies=system.replies | shares)
