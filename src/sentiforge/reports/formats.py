"""Score rows as text. Names come from users' files, so each format escapes them."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from rich.cells import cell_len

from sentiforge.errors import UsageError
from sentiforge.escaping import escape_markdown, printable
from sentiforge.release import Row

if TYPE_CHECKING:
    from sentiforge.eval.comparing import Comparison

Format = Literal["table", "json", "csv", "markdown", "latex"]
Grid = list[list[str]]

LEGEND = "In brackets: 95% cluster-bootstrap intervals. A dash: undefined."
GAP_LEGEND = (
    "Difference: system minus other, with a 95% paired cluster-bootstrap interval.\n"
    "p: Holm-corrected over all the rows. A gap counts as real if p is below 0.05."
)
COUNTS = ("tp", "fn", "tn", "fp")
# These describe the file more than the system, so tables spend no width on their intervals.
WITHOUT_INTERVAL = ("format_rate", "valid_rate", "coverage")
MAX_OCCASIONAL_LINES = 2
PAPER_NAMES = {
    "macro_f1": "Macro F1",
    "nrmse": "NRMSE",
    "rnrmse": "RNRMSE",
    "exact_match": "Exact match",
    "accuracy": "Accuracy",
}
LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After a row's closing \\, LaTeX would read [ or * as an option.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def format_scores(rows: Sequence[Row], style: Format = "table", *, width: int = 100) -> str:
    """The rows in one format, without a final newline. Only `table` heeds `width`."""
    if style == "json":
        return json.dumps(list(rows), indent=2, allow_nan=False)
    if style == "csv":
        return _csv(rows)
    signature = "Signature: " + printable(rows[0]["signature"])
    if style == "table":
        blocks = [_terminal(*table, width) for table in _tables(rows, printable)]
        return "\n\n".join([*blocks, f"{LEGEND}\n{signature}"])
    if style == "markdown":
        blocks = [_markdown(*table) for table in _tables(rows, escape_markdown)]
        return "\n\n".join([*blocks, LEGEND, escape_markdown(signature)])
    if style == "latex":
        blocks = [_latex(*table) for table in _tables(rows, escape_latex)]
        return "\n\n".join([f"% Needs booktabs. {LEGEND}\n% {signature}", *blocks])
    raise _unknown_format(style)


def _unknown_format(style: str) -> UsageError:
    return UsageError(
        f"there is no format {style!r}", remedy="Choose table, json, csv, markdown or latex"
    )


def format_comparison(
    comparison: "Comparison", style: Format = "table", *, width: int = 100
) -> str:
    """As `format_scores`. `latex` shows the scores, and `json` and `csv` the differences."""
    if style == "latex":
        return _paper_table(comparison)
    if style in ("json", "csv"):
        return format_scores(comparison.rows, style)
    if style not in ("table", "markdown"):
        raise _unknown_format(style)
    escape = printable if style == "table" else escape_markdown
    [(scores, _)] = _tables(comparison.scores, escape)
    gaps = [["metric", "system", "other", "difference", "p"]]
    for row in comparison.rows:
        gaps.append([*(escape(row[key]) for key in gaps[0][:3]), *_gap_cells(row)])
    signature = escape(f"Signature: {comparison.signature}")
    findings = [escape(sentence) for sentence in comparison.findings()]
    if style == "table":
        tables = [_terminal(scores, 1, width), _terminal(gaps, 3, width)]
        return "\n\n".join([*tables, f"{LEGEND}\n{GAP_LEGEND}\n{signature}", "\n".join(findings)])
    _embolden(scores, comparison, lambda value: f"**{value}**", lambda bounds: bounds)
    legend = f"{LEGEND} Bold: the best, and those not significantly worse."
    tables = [_markdown(scores, 1), legend, _markdown(gaps, 3), GAP_LEGEND]
    return "\n\n".join([*tables, signature, *findings])


def _gap_cells(row: Row) -> tuple[str, str]:
    if row["p"] is None:
        return "-" if row["value"] is None else f"{row['value']:+.3f}", "-"
    p = "<0.001" if row["p"] < 0.001 else f"{row['p']:.3f}"
    return f"{row['value']:+.3f} ({row['low']:+.3f} to {row['high']:+.3f})", p


def _embolden(
    grid: Grid, comparison: "Comparison", bold: Callable[[str], str], small: Callable[[str], str]
) -> None:
    """Mark the leaders in a grid with a line per system and a column per metric."""
    for system, cells in zip(comparison.coverage, grid[1:], strict=True):
        for column, leaders in enumerate(comparison.leaders.values(), start=1):
            value, _, bounds = cells[column].partition(" ")
            value = bold(value) if system in leaders else value
            cells[column] = f"{value} {small(bounds)}" if bounds else value


def _paper_table(comparison: "Comparison") -> str:
    [(grid, _)] = _tables(comparison.scores, escape_latex)
    _embolden(
        grid,
        comparison,
        lambda value: rf"\textbf{{{value}}}",
        lambda bounds: rf"{{\scriptsize {bounds}}}",
    )
    grid[0] = ["System"] + [
        escape_latex(PAPER_NAMES.get(metric, metric))
        + (r" $\downarrow$" if metric in comparison.lower_is_better else r" $\uparrow$")
        for metric in comparison.leaders
    ]
    caption = [
        r"Scores with 95\% cluster-bootstrap intervals. Bold: the best, and those not",
        r"significantly worse (paired cluster bootstrap, Holm-corrected, $\alpha = 0.05$).",
        *map(escape_latex, comparison.caveats()),
    ]
    return "\n".join(
        [
            f"% Needs booktabs.\n% Signature: {printable(comparison.signature)}",
            "\\begin{table}[tbp]\n\\centering\n\\small",
            _latex(grid, 1),
            "\\caption{" + "\n".join(caption) + "}",
            r"\end{table}",
        ]
    )


def escape_latex(text: str) -> str:
    # Two hyphens would join into a dash.
    return re.sub("-(?=-)", "-{}", printable(text).translate(LATEX_ESCAPES))


def escape_spreadsheet(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
    return re.sub(r'(^|;)(?=[ "]*[=+\-@])', r"\1'", printable(text))


def _csv(rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(escape_spreadsheet(v) if isinstance(v, str) else v for v in row.values())
    return text.getvalue().removesuffix("\n")


def _tables(rows: Sequence[Row], escape: Callable[[str], str]) -> Iterator[tuple[Grid, int]]:
    """For each breakdown, a grid with a column per metric, and how many label columns lead it."""
    several_systems = len({row["system"] for row in rows}) > 1
    breakdowns: dict[str, dict[str, dict[str, dict[str, Row]]]] = {}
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
            names = [escape(first[key]) for key in labels]
            cells = names + [_cell(line.get(metric)) for metric in columns]
            own = [[escape(metric), _cell(line[metric])] for metric in line if metric in occasional]
            for pair in own or [["-", "-"] if occasional else []]:
                grid.append(cells + pair)
                cells = names + [""] * len(columns)
        yield grid, len(labels)


def _cell(row: Row | None) -> str:
    if row is None or row["value"] is None:
        return "-"
    if row["metric"] in COUNTS:
        return str(row["value"])
    if row["low"] is None or row["metric"] in WITHOUT_INTERVAL:
        return f"{row['value']:.3f}"
    return f"{row['value']:.3f} ({row['low']:.3f}-{row['high']:.3f})"


def _terminal(grid: Grid, labels: int, width: int) -> str:
    """Plain text that is never cut. Columns that do not fit go on in a table below."""
    # A metric's name and its value stay together.
    last = len(grid[0]) - (2 if grid[0][-2:] == ["metric", "value"] else 1)
    for end in (len(grid[0]), *range(last, labels, -1)):
        lines = _lay_out([cells[:end] for cells in grid], labels, width)
        if max(map(cell_len, lines)) > width:
            continue
        if end < len(grid[0]):
            rest = [cells[:labels] + cells[end:] for cells in grid]
            lines += "", _terminal(rest, labels, width)
        return "\n".join(lines)
    return "\n".join(_lay_out(grid, labels, width))


def _lay_out(grid: Grid, labels: int, width: int) -> list[str]:
    """One table's lines. Short of width, it stacks intervals, then headings."""
    lines, heading_lines = _align(grid), 1
    if max(map(cell_len, lines)) > width:
        stacked = grid[:1]
        for cells in grid[1:]:
            split = [cell.partition(" ") for cell in cells[labels:]]
            stacked.append(cells[:labels] + [value for value, _, _ in split])
            if any(bounds for _, _, bounds in split):
                stacked.append([""] * labels + [bounds for _, _, bounds in split])
        lines = _align(stacked)
        if max(map(cell_len, lines)) > width:
            words = [heading.partition("_") for heading in grid[0][labels:]]
            upper = grid[0][:labels] + [first for first, _, _ in words]
            lower = [""] * labels + [rest for _, _, rest in words]
            narrow = _align([upper, lower, *stacked[1:]])
            if max(map(cell_len, narrow)) <= width:
                lines, heading_lines = narrow, 2
    lines.insert(heading_lines, "-" * max(map(cell_len, lines)))
    return lines


def _align(grid: Grid) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)
        ).rstrip()
        for cells in grid
    ]


def _markdown(grid: Grid, labels: int) -> str:
    rule = ["---"] * labels + ["---:"] * (len(grid[0]) - labels)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (grid[0], rule, *grid[1:]))


def _latex(grid: Grid, labels: int) -> str:
    heading, *body = (
        " & ".join(cells[:labels] + [cell.replace("-", "--") for cell in cells[labels:]]) + r" \\"
        for cells in grid
    )
    begin = r"\begin{tabular}{" + "l" * labels + "r" * (len(grid[0]) - labels) + "}"
    return "\n".join(
        [begin, r"\toprule", heading, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    )
