"""Accuracy by phenomenon, and a confusion matrix for each system."""

from collections import Counter

from sentiforge.eval.metrics.negation import is_binary
from sentiforge.reports.layout import Layout, group_plots, heat_map
from sentiforge.reports.parts import Cell, Column, Grid, Section, shade
from sentiforge.reports.results import Results

POLARITIES = ("positive", "negative")


def _sections(results: Results) -> list[Section]:
    sections = [Section("phenomenon", [heat_map(results, "phenomenon", ["accuracy"])])]
    if any(is_binary(item) for item in results.items):
        sections.append(Section("confusion", [_confusion(results, x) for x in results.submissions]))
    return sections


def _confusion(results: Results, system: str) -> Grid:
    verdicts = results.scores.verdicts[system]
    counts = Counter(
        (item["answer"], str(verdicts[item["id"]].parsed or "invalid"))
        for item in results.items
        if is_binary(item)
    )
    replies = (*POLARITIES, "neutral", "invalid")
    rows = {}
    for gold in POLARITIES:
        line = [counts[gold, reply] for reply in replies]
        rows[gold] = [Cell(f"{n:,}", n, shade=shade(n / (sum(line) or 1))) for n in line]
    return Grid(system, [Column(reply) for reply in replies], rows, corner="Gold")


LAYOUT = Layout(
    further=("neutral_accuracy", "balanced_accuracy", "f1", "negation_error_rate"),
    baselines=("constant", "random"),
    breakdowns=("phenomenon",),
    sections=_sections,
    figures=lambda results: group_plots(
        results, ["constant"], "phenomenon", ["accuracy"], "phenomenon"
    ),
    topic="phenomenon",
    failure=lambda item: (item["text"], None, " or ".join(item["accepted"])),
)
