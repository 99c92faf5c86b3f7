"""What each benchmark is scored on. A new benchmark adds one module and one line here."""

from collections.abc import Callable

from sentiforge.errors import DataError, UsageError
from sentiforge.eval.metrics.aggregation import AggregationRubric
from sentiforge.eval.metrics.base import Rubric
from sentiforge.eval.metrics.negation import NegationRubric
from sentiforge.eval.metrics.sentieval import SentiEvalRubric
from sentiforge.eval.metrics.withheld import WithheldRubric
from sentiforge.release import Release

RUBRICS: dict[str, Callable[[Release], Rubric]] = {
    "aggregation": AggregationRubric,
    "sentieval": SentiEvalRubric,
    "negation": NegationRubric,
}


def rubric_for(release: Release, neutral_band: float | None = None) -> Rubric:
    if release.benchmark not in RUBRICS:
        raise DataError(
            f"this version cannot score the benchmark {release.benchmark!r}",
            path=release.path,
            remedy="Upgrade sentiforge",
        )
    if release.withheld:
        return WithheldRubric(release)
    if neutral_band is None:
        return RUBRICS[release.benchmark](release)
    if release.benchmark != "negation":
        raise UsageError(
            f"a neutral band applies only to negation, and this release is {release.benchmark}",
            remedy="Leave out --neutral-band",
        )
    return NegationRubric(release, neutral_band)
