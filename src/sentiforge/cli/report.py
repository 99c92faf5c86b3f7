"""`sentiforge report`."""

from pathlib import Path
from typing import Annotated

import typer

from sentiforge.cli.console import LimitOption, ReleaseArgument, WhereOption, parse_where


def report(
    release: ReleaseArgument,
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Prediction files, or folders of them."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")] = Path(
        "report.html"
    ),
    examples: Annotated[
        bool, typer.Option(help="Show a sample of failures, with texts, gold and replies.")
    ] = True,
    where: WhereOption = None,
    limit: LimitOption = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Forgive only outer whitespace and letter case.")
    ] = False,
) -> None:
    """Write a leaderboard as one HTML page that works offline."""
    from sentiforge.eval.report import report as write_report

    filters = parse_where(where)
    typer.echo(
        write_report(
            release, files, out, examples=examples, where=filters, limit=limit, strict=strict
        )
    )
