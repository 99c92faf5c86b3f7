"""Score rows as text. Names come from users' files, so each format escapes them."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from sentiforge.errors import UsageError
from sentiforge.escaping import escape_markdown, printable
from sentiforge.reports.comparisons import comparison_text, paper_table
from sentiforge.reports.grids import LEGEND, score_grids
from sentiforge.reports.markup import csv_table, escape_latex, latex_table, markdown_table
from sentiforge.reports.terminal import terminal_table

if TYPE_CHECKING:
    from sentiforge.eval.comparing import Comparison

Format = Literal["table", "json", "csv", "markdown", "latex"]


def format_scores(rows: Sequence[Any], style: Format = "table", *, width: int = 100) -> str:
    """The rows in one format, without a final newline. Only `table` heeds `width`."""
    if style == "json":
        return json.dumps(list(rows), indent=2, allow_nan=False)
    if style == "csv":
        return csv_table(rows)
    signature = "Signature: " + printable(rows[0]["signature"])
    if style == "table":
        blocks = [terminal_table(*table, width) for table in score_grids(rows, printable)]
        return "\n\n".join([*blocks, f"{LEGEND}\n{signature}"])
    if style == "markdown":
        blocks = [markdown_table(*table) for table in score_grids(rows, escape_markdown)]
        return "\n\n".join([*blocks, LEGEND, escape_markdown(signature)])
    if style == "latex":
        blocks = [latex_table(*table) for table in score_grids(rows, escape_latex)]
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
        return paper_table(comparison)
    if style in ("json", "csv"):
        return format_scores(comparison.rows, style)
    if style not in ("table", "markdown"):
        raise _unknown_format(style)
    return comparison_text(comparison, style, width)
