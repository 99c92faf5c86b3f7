"""The ranked table, with the first metric's intervals drawn to scale."""

from typing import NamedTuple

from sentiforge.release import Row
from sentiforge.reports.parts import (
    ERRORS,
    LOWER_IS_BETTER,
    Cell,
    Column,
    Layout,
    interval_text,
    metric_title,
)
from sentiforge.reports.results import Results

FILE_CHECKS = ("format_rate", "valid_rate", "coverage")


class Score(NamedTuple):
    cell: Cell
    mark: str = ""
    """`best`, or `tie` for a system that is not significantly worse."""
    bar: tuple[float, ...] = ()
    """Low, value and high, in hundredths of the column's scale."""


class Standing(NamedTuple):
    system: str
    rank: int | None
    scores: list[Score]


class Leaderboard(NamedTuple):
    columns: list[Column]
    standings: list[Standing]


def leaderboard(results: Results, layout: Layout) -> Leaderboard:
    wanted = dict.fromkeys((*layout.headline, *layout.further, "valid_rate", "coverage"))
    metrics = [
        metric for metric in wanted if any(results.row(x, metric) for x in results.submissions)
    ]
    by_metric = [_scores(results, metric, metric == metrics[0]) for metric in metrics]
    firsts = [by_metric[0][system].cell.value for system in results.submissions]
    # Equal scores share a rank.
    ranks = {
        system: firsts.index(value) + 1
        for system, value in zip(results.submissions, firsts, strict=True)
        if not results.release.withheld
    }
    return Leaderboard(
        [Column(metric_title(metric), ascending=metric in LOWER_IS_BETTER) for metric in metrics],
        [
            Standing(system, ranks.get(system), [scores[system] for scores in by_metric])
            for system in results.ranking
        ],
    )


def _scores(results: Results, metric: str, drawn: bool) -> dict[str, Score]:
    rows = {system: row for system in results.ranking if (row := results.row(system, metric))}
    scale = 1.0
    if metric in ERRORS:
        scale = max(row["high"] or row["value"] for row in rows.values()) or 1.0
    leading = {
        name: rows[name]["value"] for name in results.leaders.get(metric, ()) if name in rows
    }
    best = (min if metric in LOWER_IS_BETTER else max)(leading.values(), default=None)
    scores = dict.fromkeys(results.ranking, Score(Cell()))
    for system, row in rows.items():
        value, hint = row["value"], f"{row['n']:,} items"
        if metric in FILE_CHECKS:
            scores[system] = Score(Cell(_percentage(value), value, hint=hint))
            continue
        mark = "" if system not in leading else "best" if value == best else "tie"
        cell = Cell(f"{value:.3f}", value, interval_text(row), hint=hint)
        scores[system] = Score(cell, mark, _bar(row, scale) if drawn else ())
    return scores


def _percentage(share: float) -> str:
    """Only a complete file reads 100%."""
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def _bar(row: Row, scale: float) -> tuple[float, ...]:
    points = (row["value"] if row[key] is None else row[key] for key in ("low", "value", "high"))
    return tuple(round(100 * point / scale, 1) for point in points)
