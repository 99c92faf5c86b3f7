"""What each benchmark is scored on. A new benchmark adds one module and one line here."""

from collections.abc import Callable

from sentiforge.errors import DataError
from sentiforge.eval.metrics.aggregation import AggregationRubric
from sentiforge.eval.metrics.base import Rubric
from sentiforge.eval.metrics.sentieval import SentiEvalRubric
from sentiforge.release import Release

RUBRICS: dict[str, Callable[[Release], Rubric]] = {
    "aggregation": AggregationRubric,
    "sentieval": SentiEvalRubric,
}


def rubric_for(release: Release) -> Rubric:
    if release.benchmark not in RUBRICS:
        raise DataError(
            f"this version cannot score the benchmark {release.benchmark!r}",
            path=release.path,
            remedy="Upgrade sentiforge",
        )
    return RUBRICS[release.benchmark](release)
