"""A metric is counts per item, then a score of their sums, so one resampler serves them all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentiforge.release import Row

Floats = NDArray[np.float64]


class Overlap(NamedTuple):
    """How many distinct tuples a reply and the gold share, and how many each holds."""

    shared: int
    given: int
    gold: int


class Verdict(NamedTuple):
    """What became of one item. Only an `answered` item has `parsed` or `error`."""

    outcome: str
    parsed: str | list[list[str]] | None = None
    correct: bool = False
    error: float | None = None
    well_formed: bool = False
    """Whether the reply parses strictly. Set only by rubrics that report `format_rate`."""
    overlap: Overlap | None = None


Verdicts = Mapping[str, Verdict]
"""One system's verdicts by id, for the whole release, so that a count may look at another item."""


@dataclass(frozen=True)
class Metric:
    name: str
    count: Callable[[Row, Verdicts], Sequence[float]]
    """An item's counts, which add up over items. The first adds up to the reported `n`."""
    score: Callable[[Floats], Floats]
    """The value from summed counts, which lie along the last axis. NaN where undefined."""
    applies: Callable[[Row], bool] = lambda item: True
    mean_over: str | None = None
    """Score each value of this column apart, then take the mean."""
    kind: Literal["rate", "error", "count"] = "rate"
    """A rate lies in 0..1 and higher is better. An error is at least 0 and lower is better.
    A count is a whole number, and gets no interval."""
    whole_groups_only: bool = False
    """Give no row, not even a null one, to a group with an item that this does not apply to."""
    reported_with: Callable[[Row], bool] | None = None
    """Give no row to a group without such an item."""


class Rubric(ABC):
    """How one release is scored."""

    metrics: Sequence[Metric]
    headline: tuple[str, ...]
    """The names of the metrics that systems are ranked and compared on."""
    aliases: Mapping[str, str] = MappingProxyType({})
    """Other names by which a breakdown may call a column."""
    settings: Mapping[str, str] = MappingProxyType({})
    """Options that change the scores, for the signature."""

    @abstractmethod
    def judge(self, item: Row, reply: str, *, strict: bool) -> Verdict:
        """An `answered` or `unparsed` verdict on a raw reply."""

    @abstractmethod
    def stratum(self, item: Row) -> str:
        """Clusters are resampled within strata. All items of a cluster must share one."""

    def scope(self, items: Sequence[Row], named: Collection[str]) -> Sequence[int]:
        """The places of the items that a breakdown covers, if it and the filter name these."""
        return range(len(items))


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, and NaN where `bottom` is 0."""
    quotient = np.full(np.broadcast(top, bottom).shape, np.nan)
    np.divide(top, bottom, out=quotient, where=bottom != 0)
    return quotient


def mean_of_defined(values: Floats, axis: int) -> Floats:
    return ratio(np.nansum(values, axis=axis), np.sum(~np.isnan(values), axis=axis))


def mean(totals: Floats) -> Floats:
    """The score for counts of the form (1, value)."""
    return ratio(totals[..., 1], totals[..., 0])


def _share_of(name: str, *outcomes: str) -> Metric:
    return Metric(name, lambda item, verdicts: (1, verdicts[item["id"]].outcome in outcomes), mean)


COVERAGE = _share_of("coverage", "answered", "unparsed")
COMMON_METRICS = (_share_of("valid_rate", "answered"), COVERAGE)
