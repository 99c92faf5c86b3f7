"""Exact match by task, shots and instruction, and each data set on its own metric."""

from collections.abc import Iterator

from sentiforge.core.release import grouped
from sentiforge.reports.confusion import confusion_sections
from sentiforge.reports.layout import Layout, group_plots, heat_map, pooled_title
from sentiforge.reports.parts import Cell, Column, Grid, Section, shade, value
from sentiforge.reports.plots import Plot
from sentiforge.reports.results import Results


def _sections(results: Results) -> list[Section]:
    own = {x.name for x in results.metrics.values() if not (x.headline or x.checks_file)}
    shots = [
        heat_map(
            results, "shots", ["exact_match"], pooled_title(results, "task", "tasks"), _setting
        ),
        heat_map(results, "family,shots", ["exact_match"], "By family", _setting),
    ]
    sections = [
        Section("task", [heat_map(results, "task", ["exact_match"])]),
        Section("own_metric", [heat_map(results, "dataset", own)]),
        Section("shots", shots) if len(shots[0].columns) > 1 else Section("one_shot_setting"),
    ]
    if results.release.manifest.get("options", {}).get("instructions") == "all":
        sections.append(Section("instructions", [_sensitivity(results)]))
    labelled = (item for item in results.items if item["answer_type"] == "label")
    return [*sections, *confusion_sections(results, grouped(labelled, "dataset"))]


def _setting(group: str) -> str:
    return group.replace(",", " ") + "-shot"


def _sensitivity(results: Results) -> Grid:
    """For each task, the gap between a system's best and worst instruction."""
    by = "task,instruction_id"
    groups: dict[str, list[str]] = {}
    for group, metric in results.measured(by):
        if metric == "exact_match":
            groups.setdefault(group.partition(",")[0], []).append(group)

    def spread(system: str, task: str) -> Cell:
        # An instruction that was never run is no 0; one that got only unusable replies is.
        covered = (results.row(system, "coverage", by, group) for group in groups[task])
        run = (row["group"] for row in covered if row and value(row))
        rows = (results.row(system, "exact_match", by, group) for group in run)
        values = [value(row) for row in rows if row]
        if len(values) < 2:
            return Cell()
        low, high = min(values), max(values)
        return Cell(f"{high - low:.2f}", high - low, f"{low:.2f}–{high:.2f}", shade(high - low))

    columns = [Column(task, ascending=True) for task in groups]
    return Grid("", columns, {x: [spread(x, task) for task in groups] for x in results.ranking})


def _figures(results: Results) -> Iterator[Plot]:
    for by in ("task", "shots"):
        yield from group_plots(results, ["constant"], by, ["exact_match"], by)


LAYOUT = Layout(
    further=("format_rate",),
    baselines=("constant", "random"),
    breakdowns=("task", "dataset", "shots", "family,shots", "task,instruction_id"),
    sections=_sections,
    figures=_figures,
    topic="task",
    failure=lambda item: (item["text"], item["target"], item["answer"]),
)
