"""The two halves of an aggregation prompt."""

from collections.abc import Sequence

from sentiforge.builders.corpus import LabelSchema
from sentiforge.entry_lines import LABELS_SHOWN, entry_block
from sentiforge.release import Row
from sentiforge.templates import render

PROMPT_STYLES = ("standard", "no-instruction", "one-shot", "explain", LABELS_SHOWN)


def write_context(schema: LabelSchema, entries: Sequence[Row], style: str) -> str:
    block = entry_block(entries, style)
    end_marker = "=== End of the entries ==="
    while end_marker in block:
        end_marker = f"={end_marker}="
    return render(
        "aggregation/context.j2",
        schema=schema,
        style=style,
        size=len(entries),
        block=block,
        end_marker=end_marker,
    )


def write_query(question: str, answer_type: str, style: str) -> str:
    return render("aggregation/query.j2", question=question, answer_type=answer_type, style=style)
