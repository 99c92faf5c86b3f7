"""Keeps users' text as text in a terminal and in Markdown."""

import re


def printable(text: str) -> str:
    """Spell out line breaks, terminal escapes and other control characters."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def escape_markdown(text: str) -> str:
    """Text that stays text in a Markdown paragraph or table cell."""
    # An underscore inside a word marks nothing up, and most metric names have one.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
