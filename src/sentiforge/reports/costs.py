"""Each system's time, tokens and cost, and whether it used a method of its own."""

from collections.abc import Mapping, Sequence
from typing import Any

from sentiforge.eval.spend import Spend
from sentiforge.records import Row
from sentiforge.reports.table import TableCell, TableRow, TextTable

COST_LEGEND = "Time, tokens and cost cover each whole file, failed attempts included."


def spend_text(name: str, value: float | None) -> str:
    """One field of a `Spend`. A small amount never reads as 0."""
    if value is None:
        return "-"
    if name.endswith("_tokens"):
        return f"{value:,}"
    if 0 < value < 1:
        return f"{value:.{max(2, 2 - int(f'{value:e}'.partition('e')[2]))}f}"
    return f"{value:,.2f}" if name == "cost" else f"{value:,.1f}"


def cost_table(spend: Mapping[str, Spend]) -> TextTable:
    rows = [
        TableRow([name], [TableCell(spend_text(*each)) for each in own._asdict().items()])
        for name, own in spend.items()
    ]
    return TextTable(["system"], [name.replace("_", " ") for name in Spend._fields], rows)


def with_spend(rows: Sequence[Row], spend: Mapping[str, Spend]) -> list[dict[str, Any]]:
    """Score rows with their system's spend. A row of differences also gets the other's."""
    return [
        {
            **row,
            **{
                prefix + name: value
                for column, prefix in (("system", ""), ("other", "other_"))
                if column in row
                for name, value in spend.get(row[column], Spend())._asdict().items()
            },
        }
        for row in rows
    ]


def has_custom_method(settings: Row | None) -> str:
    """`own method`, `own prompt`, or nothing for a system that got the release's prompts."""
    settings = settings or {}
    if isinstance(model := settings.get("model"), str) and model.startswith("chat:"):
        return "own method"
    changed = any(settings.get(key) is not None for key in ("system", "prompt_template"))
    return "own prompt" if changed else ""


def method_notes(settings: Mapping[str, Row | None]) -> list[str]:
    return [
        f"{name} used its {own}." for name in settings if (own := has_custom_method(settings[name]))
    ]
