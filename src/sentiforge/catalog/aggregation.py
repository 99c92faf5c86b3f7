"""Counting and comparison questions about the hidden labels of a sample of texts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from sentiforge.builders.aggregation.options import AggregationOptions
from sentiforge.declaration import Benchmark
from sentiforge.errors import UsageError
from sentiforge.records import EntryRow, Item, Row
from sentiforge.release import LimitRule, Progress, Release

if TYPE_CHECKING:
    from sentiforge.builders.fixes import Amended
    from sentiforge.builders.items import Draft
    from sentiforge.eval.metrics.base import Rubric
    from sentiforge.models.baselines.trivial import Guesser, Reader
    from sentiforge.reports.layout import Layout
    from sentiforge.reports.leanings import Leanings
    from sentiforge.tables import Table

Options = AggregationOptions


class Aggregation(Benchmark):
    name = "aggregation"
    pitch = (
        "Can a model count and compare what many texts say? It sees a sample of texts and answers "
        "a question about their hidden labels (after Shi, Ousidhoum and Camacho-Collados 2026)."
    )
    options = Options
    by_default = True
    editions = 2
    public_columns = (
        *("dataset", "family", "size", "sample", "sample_id", "question_id", "question_type"),
        *("question", "sql", "prompt_style"),
    )
    summary_columns = ("dataset", "size", "question_type", "prompt_style", "gold_status")
    spread_columns = (("dataset", 5), ("size", 4), ("answer_type", 3))
    has_entries = True
    on_card: Sequence[str] = (
        *("prior", "skim", "reader/80", "reader/90", "reader/95"),
        *("blind", "majority", "paper"),
    )

    def build(self, options: Options, progress: Progress) -> "Draft":
        from sentiforge.builders.aggregation.builder import build_aggregation

        return build_aggregation(options, progress)

    def faults(self, release: Release, progress: Progress) -> Iterator[str]:
        from sentiforge.artifacts.checks import sample_faults
        from sentiforge.artifacts.dataset_checks import sampled_dataset_faults

        yield from sample_faults(release, progress)
        yield from sampled_dataset_faults(release)

    def rubric(self, release: Release, neutral_band: float) -> "Rubric":
        from sentiforge.eval.metrics.aggregation import AggregationRubric

        return AggregationRubric(release)

    def page(self) -> "Layout":
        from sentiforge.reports.pages.aggregation import LAYOUT

        return LAYOUT

    def leanings(self) -> "Leanings":
        from sentiforge.eval.metrics.aggregation import BIASES
        from sentiforge.reports.leanings import Leanings

        return Leanings(BIASES)

    def baselines(self) -> Mapping[str, "Guesser | Reader"]:
        from sentiforge.models.baselines.aggregation import GUESSERS, READERS

        return GUESSERS | READERS

    def floors(self, release: Release) -> Row:
        from sentiforge.models.baselines.floors import score_baselines

        return score_baselines(release, self.on_card, by=["size"])

    def hide(self, release: Release, items: list[Item]) -> list[Item]:
        from sentiforge.builders.aggregation.prompts import LABELS_SHOWN

        options = release.manifest["options"]
        if options.get("mix") != "varied":
            raise UsageError(
                "under --mix source the label counts are much the same whatever the seed",
                path=release.path,
                remedy="Build with --mix varied --seed random to withhold answers",
            )
        if LABELS_SHOWN in options.get("prompt_style", ()):
            raise UsageError(
                f"{LABELS_SHOWN} prompts give the answers away",
                path=release.path,
                remedy="Build without that prompt style to withhold answers",
            )
        return items

    def amend(self, release: Release, fixes: "Table") -> "Amended":
        from sentiforge.builders.aggregation.prompts import LABELS_SHOWN
        from sentiforge.builders.relabelling import relabel_entries

        if any(item["prompt_style"] == LABELS_SHOWN for item in release.items):
            raise UsageError(
                f"every label is shown in its {LABELS_SHOWN} prompts, and prompts cannot change",
                path=release.path,
                remedy="Amend a build without that prompt style, or build from a corrected corpus",
            )
        return relabel_entries(release, fixes)

    def entry_block(self, entries: Sequence[EntryRow], item: Item) -> str:
        from sentiforge.builders.aggregation.prompts import entry_block

        return entry_block(entries, item["prompt_style"])

    def limit_rule(self, release: Release) -> LimitRule:
        from sentiforge.builders.aggregation.wordings import question_key, standard_ids

        if set(release.manifest.get("options", {}).get("prompt_style", ())) <= {"standard"}:
            return super().limit_rule(release)
        return LimitRule(self.spread_columns, question_key, standard_ids(release))

    def asks_for_reasons(self, item: Item) -> bool:
        return item["prompt_style"] == "explain"
