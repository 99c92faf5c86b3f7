"""Tables that fit the page of a paper, with no package but booktabs. Lengths are in points."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from sentiforge.core.text import printable
from sentiforge.reports.markup import escape_latex
from sentiforge.reports.table import TableCell, TableRow, TextTable, frame_of, wrap

TEXT_WIDTH = 345
"""That of the class `article`, which is as narrow as any in common use."""
LINES_IN_FLOAT = 52
FLOATS_AT_ONCE = 12
"""LaTeX stops with an error when too many wait for a page."""
GAP, WIDEST_GAP = 5, 12
NAME_WIDTHS = (150, 110, 80, 60)
"""Names wrap at the first of these that needs the fewest tables."""
HEADING_WIDTH = 68
# Fixed sizes, so that the planned widths hold in a paper of any type size.
_SETUP = (
    r"\centering\fontsize{8}{9.5}\selectfont"
    r"\def\ci#1{{\fontsize{6}{7}\selectfont#1}}"
    r"\def\lines#1#2#3{\begin{tabular}[#1]{@{}#2@{}}#3\end{tabular}}"
)


def as_latex(
    tables: Sequence[TextTable],
    marks: Mapping[str, str],
    caption: str,
    notes: Sequence[str],
    sources: Sequence[str],
    width: int | None,
) -> str:
    needs = "Needs booktabs."
    if caption:
        width = width or TEXT_WIDTH
        needs += f" Laid out for text that is {width}pt wide, or wider."
        text = "\n\n".join(_floats(tables, marks, caption, " ".join(notes), width))
    else:
        text = "\n\n".join(_FittedTable(each, marks).tabular() for each in tables)
        sources = [*notes, *sources]
    if not all(x.isascii() or unicodedata.name(x, "").startswith("LATIN") for x in set(text)):
        needs += " Some names are not in Latin letters: use XeLaTeX or LuaLaTeX, and a font."
    return "".join(f"% {printable(each)}\n" for each in (needs, *sources)) + text


def _floats(
    tables: Sequence[TextTable], marks: Mapping[str, str], caption: str, notes: str, width: int
) -> Iterator[str]:
    # A caption's type is half as large again, both ways.
    taken = 3 + (2.25 * _points(caption) + _points(notes)) / width
    room = max(LINES_IN_FLOAT - taken, LINES_IN_FLOAT / 3)
    floats: list[list[_FittedTable]] = [[]]
    for each in (x for y in tables for part in _narrow(y, marks, width) for x in part.pages(room)):
        if floats[-1] and sum(x.height() for x in (*floats[-1], each)) > room:
            floats.append([])
        floats[-1].append(each)
    for number, own in enumerate(floats):
        lines = [
            *[r"\clearpage"] * (number > 0 and number % FLOATS_AT_ONCE == 0),
            r"\begin{table*}[tp]",
            _SETUP,
            "\n\\par\\medskip\n".join(each.spacing(width) + each.tabular() for each in own),
            *[rf"\par\smallskip{{\raggedright {_prose(notes)}\par}}"] * (not number),
            rf"\caption{{{'Continued.' if number else _prose(caption)}}}",
            r"\end{table*}",
        ]
        yield "\n".join(lines)


def _narrow(table: TextTable, marks: Mapping[str, str], width: int) -> list["_FittedTable"]:
    """Short of width, intervals go under values, then names wrap, then columns go on below."""
    choices = []
    for stacked, names in [(False, NAME_WIDTHS[0]), *((True, each) for each in NAME_WIDTHS)]:
        labels, columns = _FittedTable(table, marks, names, stacked).widths()
        parts = table.split(columns, width - labels)
        fault = (labels + max(columns, default=0) > width, len(parts))
        choices.append((fault, [_FittedTable(part, marks, names, stacked) for part in parts]))
    return min(choices, key=lambda each: each[0])[1]


class _FittedTable:
    """A table with its text broken into lines. Without `name_width`, it is left as it is."""

    def __init__(
        self, table: TextTable, marks: Mapping[str, str], name_width: int = 0, stacked: bool = False
    ) -> None:
        self.table, self.marks, self.name_width, self.stacked = table, marks, name_width, stacked

    def widths(self) -> tuple[float, list[float]]:
        """Of all the names together, and of each column."""
        table, labels = self.table, 0.0
        for names in zip(table.labels, *(row.names for row in table.lines()), strict=True):
            labels += GAP + max(_points(line) for name in names for line in self._name(name))
        columns = []
        for at, column in enumerate(table.columns):
            titles = (column, *table.column_groups[at : at + 1])
            headings = (_points(line) for each in titles for line in self._heading(each))
            cells = (self._cell_width(row.cells[at]) for row in table.rows)
            columns.append(GAP + max([*headings, *cells]))
        return labels, columns

    def height(self, rows: Sequence[TableRow] | None = None) -> float:
        """In lines, rules included."""
        table = self.table._replace(rows=rows or self.table.rows)
        headings = [*map(self._name, table.labels), *map(self._heading, table.columns)]
        groups = max((len(self._heading(x)) + 1 for x in table.column_groups), default=0)
        return 2.5 + groups + max(map(len, headings)) + sum(map(self._row_height, table.lines()))

    def pages(self, room: float) -> Iterator["_FittedTable"]:
        """Cut between groups of rows where that is enough, and else between rows."""
        pages: list[list[TableRow]] = [[]]
        for _, own in groupby(self.table.rows, key=lambda row: row.group):
            group = list(own)
            for rows in [group] if self.height(group) <= room else ([row] for row in group):
                if pages[-1] and self.height(pages[-1] + rows) > room:
                    pages.append([])
                pages[-1] += rows
        for rows in pages:
            yield _FittedTable(
                self.table._replace(rows=rows), self.marks, self.name_width, self.stacked
            )

    def spacing(self, width: int) -> str:
        """Spare room goes between the columns."""
        labels, columns = self.widths()
        spare = (width - labels - sum(columns)) / (len(self.table.labels) + len(columns))
        return f"\\setlength{{\\tabcolsep}}{{{min(GAP + max(spare, 0), WIDEST_GAP) / 2:.1f}pt}}\n"

    def tabular(self) -> str:
        table, body = self.table, []
        for at, row in enumerate(table.lines()):
            form = r"\textit{%s}" if row.apart else "%s"
            first, *names = (form % _stack(self._name(name), "tl") for name in row.names)
            rule = "\\midrule\n" * (row.apart and at > 0)
            body.append([rule + first, *names, *map(self._cell, row.cells)])
        headings = [_stack(self._name(label), "bl") for label in table.labels]
        headings += (_stack(self._heading(column), "bc") for column in table.columns)
        groups = [_stack(self._heading(group), "bc") for group in table.column_groups]
        if groups:
            headings[0] = _rules_under(groups, len(table.labels)) + headings[0]
        sides = "@{}" + "l" * len(table.labels) + "c" * len(table.columns) + "@{}"
        styler = frame_of(headings, groups, body).style.hide()
        return styler.to_latex(column_format=sides, hrules=True, multicol_align="c").rstrip()

    def _name(self, text: str) -> list[str]:
        return wrap(printable(text), self.name_width or float("inf"), _points)

    def _heading(self, text: str) -> list[str]:
        return wrap(printable(text), HEADING_WIDTH if self.stacked else float("inf"), _points)

    def _row_height(self, row: TableRow) -> float:
        intervals = self.stacked and any(cell.interval for cell in row.cells)
        return max(1 + intervals, *(len(self._name(name)) for name in row.names)) + 0.6 * row.apart

    def _cell_width(self, cell: TableCell) -> float:
        value = _points(cell.text) + 4 * bool(cell.note)
        interval = 0.72 * _points(_without_zeros(cell.interval))
        return max(value, interval) if self.stacked else value + 3 + interval

    def _cell(self, cell: TableCell) -> str:
        value = rf"\textbf{{{_number(cell.text)}}}" if cell.standing else _number(cell.text)
        if cell.note:
            value += rf"\textsuperscript{{{escape_latex(self.marks[cell.note])}}}"
        if not (cell.interval and self.name_width):
            return f"{value} {_number(cell.interval)}".rstrip()
        interval = rf"\ci{{{_number(_without_zeros(cell.interval))}}}"
        return rf"\lines tc{{{value}\\[-1pt]{interval}}}" if self.stacked else f"{value} {interval}"


def _points(text: str) -> float:
    """At least the width of this text in 8-point type."""
    capitals, wide = re.findall("[A-Z#+=<>w]", text), re.findall("[MWm%&@]|[^ -~]", text)
    return 4.7 * len(text) + 2.3 * len(capitals) + 2.5 * len(wide)


def _stack(lines: Sequence[str], place: str) -> str:
    text = r"\\".join(map(escape_latex, lines))
    return rf"\lines {place}{{{text}}}" if lines[1:] else text


def _rules_under(groups: Sequence[str], start: int) -> str:
    rules = ""
    for _, own in groupby(groups):
        first, start = start + 1, start + len(list(own))
        rules += rf"\cmidrule(lr){{{first}-{start}}}"
    return rules + "\n"


def _without_zeros(interval: str) -> str:
    """The intervals set most columns' width."""
    return re.sub(r"\b0\.", ".", interval)


def _number(text: str) -> str:
    """A hyphen is a minus sign, unless it stands alone or between two numbers."""
    return re.sub(r"(?<!\d)--(?=[\d.])", "$-$", escape_latex(text).replace("-", "--"))


def _prose(text: str) -> str:
    """TeX finds no place to break a long name, so it is given some."""
    pieces = re.findall(r".*?(?:[^ ]{20}(?=[^ ]{8})|$)", printable(text))
    return r"\hfil\penalty0\hfilneg{}".join(map(escape_latex, filter(None, pieces)))
