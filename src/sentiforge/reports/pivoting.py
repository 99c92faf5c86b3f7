"""A paper's main table: systems down, groups across, and a block for each metric."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sentiforge.core.errors import UsageError
from sentiforge.core.options import values_of
from sentiforge.core.release import as_frame
from sentiforge.eval.comparing import Contest, StandingRow, contests, reuse_notes
from sentiforge.eval.floors import floor_sentence
from sentiforge.eval.judging import Judged
from sentiforge.eval.scoring import Scores, breakdown_groups
from sentiforge.eval.spend import Spend
from sentiforge.reports.blocks import Block, Cell, Heading, Line, cell_of, heading_of
from sentiforge.reports.costs import COST_LEGEND, method_notes, spend_text, with_spend
from sentiforge.reports.formats import Format
from sentiforge.reports.marked import Marked, caveats, shortfalls, some, spread

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_GROUPS = 500
_OWN_COLUMNS = ("all", "metric", "system", "signature", *Spend._fields)


@dataclass(frozen=True)
class Pivot:
    rows: list[StandingRow] = field(repr=False)
    """The rows of `score`, each with its `standing`, `coverage` and `answered`."""
    notes: list[str]
    """What a reader of the marks alone would miss."""
    _scores: Scores = field(repr=False)
    _contests: dict[str, list[Contest]] = field(repr=False)
    """By metric. The group `all` comes last."""
    _family: str = field(repr=False)
    _judged: Judged = field(repr=False)

    def to_pandas(self) -> "DataFrame":
        """A line for each metric and system, as in the format `csv`."""
        return as_frame(self._wide())

    def format(
        self,
        style: Format = "table",
        *,
        intervals: bool = True,
        cost: bool = False,
        width: int | None = None,
        bold: bool = False,
    ) -> str:
        """As `score --pivot` prints it.

        `width` is in letters for `table` (100), and in points for `latex` (345).
        `bold` gives `table` a terminal's escape codes.
        """
        spend, breakdowns = self._scores.spend, self._breakdowns()
        blocks = list(self._blocks(intervals, titled=style != "table"))
        rows: Sequence[Any] = self.rows
        wide = self._wide()
        if cost:
            blocks.append(_spend_block(spend))
            rows, wide = with_spend(rows, spend), with_spend(wide, spend)
        judged, by = self._judged, f" by {some(breakdowns)}" if breakdowns else ""
        title = f"Scores on {judged.release.benchmark}{by}."
        if len(scope := judged.scope()) < len(judged.items):
            title += f" Overall scores cover its {len(scope):,} {judged.rubric.scope_name} items."
        notes = [*self.notes, *[COST_LEGEND] * cost]
        if style not in ("json", "csv") and any(
            x.name in self._contests for x in judged.rubric.headlines
        ):
            notes.append(floor_sentence(judged))
        sources = [f"Signature: {self._scores.signature}"]
        marked = Marked(title, blocks, self._family, notes, sources, rows, wide)
        return marked.format(style, width, bold)

    def _breakdowns(self) -> list[str]:
        return [by for by in dict.fromkeys(x["by"] for x in self._scores.rows) if by != "all"]

    def _blocks(self, intervals: bool, titled: bool) -> Iterator[Block]:
        def block(title: Heading, columns: list[Heading], found: Sequence[Contest]) -> Block:
            lines = [
                Line(name, [cell_of(x.rows[at], x.metric, intervals=intervals) for x in found])
                for at, name in enumerate(self._scores.verdicts)
            ]
            return Block(title, columns, lines)

        breakdowns = self._breakdowns()
        for by in breakdowns:
            for own in self._contests.values():
                found = [x for x in own if x.rows[0]["by"] in (by, "all")]
                if any(x.rows[0]["by"] == by for x in found):
                    columns = [Heading(_column(x, len(breakdowns) > 1)) for x in found]
                    yield block(heading_of(own[0].metric, titled=titled), columns, found)
        # What no breakdown has would be blocks of one column, so there the metrics go across.
        if whole := [own[0] for own in self._contests.values() if own[0].rows[0]["by"] == "all"]:
            columns = [heading_of(x.metric, titled=titled) for x in whole]
            yield block(Heading("System" if titled else "system"), columns, whole)

    def _wide(self) -> list[dict[str, Any]]:
        several = len(self._breakdowns()) > 1
        places = dict.fromkeys((x["by"], x["group"]) for x in self._scores.rows)
        order = [_name(*place, several) for place in sorted(places, key=lambda x: x[0] == "all")]
        lines = []
        for metric, own in self._contests.items():
            for at, system in enumerate(self._scores.verdicts):
                rows = dict.fromkeys(order) | {_column(x, several): x.rows[at] for x in own}
                cells = spread(rows) | {"signature": self._scores.signature}
                lines.append({"metric": metric, "system": system, **cells})
        return lines


def pivot(scores: Scores, *, metrics: str | Iterable[str] = ()) -> Pivot:
    """Arrange what `score` returned as a paper's table, and find each group's best and its ties.

    Without `metrics`, it leaves out counts, and tells of the files' checks only in its notes.
    """
    if not isinstance(scores, Scores) or (judged := scores.judged) is None:
        raise UsageError("pivot needs what score returns", remedy="Write pivot(score(...))")
    by = [x for x in dict.fromkeys(row["by"] for row in scores.rows) if x != "all"]
    everything, *groups = breakdown_groups(judged, by)
    if len(groups) > MAX_GROUPS:
        raise UsageError(
            f"{len(groups):,} groups are more than the {MAX_GROUPS} that a pivot can show",
            remedy="Choose a coarser --by, or some of the groups with --where",
        )
    by_metric: dict[str, list[Contest]] = {name: [] for name in _chosen(scores, metrics)}
    for contest in contests(judged, [*groups, everything], by_metric):
        if any(row["n"] for row in contest.rows):
            by_metric[contest.metric.name].append(contest)
    if not (by_metric := {name: own for name, own in by_metric.items() if own}):
        raise UsageError("no selected item counts towards these metrics", remedy="Choose others")
    found = [each for own in by_metric.values() for each in own]
    places = [(_column(x, len(by) > 1) if by else x.metric.name, x) for x in found]
    return Pivot(
        [row for each in found for row in each.rows],
        [
            *shortfalls((x["system"], x) for x in scores.rows),
            *caveats(places),
            *reuse_notes(judged),
            *method_notes(scores.settings),
        ],
        scores,
        by_metric,
        _family(judged, list(by_metric), bool(by)),
        judged,
    )


def _chosen(scores: Scores, metrics: str | Iterable[str]) -> list[str]:
    known = [x for x in scores.metrics if any(row["metric"] == x for row in scores.rows)]
    named = [part.strip() for text in values_of(metrics) for part in text.split(",")]
    for name in named:
        if name not in known:
            remedy = f"Choose from: {', '.join(known)}"
            raise UsageError(f"these scores have no metric {name!r}", remedy=remedy)
    return named or [
        name
        for name in known
        if scores.metrics[name].kind != "count"
        and (scores.withheld or not scores.metrics[name].checks_file)
    ]


def _family(judged: Judged, shown: Sequence[str], grouped: bool) -> str:
    family = f"{'within each group ' * grouped}over all pairs of systems"
    headlines = judged.rubric.headlines
    if len(headlines) > 1 and any(metric.name in shown for metric in headlines):
        return f"{family} and the metrics {some(metric.title for metric in headlines)}"
    return f"{family}, for each metric apart" if len(shown) > 1 else family


def _column(contest: Contest, several: bool) -> str:
    return _name(contest.rows[0]["by"], contest.rows[0]["group"], several)


def _name(by: str, group: str, several: bool) -> str:
    """A group's heading. It names the breakdown too where it could be taken for another column."""
    unclear = several or group in _OWN_COLUMNS or ":" in group or "=" in group or not group
    return f"{by}={group}" if unclear and by != "all" else group


def _spend_block(spend: dict[str, Spend]) -> Block:
    lines = [
        Line(name, [Cell(spend_text(*each)) for each in own._asdict().items()])
        for name, own in spend.items()
    ]
    return Block(
        Heading("Time and cost"), [Heading(x.replace("_", " ")) for x in Spend._fields], lines
    )
