"""An analyst's questions about a dated feed of posts."""

from collections.abc import Iterator

from sentiforge.builders.checks import sample_faults, sampled_dataset_faults
from sentiforge.builders.trends.amending import amend_trends
from sentiforge.builders.trends.baselines import GUESSERS
from sentiforge.builders.trends.builder import build_trends
from sentiforge.builders.trends.metrics import TrendsRubric
from sentiforge.builders.trends.options import TrendsOptions
from sentiforge.builders.trends.prompts import entry_block
from sentiforge.builders.trends.questions import tolerance
from sentiforge.core.release import Benchmark, Progress, Release, register


def _check(release: Release, progress: Progress) -> Iterator[str]:
    yield from sample_faults(release, progress, lambda entries, _: entry_block(entries))
    yield from sampled_dataset_faults(release, all_asked=False)
    for sample_id, entries in release.samples().items():
        if (dates := [entry["date"] for entry in entries]) != sorted(dates):
            yield f"sample {sample_id}: its entries are not in date order"
    for item in () if release.withheld else release.items:
        if item["tolerance"] != tolerance(item["answer_type"], item["answer"]):
            yield f"item {item['id']}: its tolerance does not follow from its answer"


register(
    Benchmark(
        name="trends",
        options=TrendsOptions,
        build=build_trends,
        check=_check,
        rubric=lambda release, _: TrendsRubric(),
        baselines=GUESSERS,
        relabel=amend_trends,
    )
)
