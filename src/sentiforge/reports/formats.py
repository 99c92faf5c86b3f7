"""Score rows as text. Names come from users' files, so each format escapes them."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from sentiforge.core.errors import UsageError
from sentiforge.core.text import escape_markdown, printable
from sentiforge.eval.floors import floor_sentence
from sentiforge.eval.scoring import Scores
from sentiforge.eval.spend import Spend
from sentiforge.reports.comparisons import comparison_text, paper_table
from sentiforge.reports.costs import COST_LEGEND, spend_grid, with_spend
from sentiforge.reports.grids import LEGEND, _cell, score_grids
from sentiforge.reports.markup import csv_table, escape_latex, latex_table, markdown_table
from sentiforge.reports.terminal import terminal_table

if TYPE_CHECKING:
    from sentiforge.eval.comparing import Comparison

Format = Literal["table", "json", "csv", "markdown", "latex"]


def format_scores(
    rows: Sequence[Any],
    style: Format = "table",
    *,
    width: int = 100,
    spend: Mapping[str, Spend] | None = None,
) -> str:
    """The rows in one format, without a final newline. Only `table` heeds `width`.

    `spend` adds columns to `json` and `csv`, and a table to the others.
    """
    if spend and style in ("json", "csv"):
        rows = with_spend(rows, spend)
    elif spend:
        return f"{format_scores(rows, style, width=width)}\n\n{_spend_table(spend, style, width)}"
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
    raise unknown_format(style)


def _spend_table(spend: Mapping[str, Spend], style: Format, width: int) -> str:
    if style == "latex":
        return f"% {COST_LEGEND}\n{latex_table(spend_grid(spend, escape_latex), 1)}"
    if style == "markdown":
        return f"{markdown_table(spend_grid(spend, escape_markdown), 1)}\n\n{COST_LEGEND}"
    return f"{terminal_table(spend_grid(spend, printable), 1, width)}\n\n{COST_LEGEND}"


def unknown_format(style: str) -> UsageError:
    return UsageError(
        f"there is no format {style!r}", remedy="Choose table, json, csv, markdown or latex"
    )


def format_comparison(
    comparison: "Comparison", style: Format = "table", *, width: int = 100, cost: bool = False
) -> str:
    """As `format_scores`. `latex` shows the scores, and `json` and `csv` the differences."""
    if style in ("json", "csv"):
        return format_scores(comparison.rows, style, spend=comparison.spend if cost else None)
    if style == "latex":
        text = paper_table(comparison)
    elif style in ("table", "markdown"):
        text = comparison_text(comparison, style, width)
    else:
        raise unknown_format(style)
    return f"{text}\n\n{_spend_table(comparison.spend, style, width)}" if cost else text


def headline(scores: Scores) -> str:
    """One system's headline scores and their floor, and where to find the rest."""
    rows = {row["metric"]: row for row in scores.rows if row["by"] == "all"}
    lines = []
    for name, row in rows.items():
        if scores.metrics[name].headline and row["n"]:
            interval = _cell(row).replace("(", "(95% interval ")
            lines.append(f"{name}: {interval} on {row['n']:,} items")
    if scores.judged and not scores.withheld:
        lines.append(floor_sentence(scores.judged))
    valid = rows["valid_rate"]["value"] or 0
    share = "100%" if valid == 1 else f"{min(valid, 0.999):.1%}"
    rest = "`sentiforge score` gives every metric, and breakdowns."
    if scores.withheld:
        rest = "The answers are withheld, so there is no score."
    return "\n".join(map(printable, [*lines, f"Usable replies: {share}. {rest}"]))
