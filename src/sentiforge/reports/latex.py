"""Blocks as LaTeX floats that fit the page of a paper, with no package but booktabs."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby, zip_longest

from sentiforge.core.text import printable
from sentiforge.reports.blocks import PARTIAL, Block, Cell, Heading, Line
from sentiforge.reports.markup import escape_latex
from sentiforge.reports.typesetting import (
    GAP,
    INTERVAL_SIZE,
    LINE_HEIGHT,
    TYPE_SIZE,
    Tabular,
    heading_lines,
    plan,
    shortened,
    wrapped,
)

FLOATS_AT_ONCE = 12
"""LaTeX stops with an error when too many wait for a page."""
STRETCHED_FROM = 0.6
"""The share of the text's width from which a table is spread over all of it."""

_ARROWS = {"↑": r"\uparrow", "↓": r"\downarrow", "→0": r"{\to}0"}
# Fixed sizes, so that the planned widths hold in a paper of any type size.
_SETUP = (
    rf"\centering\fontsize{{{TYPE_SIZE}}}{{{LINE_HEIGHT}}}\selectfont"
    rf"\setlength{{\tabcolsep}}{{{GAP / 2}pt}}"
)
_INTERVAL = rf"\def\ci#1{{\raisebox{{1pt}}{{\fontsize{{{INTERVAL_SIZE}}}{{7}}\selectfont#1}}}}"


def as_latex(blocks: Sequence[Block], text_width: float, caption: str, notes: Sequence[str]) -> str:
    """`notes` become comments. They and the caption are plain text."""
    floats = []
    for number, tabulars in enumerate(plan(blocks, text_width, caption)):
        text = "Continued." if number else _caption(caption)
        body = "\n\\par\\medskip\n".join(_tabular(each, text_width) for each in tabulars)
        lines = [
            *[r"\clearpage"] * (number > 0 and number % FLOATS_AT_ONCE == 0),
            r"\begin{table*}[tp]",
            _SETUP,
            *[_INTERVAL] * (r"\ci{" in body),
            body,
            rf"\caption{{{text}}}",
            r"\end{table*}",
        ]
        floats.append("\n".join(lines))
    needs = [f"Needs booktabs. Laid out for text that is {text_width:g}pt wide, or wider."]
    if not all(map(_is_latin, set("".join(floats)))):
        needs.append("Some names are not in Latin letters: use XeLaTeX or LuaLaTeX, and a font.")
    return "".join(f"% {printable(each)}\n" for each in (*needs, *notes)) + "\n\n".join(floats)


def _caption(text: str) -> str:
    """TeX finds no place to break a long name, so it is given some."""
    pieces = re.findall(r".*?(?:[^ ]{20}(?=[^ ]{8})|$)", printable(text))
    escaped = map(escape_latex, filter(None, pieces))
    return r"\hfil\penalty0\hfilneg{}".join(escaped).replace(PARTIAL, r"$\dagger$")


def _is_latin(letter: str) -> bool:
    return letter.isascii() or unicodedata.name(letter, "").startswith("LATIN")


def _tabular(tabular: Tabular, text_width: float) -> str:
    blocks, columns = tabular.blocks, tabular.blocks[0].columns
    corner = _heading(blocks[0].title, tabular.name_width, "l") if len(blocks) == 1 else ""
    rows = [*_spanning(tabular), _row(corner, *map(_heading, columns, tabular.widths))]
    for block in blocks:
        rows.append(r"\midrule")
        if len(blocks) > 1:
            title = rf"\textit{{{escape_latex(block.title.title)}}}{_arrow(block.title)}"
            rows.append(_row(rf"\multicolumn{{{len(columns) + 1}}}{{@{{}}l}}{{{title}}}"))
        for line in block.lines:
            rows += _line(line, tabular.name_width)
    kind, start = "tabular", rf"{{@{{\extracolsep{{{GAP}pt}}}}"
    if tabular.width > STRETCHED_FROM * text_width:
        kind, start = "tabular*", r"{\linewidth}{@{\extracolsep{\fill}}"
    begin = rf"\begin{{{kind}}}{start}l{'c' * len(columns)}@{{}}}}"
    return "\n".join([begin, r"\toprule", *rows, r"\bottomrule", rf"\end{{{kind}}}"])


def _spanning(tabular: Tabular) -> list[str]:
    columns = tabular.blocks[0].columns
    if not any(column.over for column in columns):
        return []
    cells, rules, start = [], [], 0
    for over, under in groupby(column.over for column in columns):
        end = start + len(list(under))
        heading = _heading(Heading(over), sum(tabular.widths[start:end]))
        cells.append(rf"\multicolumn{{{end - start}}}{{c}}{{{heading}}}")
        rules.append(rf"\cmidrule{{{start + 2}-{end + 1}}}")
        start = end
    return [_row("", *cells), "".join(rules)]


def _line(line: Line, name_width: float) -> list[str]:
    """A long name runs on beside the intervals."""
    names = [escape_latex(each) for each in wrapped(line.name, name_width)]
    if line.reference:
        names = [rf"\textit{{{name}}}" for name in names]
    tiers = [[*map(_value, line.cells)]]
    if any(cell.interval for cell in line.cells):
        intervals = (_number(shortened(cell.interval)) for cell in line.cells)
        tiers.append([text and rf"\ci{{{text}}}" for text in intervals])
    rows = [_row(name or "", *cells or ()) for name, cells in zip_longest(names, tiers)]
    return [r"\midrule"] * line.reference + rows


def _value(cell: Cell) -> str:
    text = rf"\textbf{{{_number(cell.text)}}}" if cell.standing else _number(cell.text)
    return text + r"$^\dagger$" * cell.partial


def _number(text: str) -> str:
    """A hyphen is a minus sign, unless it stands alone or between two numbers."""
    return re.sub(r"(?<!\d)--(?=[\d.])", "$-$", text.replace("-", "--"))


def _heading(heading: Heading, room: float, side: str = "c") -> str:
    lines = heading_lines(heading, room)
    text = r"\\".join(map(escape_latex, lines)) + _arrow(heading)
    if len(lines) == 1:
        return text
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _arrow(heading: Heading) -> str:
    return rf"\,${_ARROWS[heading.arrow]}$" if heading.arrow else ""


def _row(*cells: str) -> str:
    return " & ".join(cells) + r" \\"
