"""What each benchmark's page shows below its leaderboard."""

from collections import Counter
from collections.abc import Collection

from sentiforge.models.baselines import trivial as baselines
from sentiforge.release import Release
from sentiforge.reports import charts
from sentiforge.reports.leaderboard import FILE_CHECKS
from sentiforge.reports.parts import (
    LOWER_IS_BETTER,
    Cell,
    Chart,
    Column,
    Grid,
    Layout,
    Section,
    heat_cell,
    metric_title,
    shade,
)
from sentiforge.reports.results import Results

AGGREGATION_METRICS = ("macro_f1", "nrmse", "rnrmse")
TRIVIAL = (baselines.constant, baselines.random)
POLARITIES = ("positive", "negative")


def _heat_map(results: Results, by: str, metrics: Collection[str], title: str = "") -> Grid:
    """A row for each system, and a column for each group and metric."""
    pairs = [(group, metric) for group, metric in results.measured(by) if metric in metrics]
    columns = [
        Column(
            _group_title(by, group),
            metric_title(metric) if len(metrics) > 1 or by == "dataset" else "",
            metric in LOWER_IS_BETTER,
        )
        for group, metric in pairs
    ]
    rows = {
        system: [heat_cell(results.row(system, metric, by, group)) for group, metric in pairs]
        for system in results.ranking
    }
    return Grid(title, columns, rows)


def _group_title(by: str, group: str) -> str:
    return group.replace(",", " ") + "-shot" if by.endswith("shots") else group.replace("_", " ")


def _aggregation(results: Results) -> list[Section]:
    drawn = [*list(results.submissions)[: charts.MAX_SYSTEMS], *results.baselines]
    pens = charts.pens(drawn, results.baselines)
    families = sorted({item["family"] for item in results.items})
    panels = [("All data sets", "size", "")]
    if len(families) > 1:
        panels += [(family.replace("_", " "), "family,size", f"{family},") for family in families]
    sizes = sorted({item["size"] for item in results.items})
    figures: list[Chart] = []
    for title, by, prefix in panels:
        for metric in AGGREGATION_METRICS:
            lines = {
                system: [results.row(system, metric, by, f"{prefix}{size}") for size in sizes]
                for system in drawn
            }
            if any(any(line) for line in lines.values()):
                figures.append(charts.against_size(title, metric, sizes, lines, pens))
    by_size = [_heat_map(results, "size", [x], metric_title(x)) for x in AGGREGATION_METRICS]
    legend = [(system, charts.swatch(pen)) for system, pen in pens.items()]
    return [
        Section("size", [grid for grid in by_size if grid.columns], figures, legend),
        *(
            Section(by, [_heat_map(results, by, AGGREGATION_METRICS)])
            for by in ("family", "question_type", "dataset")
        ),
    ]


def _sentieval(results: Results) -> list[Section]:
    own = {metric for _, metric in results.measured("dataset")} - {"exact_match", *FILE_CHECKS}
    shots = [
        _heat_map(results, "shots", ["exact_match"], "All tasks"),
        _heat_map(results, "family,shots", ["exact_match"], "By family"),
    ]
    sections = [
        Section("task", [_heat_map(results, "task", ["exact_match"])]),
        Section("own_metric", [_heat_map(results, "dataset", own)]),
        Section("shots", shots) if len(shots[0].columns) > 1 else Section("one_shot_setting"),
    ]
    if results.release.manifest.get("options", {}).get("instructions") == "all":
        sections.append(Section("instructions", [_sensitivity(results)]))
    return sections


def _sensitivity(results: Results) -> Grid:
    """For each task, the gap between a system's best and worst instruction."""
    by = "task,instruction_id"
    groups: dict[str, list[str]] = {}
    for group, metric in results.measured(by):
        if metric == "exact_match":
            groups.setdefault(group.partition(",")[0], []).append(group)

    def spread(system: str, task: str) -> Cell:
        rows = (results.row(system, "exact_match", by, group) for group in groups[task])
        values = [row["value"] for row in rows if row]
        if len(values) < 2:
            return Cell()
        low, high = min(values), max(values)
        return Cell(f"{high - low:.2f}", high - low, f"{low:.2f}–{high:.2f}", shade(high - low))

    columns = [Column(task, ascending=True) for task in groups]
    return Grid("", columns, {x: [spread(x, task) for task in groups] for x in results.ranking})


def _negation(results: Results) -> list[Section]:
    sections = [Section("phenomenon", [_heat_map(results, "phenomenon", ["accuracy"])])]
    if any(item["subset"] != "litotes" for item in results.items):
        sections.append(Section("confusion", [_confusion(results, x) for x in results.submissions]))
    return sections


def _confusion(results: Results, system: str) -> Grid:
    verdicts = results.scores.verdicts[system]
    counts = Counter(
        (item["answer"], str(verdicts[item["id"]].parsed or "invalid"))
        for item in results.items
        if item["subset"] != "litotes"
    )
    replies = (*POLARITIES, "neutral", "invalid")
    rows = {}
    for gold in POLARITIES:
        line = [counts[gold, reply] for reply in replies]
        rows[gold] = [Cell(f"{n:,}", n, shade=shade(n / (sum(line) or 1))) for n in line]
    return Grid(system, [Column(reply) for reply in replies], rows, corner="Gold")


LAYOUTS = {
    "aggregation": Layout(
        headline=AGGREGATION_METRICS,
        baselines=(*TRIVIAL, baselines.blind, baselines.paper),
        breakdowns=("size", "family", "family,size", "question_type", "dataset"),
        sections=_aggregation,
        topic="question_type",
    ),
    "sentieval": Layout(
        headline=("exact_match",),
        further=("format_rate",),
        baselines=TRIVIAL,
        breakdowns=("task", "dataset", "shots", "family,shots", "task,instruction_id"),
        sections=_sentieval,
        topic="task",
    ),
    "negation": Layout(
        headline=("accuracy",),
        further=("balanced_accuracy", "f1", "negation_error_rate"),
        baselines=TRIVIAL,
        breakdowns=("phenomenon",),
        sections=_negation,
        topic="phenomenon",
    ),
}


def layout_for(release: Release) -> Layout:
    """Without gold, or without a layout, a page shows only coverage and validity."""
    plain = Layout(headline=("valid_rate", "coverage"))
    return plain if release.withheld else LAYOUTS.get(release.benchmark, plain)
