"""Tables as CSV, Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

from sentiforge.core.text import printable
from sentiforge.reports.terminal import Grid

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


def escape_latex(text: str) -> str:
    # Two hyphens would join into a dash.
    return re.sub("-(?=-)", "-{}", printable(text).translate(LATEX_ESCAPES))


def escape_spreadsheet(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
    return re.sub(r'(^|;)(?=[ "]*[=+\-@])', r"\1'", printable(text))


def csv_table(rows: Sequence[Mapping[str, Any]]) -> str:
    if not rows:
        return ""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(escape_spreadsheet, rows[0]))
    for row in rows:
        writer.writerow(escape_spreadsheet(v) if isinstance(v, str) else v for v in row.values())
    return text.getvalue().removesuffix("\n")


def markdown_table(grid: Grid, labels: int) -> str:
    rule = ["---"] * labels + ["---:"] * (len(grid[0]) - labels)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (grid[0], rule, *grid[1:]))


def latex_table(grid: Grid, labels: int) -> str:
    heading, *body = (
        " & ".join(cells[:labels] + [cell.replace("-", "--") for cell in cells[labels:]]) + r" \\"
        for cells in grid
    )
    begin = r"\begin{tabular}{" + "l" * labels + "r" * (len(grid[0]) - labels) + "}"
    return "\n".join(
        [begin, r"\toprule", heading, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    )
