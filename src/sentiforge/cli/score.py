"""`sentiforge score`."""

from pathlib import Path
from typing import Annotated

import typer

from sentiforge.cli.console import (
    FormatOption,
    LimitOption,
    ReleaseArgument,
    WhereOption,
    parse_where,
    print_scores,
)


def score(
    release: ReleaseArgument,
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Files of id and prediction, one per system."),
    ],
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Add a breakdown. A,B crosses two columns."),
    ] = None,
    where: WhereOption = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Forgive only outer whitespace and letter case.")
    ] = False,
    neutral_band: Annotated[
        float | None,
        typer.Option(metavar="X", help="Negation only: numbers from -X to X are neutral."),
    ] = None,
    details: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each item's outcome as JSONL.")
    ] = None,
    style: FormatOption = "table",
    limit: LimitOption = None,
) -> None:
    """Score prediction files against a release, with 95% intervals."""
    from sentiforge.eval import scoring

    scores = scoring.score(
        release,
        files,
        by=by or (),
        where=parse_where(where),
        limit=limit,
        strict=strict,
        neutral_band=neutral_band,
    )
    if details is not None:
        scores.write_details(details)
    print_scores(scores.rows, style)
