"""What a benchmark chooses about its page, and the sections that several share."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sentiforge.core.metrics import COVERAGE, Metric
from sentiforge.core.release import grouped
from sentiforge.core.text import printable
from sentiforge.records import Item
from sentiforge.reports import charts
from sentiforge.reports.parts import (
    UNANSWERED,
    Column,
    Grid,
    Section,
    heat_cell,
    metric_title,
    value,
)
from sentiforge.reports.plots import BASELINE, MAX_SYSTEMS, RANKED, Pen, Plot, Point, pens
from sentiforge.reports.results import Results

MAX_RANKED = 30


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
    figures: Callable[[Results], Iterable[Plot]] = lambda results: ()
    """For a paper, beside the page's charts: what the page shows as heat maps."""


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
        Column(name(group), metric_title(metric) if named else "", metric.lower_is_better, metric)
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


def selection(results: Results) -> str:
    """What `--where` and `--limit` kept, in the signature's words. Empty for a whole release."""
    kept, whole = len(results.judged.items), len(results.release.items)
    if kept == whole:
        return ""
    where, _, limit = results.judged.signature.partition("|where:")[2].partition("|limit:")
    terms = [*(where.split(";") if where != "all" else ()), *([f"limit {limit}"] * bool(limit))]
    return printable(f"Only {'; '.join(terms)}")


def pooled_title(results: Results, column: str, plural: str) -> str:
    """The title of a score over the values of a column, which is "All" only if all is there."""
    if not selection(results):
        return f"All {plural}"
    kept, known = grouped(results.items, column), grouped(results.release.items, column)
    if len(kept) == 1:
        return str(next(iter(kept)))
    return f"{len(kept)} of {len(known)} {plural}" if len(kept) < len(known) else "Selected items"


def drawn_pens(results: Results, references: Collection[str]) -> dict[str, Pen]:
    """For the leading systems, and for these baselines."""
    baselines = [name for name in results.baselines if name.split()[0] in references]
    return pens([*list(results.submissions)[:MAX_SYSTEMS], *baselines], baselines)


def _point(results: Results, system: str, metric: Metric, by: str, group: str) -> Point | None:
    if not (row := results.answered_row(system, metric, by, group)):
        return None
    covered = results.row(system, COVERAGE.name, by, group)
    return Point(value(row), row["low"], row["high"], row["n"], covered and value(covered))


def _plot(
    results: Results, metric: Metric, by: str, groups: Mapping[str, str], **fields: Any
) -> Plot:
    """`groups` gives the name that each is shown by."""
    return Plot(
        measure=metric_title(metric),
        by=by.rpartition(",")[2],
        places=list(groups.values()),
        series={
            system: [_point(results, system, metric, by, group) for group in groups]
            for system in results.ranking
        },
        metric=metric,
        selection=selection(results),
        baselines=results.baselines,
        **fields,
    )


def rankings(results: Results) -> Iterator[Plot]:
    """For each headline, the leading systems among the baselines, best first."""
    for metric in results.headlines:
        rows = {x: row for x in results.ranking if (row := results.row(x, metric.name))}
        order = [x for _, x in sorted((metric.loss(value(rows[x])), x) for x in rows)]
        shown = {*[x for x in order if x in results.submissions][:MAX_RANKED], *results.baselines}
        yield _plot(
            results,
            metric,
            "all",
            {"all": "all"},
            kind="ranking",
            name=metric.name,
            title=f"{results.release.benchmark}: {metric.title}",
            pens={x: BASELINE if x in results.baselines else RANKED for x in order if x in shown},
        )


def group_plots(
    results: Results, references: Collection[str], by: str, metrics: Collection[str], noun: str
) -> Iterator[Plot]:
    """For each metric, the leading systems and these baselines in each group."""
    for metric in (results.metrics[name] for name in metrics):
        groups = [group for group, name in results.measured(by) if name == metric.name]
        if len(groups) > 1:
            yield _plot(
                results,
                metric,
                by,
                {group: group for group in groups},
                kind="groups",
                name=f"{metric.name} by {by}",
                title=f"{results.release.benchmark}: {metric.title} by {noun}",
                pens=drawn_pens(results, references),
            )


def size_section(
    results: Results, references: Collection[str], panels: Sequence[tuple[str, str, str]]
) -> Section:
    """Each headline by size. A panel is a title, a breakdown, and what its groups start with."""
    drawn, plots = drawn_pens(results, references), []
    for title, by, prefix in panels:
        ends = {x.removeprefix(prefix) for x, _ in results.measured(by) if x.startswith(prefix)}
        sizes = sorted(int(end) for end in ends if end.isdigit())
        groups = {f"{prefix}{size}": f"{size:,}" for size in sizes}
        for metric in results.headlines:
            name = f"{metric.name} by size {prefix}"
            plots.append(
                _plot(results, metric, by, groups, kind="sizes", name=name, title=title, pens=drawn)
            )
    grids = [heat_map(results, "size", [x.name], metric_title(x)) for x in results.headlines]
    figures = [charts.chart(plot) for plot in plots if plot.drawn]
    legend = [(system, charts.swatch(pen)) for system, pen in drawn.items()]
    more = list(results.submissions)[MAX_SYSTEMS:]
    remarks = [f"Not in the charts: {', '.join(more)}."] * bool(more and figures)
    return Section("size", [x for x in grids if x.columns], figures, legend, remarks=remarks)
