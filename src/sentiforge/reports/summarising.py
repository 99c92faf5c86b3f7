"""Several benchmarks in one table. It has no overall score, and no overall rank."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.metrics import COMMON_METRICS
from sentiforge.core.release import Release, Where, as_frame, filters_of
from sentiforge.core.text import printable
from sentiforge.eval.comparing import Contest, StandingRow, contests, listed, reuse_notes
from sentiforge.eval.floors import floor_of, why_no_floor
from sentiforge.eval.judging import Judged
from sentiforge.eval.matching import Match, Matcher
from sentiforge.eval.naming import name_systems
from sentiforge.eval.options import ScoringOptions
from sentiforge.eval.scoring import breakdown_groups
from sentiforge.eval.shelves import Releases, labelled, open_releases
from sentiforge.eval.systems import Sources, warn_of_unread
from sentiforge.records import Floor, value_of
from sentiforge.reports.blocks import Block, Cell, Heading, Line, cell_of, heading_of, legend
from sentiforge.reports.costs import method_notes
from sentiforge.reports.formats import Format
from sentiforge.reports.marked import Marked, caveats, shortfalls, some, spread
from sentiforge.reports.summary_page import write_page

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)

TITLE = (
    "Headline scores. The benchmarks measure different things, so there is no overall score. "
    "A floor is what a blind guess or a shortcut scores."
)
FAMILY = "within each benchmark over all pairs of systems and its headline metrics"


class SummaryRow(StandingRow):
    benchmark: str
    floor: float | None
    file: str | None


class Part(NamedTuple):
    """One release's share of a summary."""

    label: str
    judged: Judged
    headlines: list[Contest]
    checks: list[Contest]
    floor: Floor
    files: dict[str, str | None]
    """By system."""

    def floor_of(self, contest: Contest) -> float | None:
        return self.floor.scores.get(contest.metric.name)


@dataclass(frozen=True)
class Summary:
    rows: list[SummaryRow] = field(repr=False)
    """One for each benchmark, headline metric and system that has a file."""
    systems: list[str]
    """In alphabetical order."""
    notes: list[str]
    """What a reader of the marks alone would miss."""
    file_notes: list[str]
    """How files were joined into lines or kept apart, where there is room for doubt."""
    unscored: list[tuple[str, str]]
    """Each file that was left out, and why."""
    _parts: list[Part] = field(repr=False)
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
        sources = [f"Floor of {part.label}: {part.floor}." for part in self._parts]
        sources += (f"Signature: {part.judged.signature}" for part in self._parts)
        sources += self.file_notes
        if self.unscored:
            sources.append(f"Not scored: {some(name for name, _ in self.unscored)}.")
        block = self._block(intervals, titled=style != "table")
        marked = Marked(TITLE, [block], FAMILY, self.notes, sources, self.rows, self._wide())
        return marked.format(style, width, bold)

    def write_page(self, out: str | Path, *, intervals: bool = True) -> Path:
        """One HTML file that works offline. It holds no text, reply or gold answer."""
        block = self._block(intervals, titled=True)
        shown = {
            "parts": self._parts,
            "notes": [*self.notes, *self.file_notes],
            "unscored": self.unscored,
        }
        words = {"title": TITLE, "legend": legend([block], "html", FAMILY)}
        return write_page(Path(out), self._inputs, block, {**shown, **words})

    def _block(self, intervals: bool, titled: bool) -> Block:
        found = [(part, each) for part in self._parts for each in part.headlines]
        columns = [heading_of(x.metric, titled=titled)._replace(over=p.label) for p, x in found]
        by_system = [(x.metric, {row["system"]: row for row in x.rows}) for _, x in found]
        lines = [
            Line(name, [cell_of(rows.get(name), x, intervals=intervals) for x, rows in by_system])
            for name in self.systems
        ]
        floors = (part.floor_of(each) for part, each in found)
        cells = [Cell() if floor is None else Cell(f"{floor:.3f}") for floor in floors]
        lines.append(Line("(floor)", cells, reference=True))
        return Block(Heading("System" if titled else "system"), columns, lines)

    def _wide(self) -> list[dict[str, Any]]:
        columns: dict[str, dict[str, SummaryRow]] = {}
        for row in self.rows:
            columns.setdefault(f"{row['benchmark']} {row['metric']}", {})[row["system"]] = row
        shared = {f"floor:{x}": next(iter(rows.values()))["floor"] for x, rows in columns.items()}
        signatures = {f"signature:{part.label}": part.judged.signature for part in self._parts}
        return [
            {"system": name, **spread({x: rows.get(name) for x, rows in columns.items()})}
            | shared
            | signatures
            for name in self.systems
        ]


def summary(
    releases: Releases,
    runs: Sources,
    *,
    where: Where | None = None,
    limit: int | None = None,
    strict: bool = False,
    neutral_band: float | None = None,
    encoding: str | None = None,
) -> Summary:
    """Score each file on the release that has its ids, and give each system one line.

    `runs` are files and folders, or a mapping from each system's name to its files. A file that
    matches no release, or several, is named and left out. The options are those of `score`.
    A filter goes to the releases that have any of its values, and `neutral_band` to those that
    take one.
    """
    opened = open_releases(releases)
    if not (by_label := labelled([each for each in opened if not each.withheld])):
        raise UsageError(
            "the answers are withheld, so nothing can be scored",
            remedy="Use the releases that have the answers",
        )
    for each in opened:
        if each.withheld:
            log.warning("Left out, as its answers are withheld: %s", printable(str(each.path)))
    filters = _share_out(where, by_label)
    matcher = Matcher(by_label, encoding)
    matcher.add(runs)
    homes = [each.path.resolve() for each in opened if each.path]
    unscored = [(path, why) for path, why in matcher.unscored if path.resolve() not in homes]
    warn_of_unread(unscored)
    if not matcher.matches:
        raise DataError(
            f"no prediction file matches {some(by_label)}",
            remedy="Name the releases first, and then files that were made for them",
        )
    matches, file_notes = name_systems(matcher.matches, by_label)
    matches.sort(key=lambda each: _alphabetical(each.predictions.system))
    parts = []
    for label, release in by_label.items():
        if own := [each for each in matches if each.label == label]:
            band = neutral_band if release.declaration.signed_scores else None
            judged = Judged(
                release,
                ScoringOptions.read(
                    {
                        "where": filters[label],
                        "limit": limit,
                        "strict": strict,
                        "neutral_band": band,
                    }
                ),
            )
            parts.append(_part(label, judged, own))
    if idle := [label for label in by_label if all(part.label != label for part in parts)]:
        file_notes.append(f"No file matches {some(idle)}.")
    return Summary(
        [row for part in parts for row in _rows(part)],
        list(dict.fromkeys(each.predictions.system for each in matches)),
        list(_notes(parts, limit)),
        file_notes,
        [
            (matcher.places.get(path, Path(path.name)).as_posix(), why.kind or "cannot be read")
            for path, why in unscored
        ],
        parts,
        [*homes, *(each.path for each in matches), *(path for path, _ in unscored)],
    )


def _share_out(
    where: Where | None, releases: Mapping[str, Release]
) -> dict[str, dict[str, set[str]]]:
    """Each release's own filters."""
    shares: dict[str, dict[str, set[str]]] = {label: {} for label in releases}
    for column, values in filters_of(where).items():
        unused = set(values)
        for label, release in releases.items():
            items = release.items if release.shows(column) else []
            if own := {str(value_of(item, column)) for item in items}.intersection(values):
                shares[label][column] = own
                unused -= own
        if unused:
            raise UsageError(
                f"no item of {some(releases)} has {column}={min(unused)}",
                remedy="See each release's card for its columns and their values",
            )
    return shares


def _alphabetical(name: str) -> list[str]:
    """With 8 before 70."""
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold()), name]


def _part(label: str, judged: Judged, matches: Sequence[Match]) -> Part:
    judged.add(*(each.predictions for each in matches))
    wanted = [metric.name for metric in (*judged.rubric.headlines, *COMMON_METRICS)]
    found = list(contests(judged, breakdown_groups(judged, ()), wanted))
    return Part(
        label,
        judged,
        [x for x in found if x.metric.headline and any(row["n"] for row in x.rows)],
        [x for x in found if x.metric.checks_file],
        floor_of(judged),
        {x.predictions.system: x.place.as_posix() if x.path else None for x in matches},
    )


def _rows(part: Part) -> Iterator[SummaryRow]:
    for contest in part.headlines:
        for row in contest.rows:
            floor, file = part.floor_of(contest), part.files[row["system"]]
            yield {"benchmark": part.label, **row, "floor": floor, "file": file}


def _is_unbeaten(part: Part, contest: Contest) -> bool:
    floor, loss = part.floor_of(contest), contest.metric.loss
    values = (row["value"] for row in contest.rows if row["value"] is not None)
    # Missing rows score as wrong, so a part of a run says nothing of how it stands to the floor.
    whole = all(row["coverage"] == 1 for row in contest.rows)
    return whole and floor is not None and all(loss(value) >= loss(floor) for value in values)


def _notes(parts: Sequence[Part], limit: int | None) -> Iterator[str]:
    if limit:
        yield f"At most {limit:,} questions of each benchmark count."
    yield from shortfalls(
        (f"{row['system']} on {part.label}", row)
        for part in parts
        for check in part.checks
        for row in check.rows
    )
    yield from caveats((part.label, each) for part in parts for each in part.headlines)
    for part in parts:
        if filters := part.judged.filters:
            kept = " and ".join(f"{x} is {listed(own, 'or')}" for x, own in filters.items())
            yield f"On {part.label}, items count only where {kept}."
        yield from (f"{part.label}: {note}" for note in reuse_notes(part.judged))
        release = part.judged.release
        if no_floor := why_no_floor(release):
            yield f"{part.label}: {no_floor}"
        elif unbeaten := [x.metric.title for x in part.headlines if _is_unbeaten(part, x)]:
            yield f"On {part.label}, no system is ahead of the floor in {some(unbeaten)}."
        own = part.judged.systems.items()
        yield from method_notes({f"On {part.label}, {x}": each.settings for x, each in own})
        if release.manifest.get("synthetic"):
            yield f"The texts of {part.label} are synthetic."
