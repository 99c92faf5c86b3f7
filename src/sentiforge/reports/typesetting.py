"""Plans how blocks fill a paper's pages, from the widths of their text. Lengths are in points."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sentiforge.core.text import printable
from sentiforge.reports.blocks import Block, Heading, Line, split

TEXT_WIDTH = 345
"""That of the class `article`, which is as narrow as any in common use."""
FLOAT_HEIGHT = 520
LATER_HEIGHT = 490
"""What a later float has left beside its one line of caption."""
TYPE_SIZE, LINE_HEIGHT = 8, 9.5
INTERVAL_SIZE = 6
RULES_HEIGHT = 20
GAP = 5
ARROW_WIDTHS = {"": 0, "↑": 6, "↓": 6, "→0": 15}
LONGEST_WORD = 60
NAME_WIDTHS = (130, 95, 70, 55)
"""Names wrap at the first of these that needs the fewest tables."""

# Computer Modern at 8 points, rounded up. Times and most others are narrower.
_LETTER_WIDTHS = {
    **dict.fromkeys("0123456789ago*/?$", 4.3),
    **dict.fromkeys("bdhknpquvxy", 4.75),
    **dict.fromkeys("cez_", 3.8),
    **dict.fromkeys("rst()I", 3.4),
    **dict.fromkeys("fijl .,:;!'[]-", 2.85),
    **dict.fromkeys("MW", 8.8),
}
_OTHER_WIDTH = 7.1


class Tabular(NamedTuple):
    """Blocks under one heading."""

    blocks: list[Block]
    name_width: float
    widths: Sequence[float]
    """Of each column's text."""

    @property
    def width(self) -> float:
        return self.name_width + sum(self.widths) + GAP * len(self.widths)

    def height(self) -> float:
        columns = self.blocks[0].columns
        rows = max(len(heading_lines(*each)) for each in zip(columns, self.widths, strict=True))
        rows += 2 * any(column.over for column in columns)
        for block in self.blocks:
            rows += 2 * (len(self.blocks) > 1) + sum(map(self._rows, block.lines))
        return RULES_HEIGHT + LINE_HEIGHT * rows

    def _rows(self, line: Line) -> int:
        return max(
            len(wrapped(line.name, self.name_width)), 1 + any(x.interval for x in line.cells)
        )


def plan(blocks: Sequence[Block], text_width: float, caption: str) -> list[list[Tabular]]:
    """The floats, of which the first has the caption."""
    floats: list[list[Tabular]] = [[]]
    # A caption's type is half as large again.
    room = FLOAT_HEIGHT - 14 * (1.5 * width(caption) / text_width + 1)
    for _, alike in groupby(blocks, key=lambda block: block.columns):
        for whole in _narrow(list(alike), text_width):
            for tabular in _short(whole, max(room, FLOAT_HEIGHT / 2) if not floats[0] else None):
                if floats[-1] and tabular.height() > room:
                    floats.append([])
                    room = LATER_HEIGHT
                floats[-1].append(tabular)
                room -= tabular.height()
    return floats


def _narrow(blocks: Sequence[Block], text_width: float) -> list[Tabular]:
    """Blocks with the same columns, cut at the same places."""
    lines = [line for block in blocks for line in block.lines]
    joined = blocks[0]._replace(lines=lines)
    widths = [_column_width(joined, at) for at in range(len(joined.columns))]
    titles = [block.title for block in blocks] if len(blocks) == 1 else []
    longest = max([*(width(line.name) for line in lines), *map(_heading_width, titles)])
    choices = []
    for limit in NAME_WIDTHS:
        names = min(limit, longest)
        cuts = split(joined.columns, [each + GAP for each in widths], text_width - names)
        tabulars = [Tabular([x.part(cut) for x in blocks], names, widths[cut]) for cut in cuts]
        choices.append(tabulars)
    return min(choices, key=lambda x: (any(each.width > text_width for each in x), len(x)))


def _short(whole: Tabular, first_room: float | None) -> Iterator[Tabular]:
    """Cut between blocks where that is enough, and else between lines."""
    room = first_room or LATER_HEIGHT
    blocks: list[Block] = []
    for block in whole.blocks:
        if blocks and whole._replace(blocks=[*blocks, block]).height() > room:
            yield whole._replace(blocks=blocks)
            blocks, room = [], LATER_HEIGHT
        lines: list[Line] = []
        for line in block.lines:
            longer = block._replace(lines=[*lines, line])
            if lines and whole._replace(blocks=[longer]).height() > room:
                yield whole._replace(blocks=[block._replace(lines=lines)])
                lines, room = [], LATER_HEIGHT
            lines.append(line)
        blocks.append(block._replace(lines=lines))
    yield whole._replace(blocks=blocks)


def _column_width(block: Block, at: int) -> float:
    column, cells = block.columns[at], [line.cells[at] for line in block.lines]
    sharing = sum(other.over == column.over for other in block.columns)
    longest, over = (max(map(width, _words(x)), default=0) for x in (column.title, column.over))
    return max(
        min(longest, LONGEST_WORD) + ARROW_WIDTHS[column.arrow],
        min(over, LONGEST_WORD) / sharing,
        *(_number_width(x.text) * (1.15 if x.standing else 1) + 4 * x.partial for x in cells),
        # Small type is wide for its size.
        *(_number_width(shortened(x.interval)) * 0.88 for x in cells),
    )


def _heading_width(heading: Heading) -> float:
    return width(heading.title) + ARROW_WIDTHS[heading.arrow]


def shortened(interval: str) -> str:
    """Without leading zeros, since the intervals set most columns' width."""
    return re.sub(r"\b0\.", ".", interval)


def _number_width(text: str) -> float:
    """A hyphen is set as a dash or a minus sign."""
    return width(re.sub(r"(?<!\d)-", "m", text).replace("-", "0"))


def width(text: str) -> float:
    return sum(_LETTER_WIDTHS.get(letter, _OTHER_WIDTH) for letter in printable(text).rstrip())


def heading_lines(heading: Heading, room: float) -> list[str]:
    return wrapped(heading.title, room - ARROW_WIDTHS[heading.arrow])


def wrapped(text: str, room: float) -> list[str]:
    """Lines that end after a space or a separator where they can."""
    lines, room = [""], room + 0.01
    for word in _words(text):
        if lines[-1] and width(lines[-1] + word) > room:
            lines.append("")
        for letter in word:
            if lines[-1] and width(lines[-1] + letter) > room:
                lines.append("")
            lines[-1] += letter
    return [line.strip() for line in lines]


def _words(text: str) -> list[str]:
    return re.findall(r".[^ ,_/=-]*[ ,_/=-]*", printable(text))
