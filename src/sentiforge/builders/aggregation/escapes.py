"""Undoes the escaping that the tweet corpora picked up on their way through JSON, CSV and HTML."""

import html
import re
from html.entities import html5

# Some texts have backslashes for quotation marks, and \nice\ starts with no line break.
_LINE_BREAK = re.compile(r'\\[nr](?![a-z][^\\]*\\(?![nru"]))')
_CODE_UNITS = re.compile(r"(?:\\+u[0-9a-fA-F]{4})+")
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w+;)")
_QUOTES = re.compile(r'(?:\\?")+')


def decode_escapes(text: str) -> str:
    text = _CODE_UNITS.sub(_characters, _LINE_BREAK.sub("\n", text))
    return _QUOTES.sub('"', _ENTITY.sub(_entity, text))


def _characters(match: re.Match[str]) -> str:
    """A surrogate pair is one character, and half of one is dropped."""
    units = bytes.fromhex(match[0].replace("\\", "").replace("u", ""))
    return units.decode("utf-16-be", "ignore").replace("\0", " ")


def _entity(match: re.Match[str]) -> str:
    # On a whole text, html.unescape would turn "all&nothing" into "all¬hing".
    known = match[1].startswith("#") or match[1] in html5
    return html.unescape(f"&{match[1]}") if known else f"&{match[1]}"
