"""fastText's lines of `__label__name text`."""

import re
from array import array

from sentiforge.tables.table import Cell, Table, check_shape
from sentiforge.tables.text_file import TextFile

_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


def looks_like_fasttext(file: TextFile) -> bool:
    first = next(filter(str.strip, file.open()))
    return re.match(r"\s*__label__[^\s,;|]+\s", first) is not None


def read_fasttext(file: TextFile) -> Table:
    """The columns `text` and `label`. Labels are lists only if some line has several."""
    texts: list[Cell] = []
    lists: list[list[str]] = []
    lines = array("q")
    for number, line in enumerate(file.open(), 1):
        if line.strip():
            texts.append(_LABEL.sub("", line).strip())
            lists.append(_LABEL.findall(line))
            lines.append(number)
            check_shape(file.path, len(lines), 2)
    several = max(map(len, lists)) > 1
    labels = [(found if several else found[0]) if found else None for found in lists]
    return Table(file.path, ("text", "label"), [texts, labels], lines)
