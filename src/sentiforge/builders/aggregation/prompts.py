"""The two halves of an aggregation prompt."""

from collections.abc import Sequence

from sentiforge.core.text import BULLET, end_marker
from sentiforge.corpora.corpus import LabelSchema
from sentiforge.records import EntryRow
from sentiforge.templates import quote, render

LABELS_SHOWN = "labels-shown"
PROMPT_STYLES = ("standard", "no-instruction", "one-shot", "explain", LABELS_SHOWN)


def write_context(schema: LabelSchema, entries: Sequence[EntryRow], style: str) -> str:
    block = entry_block(entries, style)
    return render(
        "aggregation/context.j2",
        schema=schema,
        style=style,
        size=len(entries),
        block=block,
        end_marker=end_marker(block),
    )


def write_query(question: str, answer_type: str, style: str) -> str:
    return render("aggregation/query.j2", question=question, answer_type=answer_type, style=style)


def entry_block(entries: Sequence[EntryRow], style: str) -> str:
    return "\n".join(f"{BULLET}{_tags(entry, style)}{entry['text']}" for entry in entries)


def _tags(entry: EntryRow, style: str) -> str:
    tags = "" if entry["target"] is None else f"(target: {quote(entry['target'])}) "
    if style == LABELS_SHOWN:
        tags += f"(labels: [{', '.join(map(quote, entry.get('labels') or ()))}]) "
    return tags
