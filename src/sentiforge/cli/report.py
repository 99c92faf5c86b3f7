"""`sentiforge report`."""

from pathlib import Path
from typing import Annotated

import typer

from sentiforge.cli.compare import RequireOption
from sentiforge.cli.console import (
    EncodingOption,
    FilesArgument,
    LabelMapOption,
    LimitOption,
    NeutralBandOption,
    ReleaseArgument,
    StrictOption,
    WhereOption,
    parse_where,
)
from sentiforge.cli.flags import read_pairs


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
    from sentiforge.reports.page import report as write_report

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
        label_map=read_pairs("--label-map", label_map),
        require=require,
    )
    typer.echo(page)
