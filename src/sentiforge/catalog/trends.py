"""An analyst's questions about a dated feed of posts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from sentiforge.builders.trends.options import TrendsOptions
from sentiforge.declaration import Benchmark
from sentiforge.records import EntryRow, Item, Row
from sentiforge.release import Progress, Release

if TYPE_CHECKING:
    from sentiforge.builders.fixes import Amended
    from sentiforge.builders.items import Draft
    from sentiforge.eval.metrics.base import Rubric
    from sentiforge.models.baselines.trivial import Guesser, Reader
    from sentiforge.reports.layout import Layout
    from sentiforge.reports.leanings import Leanings
    from sentiforge.tables import Table

Options = TrendsOptions


class Trends(Benchmark):
    name = "trends"
    pitch = (
        "Can a model tell an analyst what changed, where, and by how much? It sees a dated feed of "
        "posts and answers a question about their hidden labels. Unless they come from the "
        "maintainer's own corpus, dates and segments are assigned."
    )
    options = Options
    # Not `tolerance`, which is a tenth of a count's gold.
    public_columns = (
        *("dataset", "size", "sample", "sample_id", "question_id", "question_type", "question"),
        *("label", "segment", "period", "sql"),
    )
    summary_columns = ("dataset", "size", "question_type", "label")
    spread_columns = (("dataset", 3), ("size", 2), ("question_type", 1))
    has_entries = True
    entry_columns = ("target", "date", "segment")

    def build(self, options: Options, progress: Progress) -> "Draft":
        from sentiforge.builders.trends.builder import build_trends

        return build_trends(options, progress)

    def faults(self, release: Release, progress: Progress) -> Iterator[str]:
        from sentiforge.artifacts.checks import sample_faults
        from sentiforge.artifacts.dataset_checks import sampled_dataset_faults
        from sentiforge.builders.trends.questions import tolerance

        yield from sample_faults(release, progress)
        yield from sampled_dataset_faults(release, all_asked=False)
        for sample_id, entries in release.samples().items():
            if (dates := [entry["date"] for entry in entries]) != sorted(dates):
                yield f"sample {sample_id}: its entries are not in date order"
        for item in () if release.withheld else release.items:
            if item["tolerance"] != tolerance(item["answer_type"], item["answer"]):
                yield f"item {item['id']}: its tolerance does not follow from its answer"

    def rubric(self, release: Release, neutral_band: float) -> "Rubric":
        from sentiforge.eval.metrics.trends import TrendsRubric

        return TrendsRubric()

    def page(self) -> "Layout":
        from sentiforge.reports.pages.trends import LAYOUT

        return LAYOUT

    def leanings(self) -> "Leanings":
        from sentiforge.eval.metrics.trends import BIAS_POINTS
        from sentiforge.reports.leanings import Leanings

        return Leanings({"share": BIAS_POINTS})

    def baselines(self) -> Mapping[str, "Guesser | Reader"]:
        from sentiforge.models.baselines.trends import GUESSERS

        return GUESSERS

    def floors(self, release: Release) -> Row:
        from sentiforge.models.baselines.floors import score_baselines

        names = ("prior", "skim", "first-tenth", "reader/90", "human")
        return score_baselines(release, names, by=("size", "dataset"))

    def why_no_floor(self, release: Release) -> str:
        if not any(x.get("real_dates") for x in release.manifest.get("datasets", {}).values()):
            return ""
        return (
            "Every feed here tells the same history, which the prior baseline knows from the true "
            "labels. Even a good tool can score below it."
        )

    def amend(self, release: Release, fixes: "Table") -> "Amended":
        from sentiforge.builders.trends.amending import amend_trends

        return amend_trends(release, fixes)

    def entry_block(self, entries: Sequence[EntryRow], item: Item) -> str:
        from sentiforge.builders.trends.prompts import entry_block

        return entry_block(entries)
