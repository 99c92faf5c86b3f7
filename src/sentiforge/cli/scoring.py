"""The commands that score prediction files."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from sentiforge.cli.console import (
    CostOption,
    EncodingOption,
    FilesArgument,
    FormatOption,
    LabelMapOption,
    LimitOption,
    NeutralBandOption,
    NoIntervalsOption,
    ReleaseArgument,
    StrictOption,
    TextWidthOption,
    WhereOption,
    parse_where,
    print_notes,
    print_scores,
    room_for,
)
from sentiforge.core.errors import UsageError
from sentiforge.core.options import read_pairs
from sentiforge.core.text import printable


def score(
    release: ReleaseArgument,
    files: FilesArgument,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Add a breakdown. A,B crosses two columns."),
    ] = None,
    where: WhereOption = None,
    strict: StrictOption = False,
    neutral_band: NeutralBandOption = None,
    details: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each item's outcome as JSONL.")
    ] = None,
    style: FormatOption = "table",
    limit: LimitOption = None,
    encoding: EncodingOption = None,
    label_map: LabelMapOption = None,
    cost: CostOption = False,
    pivot: Annotated[
        bool,
        typer.Option(
            "--pivot", help="A paper's table: systems down, groups across, best and ties in bold."
        ),
    ] = False,
    metric: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="With --pivot, show only these metrics.")
    ] = None,
    no_intervals: NoIntervalsOption = False,
    text_width: TextWidthOption = None,
) -> None:
    """Score prediction files against a release, with 95% intervals."""
    import sentiforge

    if (metric or text_width) and not pivot:
        raise UsageError(
            "--metric and --text-width shape the table of --pivot", remedy="Add --pivot"
        )
    opened = sentiforge.open_release(release, entries=False)
    scores = sentiforge.score(
        opened,
        files,
        by=by or (),
        where=parse_where(where),
        intervals=not (pivot or no_intervals),  # A pivot resamples for itself.
        limit=limit,
        strict=strict,
        neutral_band=neutral_band,
        encoding=encoding,
        label_map=read_pairs(label_map),
    )
    if details is not None:
        scores.write_details(details)
    if not pivot:
        print_scores(scores, style, cost)
        return
    table = sentiforge.pivot(scores, metrics=metric or ())
    typer.echo(
        table.format(style, intervals=not no_intervals, cost=cost, **room_for(style, text_width))
    )
    print_notes(table.notes, style)


RequireOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="METRIC=VALUE",
        help="Name the systems that are good enough, as in accuracy=0.8. An error must be at most "
        "the value, and a bias within it. Repeat it for several needs.",
        show_default=False,
    ),
]


def compare(
    release: ReleaseArgument,
    files: FilesArgument,
    where: WhereOption = None,
    strict: StrictOption = False,
    neutral_band: NeutralBandOption = None,
    style: FormatOption = "table",
    limit: LimitOption = None,
    shared: Annotated[
        bool, typer.Option("--shared", help="Use only the items that every file has a row for.")
    ] = False,
    encoding: EncodingOption = None,
    label_map: LabelMapOption = None,
    cost: CostOption = False,
    require: RequireOption = None,
) -> None:
    """Say which gaps between systems are real, with paired intervals and p-values."""
    from sentiforge.eval import comparing
    from sentiforge.reports.costs import method_notes
    from sentiforge.reports.decisions import decision_findings, decision_notes, format_decided

    comparison = comparing.compare(
        release,
        files,
        where=parse_where(where),
        limit=limit,
        shared=shared,
        strict=strict,
        neutral_band=neutral_band,
        encoding=encoding,
        label_map=read_pairs(label_map),
        require=require,
    )
    if not (comparison.rows or comparison.decision):
        raise UsageError(
            "a comparison needs two systems or more",
            remedy="Name another file, or use score or --require",
        )
    width = shutil.get_terminal_size((100, 24)).columns
    typer.echo(format_decided(comparison, style, width=width, cost=cost))
    if style in ("json", "csv"):
        notes = [*comparison.caveats(), *method_notes(comparison.settings)]
        if decision := comparison.decision:
            notes += [*decision_notes(decision), *decision_findings(decision)]
        for note in notes:
            typer.echo(printable(note), err=True)


def report(
    release: ReleaseArgument,
    files: FilesArgument,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")] = Path(
        "report.html"
    ),
    examples: Annotated[
        bool | None,
        typer.Option(
            help="Show failures, with texts, gold and replies. Default: unless the seed is secret.",
            show_default=False,
        ),
    ] = None,
    figures: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Also write each chart as a PDF for a paper, with its CSV."
        ),
    ] = None,
    where: WhereOption = None,
    limit: LimitOption = None,
    strict: StrictOption = False,
    neutral_band: NeutralBandOption = None,
    encoding: EncodingOption = None,
    label_map: LabelMapOption = None,
    require: RequireOption = None,
) -> None:
    """Write a leaderboard as one HTML page that works offline."""
    from sentiforge.api.reporting import report as write_report

    page = write_report(
        release,
        files,
        out,
        examples=examples,
        figures=figures,
        where=parse_where(where),
        limit=limit,
        strict=strict,
        neutral_band=neutral_band,
        encoding=encoding,
        label_map=read_pairs(label_map),
        require=require,
    )
    typer.echo(page)


def summary(
    releases: Annotated[
        str, typer.Argument(metavar="RELEASES", help="A folder of releases, or one release.")
    ],
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUNS...",
            help="Prediction files, or folders of them. BENCHMARK/SYSTEM.jsonl, "
            "SYSTEM/BENCHMARK.jsonl and SYSTEM-BENCHMARK.jsonl each name a system.",
        ),
    ],
    style: FormatOption = "table",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page, and print no table.")
    ] = None,
    no_intervals: NoIntervalsOption = False,
    text_width: TextWidthOption = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=A,B", help="Filter each release that has any of these values."
        ),
    ] = None,
    limit: LimitOption = None,
    strict: StrictOption = False,
    neutral_band: NeutralBandOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Put several benchmarks in one table or page, matching files to releases by their ids."""
    import sentiforge
    from sentiforge.artifacts.layout import manifest_in
    from sentiforge.reports.html import require_html
    from sentiforge.reports.summary_page import KIND

    if out is not None:
        require_html(out, KIND)
        if style != "table":
            raise UsageError("--out writes a page, which has no --format", remedy="Drop one")
    # A shell's `artifacts/*` puts all but the first release among the runs.
    more = [path for path in runs if manifest_in(path)]
    found = sentiforge.summary(
        [releases, *more],
        [path for path in runs if path not in more],
        where=parse_where(where),
        limit=limit,
        strict=strict,
        neutral_band=neutral_band,
        encoding=encoding,
    )
    if out is not None:
        typer.echo(found.write_page(out, intervals=not no_intervals))
        return
    typer.echo(found.format(style, intervals=not no_intervals, **room_for(style, text_width)))
    print_notes([*found.notes, *found.file_notes], style)
