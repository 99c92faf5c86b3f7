"""Score rows arranged in grids, which every format for people shares."""

from collections.abc import Callable, Iterator, Sequence

from sentiforge.core.metrics import FILE_CHECKS
from sentiforge.records import ScoreRow, value_of
from sentiforge.reports.terminal import Grid

LEGEND = "In brackets: 95% cluster-bootstrap intervals. A dash: undefined."
MAX_OCCASIONAL_LINES = 2


def score_grids(
    rows: Sequence[ScoreRow], escape: Callable[[str], str]
) -> Iterator[tuple[Grid, int]]:
    """For each breakdown, a grid with a column per metric, and how many label columns lead it."""
    several_systems = len({row["system"] for row in rows}) > 1
    breakdowns: dict[str, dict[str, dict[str, dict[str, ScoreRow]]]] = {}
    for row in rows:
        systems = breakdowns.setdefault(row["by"], {}).setdefault(row["group"], {})
        systems.setdefault(row["system"], {})[row["metric"]] = row
    for by, groups in breakdowns.items():
        labels = {} if by == "all" else {"group": by}
        if by == "all" or several_systems:
            labels["system"] = "system"
        lines = [line for systems in groups.values() for line in systems.values()]
        metrics = list(dict.fromkeys(metric for line in lines for metric in line))
        # Metrics that only some groups have would be columns of dashes, so they share two.
        occasional = [metric for metric in metrics if not all(metric in line for line in lines)]
        if len(occasional) > MAX_OCCASIONAL_LINES and len(fullest := max(lines, key=len)) == len(
            metrics
        ):
            # A few groups lack what the others have, and a line per metric would bury them.
            metrics, occasional = list(fullest), []
        columns = [metric for metric in metrics if metric not in occasional]
        headings = [*labels.values(), *columns, *(("metric", "value") if occasional else ())]
        grid = [[escape(heading) for heading in headings]]
        for line in lines:
            first = next(iter(line.values()))
            names = [escape(value_of(first, key)) for key in labels]
            cells = names + [_cell(line.get(metric)) for metric in columns]
            own = [[escape(metric), _cell(line[metric])] for metric in line if metric in occasional]
            for pair in own or [["-", "-"] if occasional else []]:
                grid.append(cells + pair)
                cells = names + [""] * len(columns)
        yield grid, len(labels)


def _cell(row: ScoreRow | None) -> str:
    if row is None or row["value"] is None:
        return "-"
    if isinstance(row["value"], int):
        return str(row["value"])
    if row["low"] is None or any(row["metric"] == x.name for x in FILE_CHECKS):
        return f"{row['value']:.3f}"
    between = " to " if row["low"] < 0 else "-"
    return f"{row['value']:.3f} ({row['low']:.3f}{between}{row['high']:.3f})"
