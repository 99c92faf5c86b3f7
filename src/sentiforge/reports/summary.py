"""Several benchmarks in one table. It has no overall score, and no overall rank."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentiforge.core.metrics import COMMON_METRICS
from sentiforge.core.release import as_frame
from sentiforge.core.text import printable
from sentiforge.core.writing import Output
from sentiforge.eval.baselines import floor_of
from sentiforge.eval.comparing import Ranking, StandingRow, listed, rank_systems, reuse_notes
from sentiforge.eval.judging import Evaluation
from sentiforge.eval.scoring import breakdown_groups
from sentiforge.reports.costs import method_notes
from sentiforge.reports.formats import caption_of, method_of_ties, metric_heading, score_cell
from sentiforge.reports.html import render_html, require_html, write_html
from sentiforge.reports.rendering import (
    DATA_FORMATS,
    Format,
    as_html,
    legend,
    render_rows,
    render_tables,
)
from sentiforge.reports.standings import caveats, shortfalls, some, standing_cell, wide_line
from sentiforge.reports.table import TableRow, TextTable

if TYPE_CHECKING:
    from pandas import DataFrame

TITLE = "Headline scores on each benchmark"
MEANING = (
    "The benchmarks measure different things, so there is no overall score. "
    "A floor is what a blind guess or a shortcut scores."
)
TIES = method_of_ties("within each benchmark over all pairs of systems and its headline metrics")
PAGE = "summary's page"


class SummaryRow(StandingRow):
    benchmark: str
    floor: float | None
    file: str | None


class BenchmarkScores:
    """The systems that were scored on one selection of one release. `files` are by system."""

    def __init__(
        self, benchmark: str, label: str, evaluation: Evaluation, files: dict[str, str | None]
    ) -> None:
        self.benchmark, self.label = benchmark, label
        self.evaluation, self.files = evaluation, files
        wanted = [metric.name for metric in (*evaluation.rubric.headlines, *COMMON_METRICS)]
        found = list(rank_systems(evaluation, breakdown_groups(evaluation, ()), wanted))
        self.headlines = [x for x in found if x.metric.headline and any(y["n"] for y in x.rows)]
        self.checks = [x for x in found if x.metric.checks_file]
        self.floor = floor_of(evaluation)

    def floor_of(self, ranking: Ranking) -> float | None:
        return self.floor.scores.get(ranking.metric.name)


@dataclass(frozen=True)
class Summary:
    rows: list[SummaryRow] = field(repr=False)
    """One for each benchmark, headline metric and system that has a file."""
    systems: list[str]
    """In alphabetical order."""
    notes: list[str]
    """What a reader of the marks alone would miss."""
    file_notes: list[str]
    """Files of one name that differ in their settings, and releases without a file."""
    unscored: list[tuple[str, str]]
    """Each file that was left out, and why."""
    _parts: list[BenchmarkScores] = field(repr=False)
    _inputs: list[Path | None] = field(repr=False)

    def to_pandas(self) -> "DataFrame":
        """A line for each system, as in the format `csv`."""
        return as_frame(self._wide())

    def format(
        self,
        style: Format = "table",
        *,
        intervals: bool = True,
        width: int | None = None,
        bold: bool = False,
    ) -> str:
        """As `summary` prints it. The options are those of `Pivot.format`."""
        if style in DATA_FORMATS:
            return render_rows(self.rows if style == "json" else self._wide(), style)
        sources = [f"Floor of {part.label}: {part.floor}." for part in self._parts]
        sources += (f"Signature: {part.evaluation.signature}" for part in self._parts)
        sources += self.file_notes
        if self.unscored:
            sources.append(f"Not scored: {some(name for name, _ in self.unscored)}.")
        return render_tables(
            [self._table(style, intervals)],
            style,
            caption=self._caption(),
            notes=self._table_notes(),
            sources=sources,
            width=width,
            bold=bold,
        )

    def write_page(self, out: str | Path, *, intervals: bool = True) -> Path:
        """One HTML file that works offline. It holds no text, reply or gold answer."""
        require_html(out := Path(out), PAGE)
        table = self._table("html", intervals)
        page = render_html(
            "report/summary.html.j2",
            ("page.css", "summary.css"),
            title=self._caption(),
            table=as_html(table),
            notes=[legend([table], "html"), *self._table_notes(), *self.file_notes],
            parts=self._parts,
            systems=len(self.systems),
            unscored=self.unscored,
            printable=printable,
        )
        return write_html(Output(out, PAGE, self._inputs), page)

    def _caption(self) -> str:
        return caption_of(TITLE, ((part.label, part.evaluation) for part in self._parts))

    def _table_notes(self) -> list[str]:
        in_caption = set(_filter_notes(self._parts))
        notes = (note for note in self.notes if note not in in_caption)
        return [*[TIES] * any(row["standing"] for row in self.rows), MEANING, *notes]

    def _table(self, style: str, intervals: bool) -> TextTable:
        found = [(part, each) for part in self._parts for each in part.headlines]
        by_system = [(x.metric, {row["system"]: row for row in x.rows}) for _, x in found]
        rows = [
            TableRow([name], [standing_cell(own.get(name), x, intervals) for x, own in by_system])
            for name in self.systems
        ]
        floors = [score_cell(part.floor_of(each)) for part, each in found]
        return TextTable(
            ["system"],
            [metric_heading(each.metric, style) for _, each in found],
            [*rows, TableRow(["(floor)"], floors, apart=True)],
            [part.label for part, _ in found],
        )

    def _wide(self) -> list[dict[str, Any]]:
        found = {f"{x.label} {y.metric.name}": (x, y) for x in self._parts for y in x.headlines}
        columns = {x: {row["system"]: row for row in each.rows} for x, (_, each) in found.items()}
        shared = {f"floor:{x}": part.floor_of(each) for x, (part, each) in found.items()}
        signatures = {f"signature:{part.label}": part.evaluation.signature for part in self._parts}
        return [
            {"system": name, **wide_line({x: rows.get(name) for x, rows in columns.items()})}
            | shared
            | signatures
            for name in self.systems
        ]


def summarise(
    parts: list[BenchmarkScores],
    systems: list[str],
    file_notes: list[str],
    unscored: list[tuple[str, str]],
    inputs: list[Path | None],
) -> Summary:
    rows: list[SummaryRow] = [
        {"benchmark": x.benchmark, **row, "floor": x.floor_of(each), "file": x.files[row["system"]]}
        for x in parts
        for each in x.headlines
        for row in each.rows
    ]
    return Summary(rows, systems, list(_notes(parts)), file_notes, unscored, parts, inputs)


def _is_unbeaten(part: BenchmarkScores, ranking: Ranking) -> bool:
    floor, loss = part.floor_of(ranking), ranking.metric.loss
    values = (row["value"] for row in ranking.rows if row["value"] is not None)
    # Missing rows score as wrong, so a part of a run says nothing of how it stands to the floor.
    whole = all(row["coverage"] == 1 for row in ranking.rows)
    return whole and floor is not None and all(loss(value) >= loss(floor) for value in values)


def _filter_notes(parts: Sequence[BenchmarkScores]) -> Iterator[str]:
    if limit := parts[0].evaluation.options.limit:
        yield f"At most {limit:,} questions of each benchmark count."
    for part in parts:
        if filters := part.evaluation.options.where:
            kept = " and ".join(f"{x} is {listed(own, 'or')}" for x, own in filters.items())
            yield f"On {part.label}, items count only where {kept}."


def _notes(parts: Sequence[BenchmarkScores]) -> Iterator[str]:
    yield from _filter_notes(parts)
    if split := [x for x, own in Counter(x.benchmark for x in parts).items() if own > 1]:
        yield f"On {some(split)}, columns with different selections are not comparable."
    yield from shortfalls(
        (f"{row['system']} on {part.label}", row)
        for part in parts
        for check in part.checks
        for row in check.rows
    )
    yield from caveats((part.label, each) for part in parts for each in part.headlines)
    for part in parts:
        yield from (f"{part.label}: {note}" for note in part.evaluation.notes())
        yield from (f"{part.label}: {note}" for note in reuse_notes(part.evaluation))
        release = part.evaluation.release
        if unbeaten := [x.metric.title for x in part.headlines if _is_unbeaten(part, x)]:
            yield f"On {part.label}, no system is ahead of the floor in {some(unbeaten)}."
        own = part.evaluation.systems.items()
        yield from method_notes({f"On {part.label}, {x}": each.settings for x, each in own})
        if release.manifest.get("synthetic"):
            yield f"The texts of {part.label} are synthetic."
