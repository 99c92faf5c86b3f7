"""`sentiforge summary`."""

from pathlib import Path
from typing import Annotated

import typer

from sentiforge.cli.console import (
    EncodingOption,
    FormatOption,
    LimitOption,
    NeutralBandOption,
    NoIntervalsOption,
    StrictOption,
    TextWidthOption,
    parse_where,
    print_notes,
    room_for,
)
from sentiforge.errors import UsageError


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
