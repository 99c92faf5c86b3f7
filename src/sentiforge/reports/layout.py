"""What a benchmark chooses about its page, and the heat map that most sections are."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sentiforge.records import Item
from sentiforge.reports.parts import Column, Grid, Section, heat_cell, metric_title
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
        system: [heat_cell(results.row(system, x.name, by, group), x) for group, x in pairs]
        for system in results.ranking
    }
    return Grid(title, columns, rows)
