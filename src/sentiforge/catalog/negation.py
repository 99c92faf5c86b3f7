"""Templated sentences whose polarity is known by construction."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sentiforge.builders.negation.options import NegationOptions
from sentiforge.declaration import Benchmark
from sentiforge.records import Floor, Item
from sentiforge.release import Progress, Release

if TYPE_CHECKING:
    from sentiforge.builders.items import Draft
    from sentiforge.eval.metrics.base import Rubric
    from sentiforge.reports.layout import Layout

Options = NegationOptions


class Negation(Benchmark):
    name = "negation"
    pitch = (
        "Does a sentiment tool handle negation? The sentences are templated and model-labelled "
        "(after Naldi and Petroni 2023)."
    )
    options = Options
    by_default = True
    editions = 2
    public_columns = ("text", "domain")
    summary_columns = ("subset", "phenomenon")
    spread_columns = (("phenomenon", 2),)
    part_columns = filter_columns = ()
    link_columns = ("control_id",)
    signed_scores = True

    def build(self, options: Options, progress: Progress) -> "Draft":
        from sentiforge.builders.negation.builder import build_negation

        return build_negation(options, progress)

    def faults(self, release: Release, progress: Progress) -> Iterator[str]:
        from sentiforge.artifacts.checks import text_faults
        from sentiforge.eval.metrics.negation import without_control

        yield from text_faults(release)
        if not release.withheld:
            for item in release.items:
                if item["answer"] not in item["accepted"]:
                    yield f"item {item['id']}: its answer is not among those accepted"
            for item in without_control(release):
                yield f"item {item['id']}: its control_id names no control"

    def rubric(self, release: Release, neutral_band: float) -> "Rubric":
        from sentiforge.eval.metrics.negation import NegationRubric

        return NegationRubric(release, neutral_band)

    def page(self) -> "Layout":
        from sentiforge.reports.pages.negation import LAYOUT

        return LAYOUT

    def floor(self, release: Release) -> Floor:
        if not (shortcuts := release.manifest.get("shortcuts")):
            return super().floor(release)
        best = max(shortcuts, key=shortcuts.get)
        return Floor({"accuracy": shortcuts[best]}, f"by the best shortcut ({best})")

    def shortcut(self, release: Release) -> float | None:
        return max(release.manifest.get("shortcuts", {}).values(), default=None)

    def hide(self, release: Release, items: list[Item]) -> list[Item]:
        # Even an opaque cluster groups a template's sentences, which mostly share one answer.
        return [{**item, "cluster": item["id"]} for item in items]
