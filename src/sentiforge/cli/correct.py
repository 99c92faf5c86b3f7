"""`amend` and `diff`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import sentiforge
from sentiforge.cli.console import EncodingOption, ReleaseArgument, progress_bar


def amend(
    release: ReleaseArgument,
    fixes: Annotated[
        Path, typer.Argument(metavar="FIXES", help="A table of text, label and any target.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new release's own folder.")],
    encoding: EncodingOption = None,
) -> None:
    """Correct labels and recompute the gold. Prompts and ids stay, so old replies still score."""
    with progress_bar() as progress:
        new = sentiforge.amend(release, fixes, out, encoding=encoding, progress=progress)
    record = new.manifest["amendments"][-1]
    typer.echo(
        f"{out}: validated, fingerprint {new.fingerprint}\n"
        f"Texts corrected: {len(record['fixes']):,}. "
        f"Gold answers changed: {record['gold_changed']:,} of {len(new.items):,}."
    )


def diff(
    before: Annotated[str, typer.Argument(metavar="BEFORE", help="A release folder or Hub id.")],
    after: Annotated[str, typer.Argument(metavar="AFTER", help="Another.")],
    style: Annotated[
        Literal["table", "json", "csv", "markdown"],
        typer.Option("--format", help="How to print the differences."),
    ] = "table",
) -> None:
    """Say what differs between two releases: options, sources, items and gold."""
    from sentiforge.reports.differences import format_differences

    differences = sentiforge.diff(before, after)
    typer.echo(format_differences(differences, style))
    if not differences.gold_compared:
        typer.echo("Gold was not compared, since answers are withheld.", err=True)
