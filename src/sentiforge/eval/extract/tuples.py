"""Reads a list of tuples of strings. The grammar is matched, so nothing is evaluated or nested."""

import json
import re
from itertools import pairwise

from sentiforge.eval.extract.decoration import unwrap
from sentiforge.eval.extract.prose import FINAL_MARKER, MARKER, REFUSAL, before_next_question

MAX_LENGTH = 100_000

Rows = list[list[str]]

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
# Also curly quotes, and the unescaped apostrophe of 'chef's menu'.
_LOOSE_STRING = rf"'(?:[^'\\\n]|\\.|(?<=\w)'(?=\w))*+'|{_STRING}|“[^“”\n]*+”|‘[^‘\n]*?’(?!\w)"


def _row(string: str) -> str:
    fields = rf"\s*+(?>{string})(?:\s*+,\s*+(?>{string}))++\s*+,?\s*+"
    return rf"(?:\({fields}\)|\[{fields}\])"


def _list(row: str) -> str:
    return rf"\[\s*+(?:{row}(?:\s*+,\s*+{row})*+\s*+,?\s*+)?\]"


_STRICT_LIST = re.compile(_list(_row(_STRING)))
_LOOSE_ROW = _row(_LOOSE_STRING)
_LOOSE_LIST = re.compile(_list(_LOOSE_ROW))
_BARE_ROWS = re.compile(rf"{_LOOSE_ROW}(?:[\s,]*+(?:(?:[-*]|\d{{1,3}}\.) )?{_LOOSE_ROW})*+")
_OPENING = re.compile(r"""\[\s*+[\[(\]]|\(\s*+['"“‘]""")
_POLARITIES = {"positive", "negative", "neutral", "conflict"}
_TOKEN = re.compile(rf"{_LOOSE_STRING}|[)\]]")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}


def read_strict(text: str) -> Rows | None:
    if len(text) > MAX_LENGTH or not _STRICT_LIST.fullmatch(text):
        return None
    return _decode(text)


def read_lenient(text: str, *, cut: bool = False) -> Rows | None:
    rows = read_strict(text)
    if rows is None and len(text := unwrap(text)) <= MAX_LENGTH:
        text = before_next_question(text) or text
        if cut and not _LOOSE_LIST.match(_after_marker(text)):
            return None  # More bare tuples might have followed, and a list in prose may be a draft.
        rows = _search(text)
        if rows is None:
            rows = _bare_lists(_after_marker(text).removesuffix("."))
    return None if rows is None else _with_lower_polarity(rows)


def _after_marker(text: str) -> str:
    unstyled = text.replace("**:", ":  ")
    marker = FINAL_MARKER.search(unstyled) or MARKER.search(unstyled)
    is_marked = marker and not _OPENING.search(text, 0, marker.start())
    return (text[marker.end() :] if marker and is_marked else text).lstrip("*-` \n")


def _bare_lists(text: str) -> Rows | None:
    """["soup", "positive"] is a row, and not a list of spans, if it alone ends in a polarity."""
    rows = _decode(f"({text})") if _BARE_ROWS.fullmatch(text) else None
    for row in rows or ():
        *spans, polarity = (field.strip().lower() for field in row)
        if polarity not in _POLARITIES or _POLARITIES.intersection(spans):
            return None
    return rows


def _with_lower_polarity(rows: Rows) -> Rows:
    return [[*row[:-1], row[-1].strip().lower()] for row in rows]


def _search(text: str) -> Rows | None:
    """The list that follows every "answer:", or else the one list in the text."""
    # Blanking emphasis keeps positions, so spans are still cut from the text as written.
    unstyled = text.replace("**:", ":  ")
    for marker in (FINAL_MARKER, MARKER):
        ends = [match.end() for match in marker.finditer(unstyled)]
        passages = [text[start:stop] for start, stop in pairwise([*ends, len(text)])]
        if answers := [_sole_literal(part) for part in passages if _OPENING.search(part)]:
            if marker is MARKER and _OPENING.match(text):
                return _sole_literal(text)
            return _agreed(answers)
    return _sole_literal(text)


def _sole_literal(text: str) -> Rows | None:
    lists: list[Rows | None] = []
    bare: list[Rows | None] = []
    position = 0
    while opening := _OPENING.search(text, position):
        before = text[position : opening.start()]
        is_list = opening[0][0] == "["
        literal = (_LOOSE_LIST if is_list else _BARE_ROWS).match(text, opening.start())
        if literal is None and lists and not is_list:
            position = opening.end()  # A quotation in brackets, in the reason after the list.
            break
        # Part of a cut-off, nested or computed list is not the answer.
        if literal is None or before.count("[") > before.count("]") or REFUSAL.search(before):
            return None
        (lists if is_list else bare).append(_decode(literal[0]))
        position = literal.end()
    if lists and "[(" in text[position:]:
        return None
    # Beside a list, bare tuples are its explanation.
    return _agreed(lists or bare)


def _agreed(answers: list[Rows | None]) -> Rows | None:
    distinct = {
        None if rows is None else frozenset(map(tuple, _with_lower_polarity(rows)))
        for rows in answers
    }
    return answers[0] if len(distinct) == 1 else None


def _decode(literal: str) -> Rows | None:
    """The rows of a literal that the grammar has matched."""
    rows = _as_json(literal)
    if rows is None:
        rows, row = [], []
        for token in _TOKEN.findall(literal):
            if len(token) > 1:
                row.append(_ESCAPE.sub(_unescape, token[1:-1]))
            elif row:
                rows.append(row)
                row = []
    try:
        # Joins escaped surrogate pairs, and refuses a lone half, which no file could hold.
        return [[_whole_characters(field) for field in row] for row in rows]
    except UnicodeError:
        return None


def _as_json(literal: str) -> Rows | None:
    try:
        rows: Rows = json.loads(literal)
    except ValueError:
        return None
    return rows


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, match[0])


def _whole_characters(text: str) -> str:
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16")
