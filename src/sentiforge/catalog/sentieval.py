"""Many sentiment tasks, each asked under varied instructions."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from sentiforge.builders.sentieval.options import SentiEvalOptions
from sentiforge.declaration import Benchmark
from sentiforge.records import Item
from sentiforge.release import LimitRule, Progress, Release

if TYPE_CHECKING:
    from sentiforge.builders.fixes import Amended
    from sentiforge.builders.items import Draft
    from sentiforge.eval.metrics.base import Rubric
    from sentiforge.models.baselines.trivial import Guesser
    from sentiforge.reports.layout import Layout
    from sentiforge.tables import Table

Options = SentiEvalOptions


class SentiEval(Benchmark):
    name = "sentieval"
    pitch = (
        "Can a model do many sentiment tasks under varied instructions? This is a reconstruction "
        "of SentiEval (Zhang et al. 2024), and its scores are not comparable with that paper's."
    )
    options = Options
    by_default = True
    editions = 2
    public_columns = ("dataset", "task", "family", "text", "target", "instruction_id", "shots")
    summary_columns = ("dataset", "task", "shots")
    spread_columns = (("dataset", 5), ("answer_type", 3), ("shots", 1))

    def build(self, options: Options, progress: Progress) -> "Draft":
        from sentiforge.builders.sentieval.builder import build_sentieval

        return build_sentieval(options, progress)

    def faults(self, release: Release, progress: Progress) -> Iterator[str]:
        from sentiforge.artifacts.checks import text_faults
        from sentiforge.artifacts.dataset_checks import text_dataset_faults

        yield from text_faults(release)
        yield from text_dataset_faults(release)

    def rubric(self, release: Release, neutral_band: float) -> "Rubric":
        from sentiforge.eval.metrics.sentieval import SentiEvalRubric

        return SentiEvalRubric(release)

    def page(self) -> "Layout":
        from sentiforge.reports.pages.sentieval import LAYOUT

        return LAYOUT

    def amend(self, release: Release, fixes: "Table") -> "Amended":
        from sentiforge.builders.sentieval.amending import amend_sentieval

        return amend_sentieval(release, fixes)

    def limit_rule(self, release: Release) -> LimitRule:
        options = release.manifest.get("options", {})
        if options.get("shots") is None and options.get("instructions") != "all":
            return super().limit_rule(release)

        def case(item: Item) -> str:
            # Not `row`, which a release without answers lacks.
            return f"{item['dataset']}\n{item['target']}\n{item['text']}"

        return LimitRule([x for x in self.spread_columns if x[0] != "shots"], case, case)

    def baselines(self) -> Mapping[str, "Guesser"]:
        from sentiforge.models.baselines.sentieval import GUESSERS

        return GUESSERS
