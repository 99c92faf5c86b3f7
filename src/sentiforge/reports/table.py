"""The one table model. It holds plain text, which each format escapes for itself."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from pandas import DataFrame


class TableCell(NamedTuple):
    text: str = "-"
    interval: str = ""
    standing: str = ""
    """`best` or `tie`, which are set in bold."""
    note: str = ""
    """A sentence for under the table. Cells with the same one share a mark."""


class TableRow(NamedTuple):
    names: Sequence[str]
    cells: Sequence[TableCell] = ()
    group: str = ""
    """A heading above it and its neighbours of the same group, in every format."""
    apart: bool = False
    """Whether it is set off from the systems, as a floor is."""


class TextTable(NamedTuple):
    labels: Sequence[str]
    """The headings of the rows' names."""
    columns: Sequence[str]
    rows: Sequence[TableRow]
    column_groups: Sequence[str] = ()
    """If given, a heading above each column, which neighbours may share."""

    def lines(self) -> Iterator[TableRow]:
        """The rows, with one more for each group's heading."""
        blank = [TableCell("")] * len(self.columns)
        for group, rows in groupby(self.rows, key=lambda row: row.group):
            if group:
                yield TableRow([group, *[""] * (len(self.labels) - 1)], blank, apart=True)
            yield from rows

    def split(self, widths: Sequence[float], room: float) -> list[Self]:
        """Tables of about as many columns each, whose `widths` add up to `room` at most."""

        def starts(most: int) -> list[int]:
            found = [0]
            for end in range(2, len(widths) + 1):
                if sum(widths[found[-1] : end]) > room or end - found[-1] > most:
                    found.append(end - 1)
            return found

        fullest = starts(len(widths))
        cuts = min(starts(math.ceil(len(widths) / len(fullest))), fullest, key=len)
        return [
            self._replace(
                columns=self.columns[cut],
                column_groups=self.column_groups[cut],
                rows=[row._replace(cells=row.cells[cut]) for row in self.rows],
            )
            for cut in map(slice, cuts, [*cuts[1:], None])
        ]


def frame_of(headings: Sequence[str], groups: Sequence[str], body: list[list[str]]) -> "DataFrame":
    """For pandas' Styler. Importing pandas would slow `score`, so a terminal does without."""
    import pandas as pd

    above = [""] * (len(headings) - len(groups)) + list(groups)
    columns = pd.MultiIndex.from_arrays([above, list(headings)]) if groups else pd.Index(headings)
    return pd.DataFrame(body, columns=columns)


def wrap(text: str, room: float, width: Callable[[str], float]) -> list[str]:
    """Lines that end after a space or a separator where they can."""
    lines = [""]
    for word in re.findall(r".[^ ,:_/=-]*[ ,:_/=-]*", text):
        for piece in [word] if width(word.rstrip()) <= room else word:
            if lines[-1] and width(lines[-1] + piece.rstrip()) > room:
                lines.append("")
            lines[-1] += piece
    return [line.rstrip() for line in lines]
