"""What a benchmark chooses about its page, and the sections that several share."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sentiforge.records import Item
from sentiforge.reports import charts
from sentiforge.reports.parts import UNANSWERED, Column, Grid, Section, heat_cell, metric_title
from sentiforge.reports.results import Results


@dataclass(frozen=True)
class Layout:
    further: Sequence[str] = ()
    """Metrics that the leaderboard shows after the headlines."""
    baselines: Sequence[str] = ()
    breakdowns: Sequence[str] = ()
    sections: Callable[[Results], list[Section]] = lambda results: []
    topic: str = "answer_type"
    """The column by which failures are filtered."""
    failure: Callable[[Item], tuple[str, str | None, str]] = lambda item: ("", None, "")
    """What a failure shows of its item: the text, the target and the gold."""


def heat_map(
    results: Results,
    by: str,
    metrics: Collection[str],
    title: str = "",
    name: Callable[[str], str] = lambda group: group.replace("_", " "),
) -> Grid:
    """A row for each system, and a column for each group and metric."""
    pairs = [(group, results.metrics[x]) for group, x in results.measured(by) if x in metrics]
    named = len(metrics) > 1 or by == "dataset"
    columns = [
        Column(name(group), metric_title(metric) if named else "", metric.lower_is_better)
        for group, metric in pairs
    ]
    rows = {
        system: [
            UNANSWERED
            if results.unanswered(system, x, by, group)
            else heat_cell(results.row(system, x.name, by, group), x)
            for group, x in pairs
        ]
        for system in results.ranking
    }
    return Grid(title, columns, rows)


def drawn_pens(results: Results, references: Collection[str]) -> dict[str, charts.Pen]:
    """For the leading systems, and for these baselines."""
    baselines = [name for name in results.baselines if name.split()[0] in references]
    return charts.pens([*list(results.submissions)[: charts.MAX_SYSTEMS], *baselines], baselines)


def size_section(
    results: Results, references: Collection[str], panels: Sequence[tuple[str, str, str]]
) -> Section:
    """Each headline by size. A panel is a title, a breakdown, and what its groups start with."""
    pens, figures = drawn_pens(results, references), []
    for title, by, prefix in panels:
        groups = {group for group, _ in results.measured(by) if group.startswith(prefix)}
        sizes = sorted(int(group.removeprefix(prefix)) for group in groups)
        for metric in results.headlines:
            lines = {
                system: [
                    results.answered_row(system, metric, by, f"{prefix}{size}") for size in sizes
                ]
                for system in pens
            }
            if any(any(line) for line in lines.values()):
                figures.append(charts.against_size(title, metric, sizes, lines, pens))
    grids = [heat_map(results, "size", [x.name], metric_title(x)) for x in results.headlines]
    legend = [(system, charts.swatch(pen)) for system, pen in pens.items()]
    return Section("size", [grid for grid in grids if grid.columns], figures, legend)
