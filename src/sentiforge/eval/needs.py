"""Reads what a user requires of a system, such as `accuracy=0.8`."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from difflib import get_close_matches
from typing import NamedTuple

from sentiforge.errors import UsageError
from sentiforge.eval.judging import Judged
from sentiforge.eval.metrics.base import COMMON_METRICS, Metric
from sentiforge.eval.scoring import groups_of
from sentiforge.options import values_of

Required = Mapping[str, float | str] | Sequence[str] | str | None
"""`{"accuracy": 0.8}`, or `"accuracy=0.8"` as on the command line."""

_NEED = re.compile(r"([^<>=]+)(=|>=|<=)([^<>=]*)")
_NUMBER = re.compile(r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?)\s*(%?)")


class Need(NamedTuple):
    metric: Metric
    bound: float
    parts: Mapping[str | None, Sequence[int]]
    """The places of the items scored, split where errors would cancel. Each part must meet it."""

    @property
    def direction(self) -> str:
        return _direction(self.metric)

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and the highest score that would do."""
        if self.direction == "at least":
            return self.bound, math.inf
        return -self.bound if self.direction == "within" else -math.inf, self.bound

    def __str__(self) -> str:
        return f"{self.direction} {'±' * (self.direction == 'within')}{self.bound:.12g}"


def read_needs(judged: Judged, require: Required) -> list[Need]:
    needs: dict[str, Need] = {}
    for name, sign, value in _split(require):
        if judged.release.withheld:
            raise UsageError(
                "this release's answers are withheld, so it cannot check a requirement",
                path=judged.release.path,
                remedy="Use the release that has the answers, or leave out --require",
            )
        metric, places = _find(judged, name)
        if sign not in ("=", ">=" if _direction(metric) == "at least" else "<="):
            raise UsageError(
                f"--require cannot use {sign} with {metric.name}",
                remedy=f"Write {metric.name}=VALUE, which means {_direction(metric)} that value",
            )
        parts: dict[str | None, Sequence[int]] = {None: places}
        if metric.cancels_over:
            parts = dict(groups_of(judged.items, places, [metric.cancels_over]))
        need = Need(metric, _bound(metric, value), parts)
        if needs.setdefault(metric.name, need).bound != need.bound:
            raise UsageError(f"--require gives {metric.name} two values", remedy="Keep one")
    return list(needs.values())


def _direction(metric: Metric) -> str:
    if metric.kind == "signed":
        return "within"
    return "at most" if metric.lower_is_better else "at least"


def _split(require: Required) -> Iterator[tuple[str, str, str]]:
    if isinstance(require, Mapping):
        yield from ((str(name), "=", str(value).strip()) for name, value in require.items())
        return
    for text in values_of(require):
        for part in str(text).split(","):
            if not (found := _NEED.fullmatch(part)):
                raise UsageError(
                    f"--require cannot use {text!r}",
                    remedy="Write METRIC=VALUE, with a decimal point. The metric sets the "
                    "direction, and a shell takes an unquoted > or < for a file",
                )
            yield found[1].strip(), found[2], found[3].strip()


def _bound(metric: Metric, text: str) -> float:
    name, found = metric.name, _NUMBER.fullmatch(text)
    if not found or not 0 <= float(found[1]) < math.inf:
        raise UsageError(
            f"--require {name} takes a number of 0 or more, not {text!r}",
            remedy=f"{name}=VALUE means {_direction(metric)} that value",
        )
    if found[2] and metric.kind != "rate":
        raise UsageError(f"{name} is not a percentage", remedy=f"Leave the % out of {name}={text}")
    hundredth = float(Decimal(found[1]) / 100)
    bound = hundredth if found[2] else abs(float(found[1]))
    if metric.kind == "rate" and bound > 1:
        raise UsageError(
            f"{name} lies between 0 and 1, so it cannot be {text}",
            remedy=f"Write {name}={hundredth:.12g} or {name}={text}%"
            if hundredth <= 1 and not found[2]
            else "Give a share or a percentage, such as 0.8 or 80%",
        )
    return bound


def _find(judged: Judged, asked: str) -> tuple[Metric, Sequence[int]]:
    """The metric of this name that `score` reports for the selection, and its items' places."""
    metrics = (*judged.rubric.metrics, *COMMON_METRICS)
    name = re.sub(r"[\s-]", "_", asked.lower())
    namesakes = [metric for metric in metrics if metric.name == name]
    if not namesakes:
        known = list(dict.fromkeys(metric.name for metric in metrics))
        close = [x for x in known if name in x.split("_")] or get_close_matches(name, known, n=1)
        nearest = f"The nearest is {close[0]}. " if close else ""
        raise UsageError(
            f"this {judged.release.benchmark} release has no metric {asked!r}",
            remedy=f"{nearest}Choose from: {', '.join(known)}",
        )
    for metric in namesakes:
        scope = range(len(judged.items)) if metric.beyond_scope else judged.scope()
        places = [place for place in scope if metric.applies(judged.items[place])]
        if places and (len(places) == len(scope) or not metric.whole_groups_only):
            return metric, places
    example = next((x for x in judged.release.items if namesakes[0].applies(x)), None)
    if namesakes[0].whole_groups_only and example:
        columns = judged.release.declaration.part_columns
        where = " ".join(f"--where {column}={example.get(column)}" for column in columns)
        raise UsageError(
            f"{name} is scored on one {' and '.join(columns)} at a time, and only on some",
            remedy=f"Select one, as in {where}, or require {judged.rubric.headlines[0].name}",
        )
    raise UsageError(
        f"no selected item counts towards {name}", remedy="Select others, or require another metric"
    )
