"""Accuracy by phenomenon, and a confusion matrix for each system."""

from collections.abc import Iterator

from sentiforge.reports.confusion import confusion_sections
from sentiforge.reports.layout import Layout, group_plots, heat_map
from sentiforge.reports.parts import Section
from sentiforge.reports.plots import Plot
from sentiforge.reports.results import Results

LABELS = ("positive", "negative", "neutral")


def _sections(results: Results) -> list[Section]:
    # An item that accepts two labels belongs in no one row.
    one_gold = [item for item in results.items if len(item["accepted"]) == 1]
    return [
        Section("phenomenon", [heat_map(results, "phenomenon", ["accuracy"])]),
        *confusion_sections(results, {"": one_gold}, LABELS),
    ]


def _figures(results: Results) -> Iterator[Plot]:
    return group_plots(results, ["constant"], "phenomenon", ["accuracy"], "phenomenon")


LAYOUT = Layout(
    further=("neutral_accuracy", "balanced_accuracy", "f1", "negation_error_rate"),
    baselines=("constant", "random"),
    breakdowns=("phenomenon",),
    sections=_sections,
    figures=_figures,
    topic="phenomenon",
    failure=lambda item: (item["text"], None, " or ".join(item["accepted"])),
)
