"""How a sample's entries stand in a prompt. Builders write this form and `validate` checks it."""

import re
from collections import Counter
from collections.abc import Iterable

from sentiforge.records import EntryRow

BULLET = "- "
"""Starts each entry's line, so that no text can pass for a line of the prompt."""
_LINE_BREAKS = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def one_line(text: str) -> str:
    """Replace each run of line breaks with a space, and change nothing else."""
    return _LINE_BREAKS.sub(" ", text)


def end_marker(block: str) -> str:
    """A closing line, lengthened until no entry holds it."""
    marker = "=== End of the entries ==="
    while marker in block:
        marker = f"={marker}="
    return marker


def text_key(text: str) -> str:
    """The same for texts that differ only in case and white space."""
    return " ".join(text.casefold().split())


def samples_per_text(entries: Iterable[EntryRow]) -> Counter[str]:
    places = {(text_key(entry["text"]), entry["sample_id"]) for entry in entries}
    return Counter(text for text, _ in places)
