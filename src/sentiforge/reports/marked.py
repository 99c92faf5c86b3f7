"""What the tables with marked leaders share: their notes, and their formats."""

import json
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sentiforge.core.metrics import COVERAGE, VALID_RATE
from sentiforge.core.text import escape_markdown, printable
from sentiforge.eval.comparing import Contest, listed
from sentiforge.records import ScoreRow
from sentiforge.reports.blocks import Block, as_markdown, as_terminal, legend
from sentiforge.reports.formats import Format, unknown_format
from sentiforge.reports.latex import as_latex
from sentiforge.reports.markup import csv_table
from sentiforge.reports.typesetting import TEXT_WIDTH

MAX_LISTED = 6
TERMINAL_WIDTH = 100


class Marked(NamedTuple):
    title: str
    blocks: Sequence[Block]
    family: str
    """The tests that Holm's correction covers, in words."""
    notes: Sequence[str]
    sources: Sequence[str]
    """Lines that say where the numbers come from, which a caption leaves to comments."""
    rows: Sequence[Mapping[str, Any]]
    """For JSON."""
    wide: Sequence[Mapping[str, Any]]
    """For CSV."""

    def format(self, style: Format, width: int | None, bold: bool) -> str:
        """`width` is a terminal's in letters, or a paper's text's in points."""
        if style == "json":
            return json.dumps(list(self.rows), indent=2, allow_nan=False)
        if style == "csv":
            return csv_table(self.wide)
        notes = [self.title, *legend(self.blocks, style, self.family), *self.notes]
        if style == "latex":
            return as_latex(self.blocks, width or TEXT_WIDTH, " ".join(notes), self.sources)
        if style == "markdown":
            paragraphs = [" ".join(notes), *self.sources]
            return "\n\n".join([*map(as_markdown, self.blocks), *map(escape_markdown, paragraphs)])
        if style != "table":
            raise unknown_format(style)
        width = width or TERMINAL_WIDTH
        wrapper = textwrap.TextWrapper(max(width, 40), break_on_hyphens=False)
        below = [*(wrapper.fill(printable(x)) for x in notes), *map(printable, self.sources)]
        tables = (as_terminal(block, width, bold=bold) for block in self.blocks)
        return "\n\n".join([*tables, "\n".join(below)])


def caveats(contests: Iterable[tuple[str, Contest]]) -> Iterator[str]:
    """What the marks alone would hide. Each contest comes with the name of its column."""
    untested: list[str] = []
    undecided: list[str] = []
    cancelling: dict[str, str] = {}
    for place, contest in contests:
        untested += [place] * contest.untested
        undecided += contest.undecided
        if contest.cancels:
            cancelling[contest.metric.title] = contest.metric.cancels_over
    for title, column in cancelling.items():
        yield f"{title} has no best where {column}s are mixed, since their errors cancel."
    if untested:
        yield f"Too few clusters for a test in {some(untested)}: there a tie rules nothing out."
    if undecided:
        yield (
            f"Where missing rows may decide the gap to the best, {some(undecided)} "
            f"{'is' if len(set(undecided)) == 1 else 'are'} not marked."
        )


def shortfalls(rows: Iterable[tuple[str, ScoreRow]]) -> Iterator[str]:
    """From the `all` rows of the files' checks, each with the name of its file's system."""
    shares: dict[str, dict[str, float]] = {}
    for name, row in rows:
        if row["by"] == "all" and row["value"] is not None:
            shares.setdefault(row["metric"], {})[name] = row["value"]
    coverage = shares.get(COVERAGE.name, {})
    lacking = {name: x for name, x in coverage.items() if x < 1}
    invalid = {name: x for name, x in shares.get(VALID_RATE.name, {}).items() if x < coverage[name]}
    for what, short in (("a reply", lacking), ("a usable reply", invalid)):
        # One reply short of many must not read as 100%.
        if parts := [f"{name} {min(share, 0.999):.1%}" for name, share in short.items()]:
            yield f"Items with {what}: {some(parts)}."


def some(names: Iterable[str]) -> str:
    first = list(dict.fromkeys(names))
    if len(first) > MAX_LISTED:
        first[MAX_LISTED - 1 :] = [f"{len(first) - MAX_LISTED + 1} more"]
    return listed(first, "and")


def spread(rows: Mapping[str, Mapping[str, Any] | None]) -> dict[str, Any]:
    """One line of a wide table. The scores come first, so that they can be copied as a range."""
    line = {}
    for field in ("value", "standing", "low", "high", "coverage"):
        for column, row in rows.items():
            key = column if field == "value" else f"{field}:{column}"
            line[key] = row[field] if row and (row["answered"] or field == "coverage") else None
    return line
