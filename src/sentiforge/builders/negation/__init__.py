"""Templated sentences whose polarity is known by construction."""

from collections.abc import Iterator

from sentiforge.builders.checks import text_faults
from sentiforge.builders.negation.builder import build_negation
from sentiforge.builders.negation.metrics import NegationRubric, without_control
from sentiforge.builders.negation.options import NegationOptions
from sentiforge.core.release import Benchmark, Progress, Release, register
from sentiforge.eval.baselines import TRIVIAL
from sentiforge.records import Item


def _check(release: Release, progress: Progress) -> Iterator[str]:
    yield from text_faults(release)
    if not release.withheld:
        for item in release.items:
            if item["answer"] not in item["accepted"]:
                yield f"item {item['id']}: its answer is not among those accepted"
        for item in without_control(release):
            yield f"item {item['id']}: its control_id names no control"


def _withhold(release: Release, items: list[Item]) -> list[Item]:
    # Even an opaque cluster groups a template's sentences, which mostly share one answer.
    return [{**item, "cluster": item["id"]} for item in items]


register(
    Benchmark(
        name="negation",
        options=NegationOptions,
        build=build_negation,
        check=_check,
        rubric=NegationRubric,
        baselines=TRIVIAL,
        withhold=_withhold,
    )
)
