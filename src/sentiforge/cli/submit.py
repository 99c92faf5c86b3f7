"""`submit`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sentiforge.cli.console import EncodingOption, ReleaseArgument

_HEADINGS = {
    "proposed": "Pull request:",
    "written": "Written to",
    "dry-run": "Dry run: nothing was sent. It would become",
}


def submit(
    release: ReleaseArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="One system's predictions.")],
    to: Annotated[
        str, typer.Option(metavar="ORG/NAME|DIR", help="A Hub data set, or a folder such as ./DIR.")
    ],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The system's. Default: the file's."),
    ] = None,
    about: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A description of the system.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="A page about the system.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be sent, and send nothing.")
    ] = False,
    encoding: EncodingOption = None,
) -> None:
    """Send a system's replies to a leaderboard, as a Hub pull request or into a folder."""
    import sentiforge

    sent = sentiforge.submit(
        release, file, to, name=name, about=about, url=url, dry_run=dry_run, encoding=encoding
    )
    typer.echo(f"{_HEADINGS[sent.outcome]} {sent.place}")
    if dry_run:
        for path, size in sent.files.items():
            typer.echo(f"{size:>12,}  {path}")
        typer.echo(json.dumps(sent.system, indent=2))
