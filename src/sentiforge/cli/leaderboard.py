"""`sentiforge leaderboard`."""

from pathlib import Path
from typing import Annotated

import typer

from sentiforge.cli.console import ReleaseArgument


def leaderboard(
    release: ReleaseArgument,
    submissions: Annotated[
        str, typer.Argument(help="A folder or Hub data set that holds submissions/.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The site's folder.")],
    publish: Annotated[
        str | None, typer.Option(metavar="ORG/SPACE", help="Put the site in this static Space.")
    ] = None,
) -> None:
    """Rescore every submission, and write the ranking as a static site."""
    import sentiforge

    site = sentiforge.leaderboard(release, submissions, out, publish=publish)
    typer.echo(f"{len(site.ranking):,} ranked, {len(site.refused):,} not scored: {site.path}")
    if site.url:
        typer.echo(f"Published: {site.url}")
