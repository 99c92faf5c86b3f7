"""Fits users' names into a figure. Only matplotlib's own font is used, so any machine agrees."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from sentiforge.core.seeding import digest
from sentiforge.core.text import printable

if TYPE_CHECKING:
    from matplotlib.ft2font import FT2Font

GAP = "…"


@cache
def _font() -> "FT2Font":
    from matplotlib import get_data_path
    from matplotlib.ft2font import FT2Font

    font = FT2Font(str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")))
    font.set_size(100, 72)
    return font


@cache
def _advance(letter: str) -> float | None:
    """In ems. None for a letter that the font lacks."""
    if not _font().get_char_index(ord(letter)):
        return None
    return _font().load_char(ord(letter)).linearHoriAdvance / 65536 / 100


def width_of(text: str, size: float) -> float:
    """In points. A letter that the font lacks is taken to be square."""
    return size * sum(1 if (ems := _advance(x)) is None else ems for x in text)


def fitted(text: str, width: float, size: float) -> str:
    """Cut in the middle, since names often differ at their ends."""
    text = printable(text)
    kept, short = min(len(text), int(width)), text
    while kept and width_of(short, size) > width:
        kept -= 1
        short = text[: kept - kept // 2] + GAP + text[len(text) - kept // 2 :]
    return short


def drawable(text: str) -> str:
    runs = groupby(printable(text), key=lambda letter: _advance(letter) is not None)
    return "".join("".join(run) if known else GAP for known, run in runs)


def labels_for(names: Sequence[str], width: float, size: float) -> list[str]:
    """A label for each name. One that the font or a cut makes unclear gets a tag.

    The tag comes from the name, so that it is the same in every figure.
    """
    labels = [fitted(drawable(name), width, size) for name in names]
    uses = Counter(labels)
    for place, name in enumerate(names):
        if uses[labels[place]] > 1 or drawable(name) != printable(name):
            tag = f" [{digest(name)[:4]}]"
            labels[place] = fitted(drawable(name), width - width_of(tag, size), size) + tag
    return labels
