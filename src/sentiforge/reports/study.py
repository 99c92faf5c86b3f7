"""What a study gives: its rows, its text for a terminal, and its files."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count

from sentiforge.core.release import Release
from sentiforge.core.text import printable
from sentiforge.eval.options import ScoringOptions
from sentiforge.records import Row
from sentiforge.reports.charts import (
    Chart,
    Panel,
    Style,
    pdf_bytes,
    short_labels,
    svg_source,
    swatch_source,
    system_styles,
)
from sentiforge.reports.html import render_html
from sentiforge.reports.rendering import as_html, legend, render_tables
from sentiforge.reports.study_groups import FLOOR_LINE, group_means, prompt_tests, team_of
from sentiforge.reports.study_scores import MeanRank, ReleaseScores, StudyRun, mean_ranks
from sentiforge.reports.study_tables import (
    RANK,
    RANK_METHOD,
    Exhibit,
    by_data_set,
    five_metrics,
    label,
    overview,
    rank_cell,
    scope_of,
    statistics,
    unreadable,
)
from sentiforge.reports.table import TableRow, TextTable

__all__ = ["Presentation", "StudyRun", "present"]

MAX_STEM = 80
MAX_COLUMNS_WITH_INTERVALS = 5
"""More would cut a paper's main table in two."""


@dataclass(frozen=True)
class Presentation:
    rows: list[Row] = field(repr=False)
    """Those of `results.json`."""
    text: str = field(repr=False)
    files: dict[str, bytes] = field(repr=False)
    """By their paths in the study's folder."""
    exhibits: dict[str, Exhibit] = field(repr=False)
    """The tables and figures, by the stems of their files."""


def present(
    title: str,
    releases: Mapping[str, Release],
    runs: Sequence[StudyRun],
    limit: int | None = None,
    where: Mapping[str, Row] | None = None,
) -> Presentation:
    """`limit` and each release's `where` select the study's items. A run may cover only a part."""
    parts = [
        ReleaseScores(
            name,
            release,
            [run for run in runs if run.release == name],
            ScoringOptions(limit=limit, where=(where or {}).get(name, {})),
        )
        for name, release in releases.items()
    ]
    # Systems without a group come first, since under a heading they would seem to belong to it.
    groups = list(dict.fromkeys(["", *(run.group for run in runs)]))
    entrants = sorted({x.key: x for x in runs}.values(), key=lambda x: groups.index(x.group))
    prompted = len({run.prompt for run in runs} - {None}) > 1
    teams = dict.fromkeys(team_of(run, prompted) for run in entrants)
    styles = system_styles([*teams, FLOOR_LINE], [FLOOR_LINE])
    ranks = mean_ranks(parts, [run.key for run in entrants])

    first = overview(parts, entrants, prompted, ranks)
    sections = [("Overview", [first, *_ranking(parts, entrants, prompted, ranks, styles)])]
    for part in parts:
        own = [*five_metrics(part, entrants, prompted), *by_data_set(part, entrants, prompted)]
        own += [*group_means(part, prompted, styles), *prompt_tests(part, prompted)]
        sections += [(part.name, own)] * bool(own)
    sections.append(("Data", [statistics(parts)]))
    exhibits: dict[str, Exhibit] = {}
    named = [(name, {_add(exhibits, x): x for x in own}) for name, own in sections]

    rows, remarks = _rows(parts, entrants, ranks), list(unreadable(parts, prompted))
    page = render_html(
        "report/study.html.j2",
        ("page.css", "summary.css", "study.css"),
        title=title,
        sections=named,
        parts=parts,
        systems=len({run.system for run in runs}),
        remarks=remarks,
        failures=[(label(x, prompted), x.release, x.failure) for x in runs if x.failure],
        as_html=as_html,
        legend=legend,
        printable=printable,
        panels=lambda chart: [
            (x.label, svg_source(replace(chart, panels=[x]))) for x in chart.panels
        ],
        swatches={team: swatch_source(style) for team, style in styles.items()},
    )
    texts = {"results.json": json.dumps(rows, indent=2, allow_nan=False), "index.html": page}
    sources = [f"Signature of {x.name}: {x.evaluation.signature}" for x in parts]
    narrow = len(first.table.columns) <= MAX_COLUMNS_WITH_INTERVALS
    for_paper = exhibits | {"overview": overview(parts, entrants, prompted, ranks, narrow)}
    for stem, each in for_paper.items():
        texts[f"tables/{stem}.tex"] = render_tables(
            [each.table], "latex", caption=each.caption, notes=each.notes, sources=sources
        )
    files = {name: f"{text}\n".encode(errors="replace") for name, text in texts.items()}
    for stem, each in exhibits.items():
        if each.chart:
            files[f"figures/{stem}.pdf"] = pdf_bytes([each.chart], each.notes)
    notes = [*first.notes, *remarks]
    # A terminal gets ASCII, which a pipe takes in any code page.
    headings = [x.replace(" ↑", "").replace("↓", "(lower is better)") for x in first.table.columns]
    table = first.table._replace(columns=headings)
    text = render_tables([table], "table", caption=first.caption, notes=notes)
    return Presentation(rows, text, files, exhibits)


def _add(exhibits: dict[str, Exhibit], exhibit: Exhibit) -> str:
    """Gives it a stem that is safe on any file system, and in LaTeX's \\includegraphics."""
    first = "-".join(re.findall("[a-z0-9]+", exhibit.name.lower()))[-MAX_STEM:].lstrip("-")
    stems = chain([first], (f"{first}-{number}" for number in count(2)))
    stem = next(x for x in stems if x not in exhibits)
    exhibits[stem] = exhibit
    return stem


def _ranking(
    parts: Sequence[ReleaseScores],
    entrants: Sequence[StudyRun],
    prompted: bool,
    ranks: Sequence[MeanRank],
    styles: Mapping[str, Style],
) -> Iterator[Exhibit]:
    if len(ranks) < 2:
        return
    runs = {run.key: run for run in entrants}
    ranked = {label(runs[x.key], prompted): x for x in sorted(ranks, key=lambda x: x.value)}
    short = short_labels(ranked)
    chart = Chart(
        kind="ranking",
        title="",
        rows=[
            {"system": short[name], "metric": "mean_rank", "group": "all", **rank._asdict()}
            for name, rank in ranked.items()
        ],
        panels=[Panel("mean_rank", RANK)],
        groups=["all"],
        styles={short[name]: styles[team_of(runs[x.key], prompted)] for name, x in ranked.items()},
    )
    table = TextTable(
        ["System"], [RANK], [TableRow([x], [rank_cell(y)]) for x, y in ranked.items()]
    )
    scored = [part for part in parts if part.headlines]
    caption = f"Mean rank, with each release counting once. {scope_of(*scored)}"
    notes = [RANK_METHOD]
    if ranks[0].low is None:
        notes.append("It has no interval, since some release has too few samples for one.")
    yield Exhibit("mean rank", "Mean rank", caption, table, notes, chart)


def _rows(
    parts: Sequence[ReleaseScores], entrants: Sequence[StudyRun], ranks: Sequence[MeanRank]
) -> list[Row]:
    def named(run: StudyRun, release: str | None) -> Row:
        group = run.group or None
        return {
            "system": run.system,
            "release": release,
            "system_group": group,
            "prompt": run.prompt,
        }

    rows = [{**row, **named(run, part.name)} for part in parts for run, row in part.rows()]
    runs, ranked = {run.key: run for run in entrants}, [part for part in parts if part.headlines]
    signature = "\n".join(part.evaluation.signature for part in ranked)
    for key, value, low, high in ranks:
        row = {"system": "", "by": "all", "group": "all", "metric": "mean_rank", "value": value}
        row |= {"low": low, "high": high, "n": len(ranked), "signature": signature}
        rows.append(row | named(runs[key], None))
    return rows
