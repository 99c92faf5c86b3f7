"""Which way a system errs. A benchmark declares the ways that its page looks for."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentiforge.core.metrics import Metric
from sentiforge.eval.comparing import differences
from sentiforge.eval.intervals import Estimate
from sentiforge.eval.judging import Judged
from sentiforge.eval.scoring import groups_of


class Bias(NamedTuple):
    kind: str
    """Names its wording."""
    group: str
    value: float


class Biases(NamedTuple):
    clear: list[Bias]
    """Those that are not chance, by kind and then largest first."""
    tested: bool


class Confusion(NamedTuple):
    gold: str
    reply: str
    times: int
    of: int
    """How many labels are wrong in all."""
    alone: bool
    """Whether no other confusion is as common."""


@dataclass(frozen=True)
class Leanings:
    signed: Mapping[str, Metric] | None = None
    """Signed errors, by the name of their wording. Each is split by its `cancels_over`."""
    labels: bool = False
    """Whether to name the commonest wrong label."""

    def biases(self, judged: Judged, system: str) -> Biases | None:
        """Each signed error against 0, as one family of tests, so that chance shows no lean."""
        found, estimates = [], []
        for kind, metric in (self.signed or {}).items():
            columns = [metric.cancels_over] if metric.cancels_over else []
            for group, places in groups_of(judged.items, judged.scope(), columns):
                estimate = judged.tally(metric, [system]).estimate(places)
                if estimate.n[0]:
                    found.append(Bias(kind, group, float(estimate.value[0])))
                    estimates.append((metric, _beside_zero(estimate)))
        if not found:
            return None
        rows = differences(["system", "zero"], estimates)
        clear = [bias for bias, row in zip(found, rows, strict=True) if row["better"]]
        kinds = list(self.signed or {})
        clear.sort(key=lambda bias: (kinds.index(bias.kind), -abs(bias.value)))
        return Biases(clear, any(row["p"] is not None for row in rows))

    def confusion(self, judged: Judged, system: str) -> Confusion | None:
        counts: Counter[tuple[str, str]] = Counter()
        for place in judged.scope() if self.labels else ():
            item = judged.items[place]
            verdict = judged.verdicts[system][item["id"]]
            if isinstance(verdict.parsed, str) and not verdict.correct:
                counts[item["answer"], verdict.parsed] += 1
        if not counts:
            return None
        (pair, times), *rest = counts.most_common(2)
        return Confusion(*pair, times, counts.total(), not rest or rest[0][1] < times)


def _beside_zero(estimate: Estimate) -> Estimate:
    """With a second system that is never off."""
    replicates, by_cluster = (
        None if each is None else np.concatenate([each, np.zeros_like(each)], axis=-1)
        for each in (estimate.replicates, estimate.by_cluster)
    )
    value, n = np.append(estimate.value, 0.0), np.repeat(estimate.n, 2)
    return Estimate(value, n, replicates, estimate.degrees_of_freedom, by_cluster)
