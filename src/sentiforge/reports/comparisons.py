"""A comparison as text, and as a table for a paper."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from sentiforge.core.text import escape_markdown, printable
from sentiforge.records import DifferenceRow, value_of
from sentiforge.reports.costs import method_notes
from sentiforge.reports.grids import LEGEND, score_grids
from sentiforge.reports.markup import escape_latex, latex_table, markdown_table
from sentiforge.reports.terminal import Grid, terminal_table

if TYPE_CHECKING:
    from sentiforge.eval.comparing import Comparison

GAP_LEGEND = (
    "Difference: system minus other, with a 95% paired cluster-bootstrap interval.\n"
    "p: Holm-corrected over all the rows. A gap counts as real if p is below 0.05."
)


def comparison_text(
    comparison: "Comparison", style: Literal["table", "markdown"], width: int
) -> str:
    escape = printable if style == "table" else escape_markdown
    [(scores, _)] = score_grids(comparison.scores, escape)
    gaps = [["metric", "system", "other", "difference", "p"]]
    for row in comparison.rows:
        gaps.append([*(escape(value_of(row, key)) for key in gaps[0][:3]), *_gap_cells(row)])
    signature = escape(f"Signature: {comparison.signature}")
    findings = [escape(x) for x in (*comparison.findings(), *method_notes(comparison.settings))]
    if style == "table":
        blocks = [terminal_table(scores, 1, width), f"{LEGEND}\n{signature}"]
        if comparison.rows:
            blocks[1:] = [terminal_table(gaps, 3, width), f"{LEGEND}\n{GAP_LEGEND}\n{signature}"]
        return "\n\n".join(filter(None, [*blocks, "\n".join(findings)]))
    _embolden(scores, comparison, lambda value: f"**{value}**", lambda bounds: bounds)
    legend = f"{LEGEND} Bold: the best, and those not significantly worse."
    tables = [markdown_table(scores, 1), legend]
    if comparison.rows:
        tables += [markdown_table(gaps, 3), GAP_LEGEND]
    return "\n\n".join([*tables, signature, *findings])


def _gap_cells(row: DifferenceRow) -> tuple[str, str]:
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


def paper_table(comparison: "Comparison") -> str:
    [(grid, _)] = score_grids(comparison.scores, escape_latex)
    _embolden(
        grid,
        comparison,
        lambda value: rf"\textbf{{{value}}}",
        lambda bounds: rf"{{\scriptsize {bounds}}}",
    )
    grid[0] = ["System"] + [
        escape_latex(comparison.metrics[metric].title)
        + (r" $\downarrow$" if metric in comparison.lower_is_better else r" $\uparrow$")
        for metric in comparison.leaders
    ]
    caption = [
        r"Scores with 95\% cluster-bootstrap intervals. Bold: the best, and those not",
        r"significantly worse (paired cluster bootstrap, Holm-corrected, $\alpha = 0.05$).",
        *map(escape_latex, comparison.caveats()),
        *map(escape_latex, method_notes(comparison.settings)),
    ]
    return "\n".join(
        [
            f"% Needs booktabs.\n% Signature: {printable(comparison.signature)}",
            "\\begin{table}[tbp]\n\\centering\n\\small",
            latex_table(grid, 1),
            "\\caption{" + "\n".join(caption) + "}",
            r"\end{table}",
        ]
    )
