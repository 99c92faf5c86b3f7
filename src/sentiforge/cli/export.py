"""`sentiforge export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sentiforge.cli.console import ReleaseArgument, WhereOption, parse_where


def export(
    release: ReleaseArgument,
    to: Annotated[
        Literal["lm-eval", "inspect", "jsonl"],
        typer.Option(help="The tool to write a task for, or jsonl for plain prompts."),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier export.")
    ],
    where: WhereOption = None,
) -> None:
    """Write a release as an lm-eval task, an Inspect task or plain prompts."""
    from sentiforge import exporting

    typer.echo(exporting.export(release, to, out, where=parse_where(where)))
