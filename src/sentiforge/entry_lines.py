"""How a sample's entries stand in a prompt. Builders write this form and `validate` checks it."""

import re
from collections.abc import Iterable

from sentiforge.release import Row
from sentiforge.templates import quote

BULLET = "- "
LABELS_SHOWN = "labels-shown"
_LINE_BREAKS = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def one_line(text: str) -> str:
    """Replace each run of line breaks with a space, and change nothing else."""
    return _LINE_BREAKS.sub(" ", text)


def entry_block(entries: Iterable[Row], style: str) -> str:
    """One line an entry. The bullet keeps any text from passing for a line of the prompt."""
    return "\n".join(f"{BULLET}{_tags(entry, style)}{entry['text']}" for entry in entries)


def _tags(entry: Row, style: str) -> str:
    tags = "" if entry["target"] is None else f"(target: {quote(entry['target'])}) "
    if style == LABELS_SHOWN:
        tags += f"(labels: [{', '.join(map(quote, entry.get('labels') or ()))}]) "
    return tags
