"""The commands that publish a release, submit to it and rank its submissions."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sentiforge.cli.console import EncodingOption, ReleaseArgument, progress_bar

if TYPE_CHECKING:
    from sentiforge.artifacts.publishing import Publication


_HEADINGS = {"published": "Published", "unchanged": "Unchanged", "proposed": "Pull request"}


def publish(
    release: ReleaseArgument,
    repository: Annotated[str, typer.Argument(metavar="ORG/NAME", help="The Hub data set.")],
    tag: Annotated[
        str | None, typer.Option(metavar="NAME", help="Tag the release. A tag is never moved.")
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Make a new repository public, not private.")
    ] = False,
    create_pr: Annotated[
        bool, typer.Option("--create-pr", help="Open a pull request instead of committing to main.")
    ] = False,
    accept_source_terms: Annotated[
        bool,
        typer.Option("--accept-source-terms", help="Confirm that the sources' text may be public."),
    ] = False,
    withhold_answers: Annotated[
        bool, typer.Option("--withhold-answers", help="Publish the prompts without their gold.")
    ] = False,
    reveal_answers: Annotated[
        bool, typer.Option("--reveal-answers", help="Publish a secret seed and its answers.")
    ] = False,
    contact: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The maintainer's name or address, for the card."),
    ] = None,
    not_for_all_audiences: Annotated[
        bool,
        typer.Option(
            "--not-for-all-audiences",
            help="Give the card this tag, which turns off the Hub's viewer and Croissant metadata.",
        ),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the files and licences, and send nothing.")
    ] = False,
) -> None:
    """Validate a release, publish it to the Hugging Face Hub in one commit, and read it back."""
    from sentiforge.artifacts import publishing

    with progress_bar() as progress:
        result = publishing.publish(
            release,
            repository,
            tag=tag,
            public=public,
            create_pr=create_pr,
            accept_source_terms=accept_source_terms,
            withhold_answers=withhold_answers,
            reveal_answers=reveal_answers,
            contact=contact,
            not_for_all_audiences=not_for_all_audiences,
            dry_run=dry_run,
            progress=progress,
        )
    typer.echo("\n".join(_plan(result) if dry_run else _receipt(result)))


def _plan(result: "Publication") -> list[str]:
    return [
        f"Dry run: nothing was sent. {result.repository} would get:",
        *(f"{size:>12,}  {name}" for name, size in result.files.items()),
        f"{sum(result.files.values()):>12,}  bytes in all",
        "Licences:",
        *(f"  {line}" for line in result.licences or ["MIT; no third-party text"]),
    ]


def _receipt(result: "Publication") -> list[str]:
    return [
        f"{_HEADINGS[result.outcome]}: {result.url} ({'public' if result.public else 'private'})",
        f"Read back with fingerprint {result.fingerprint}",
        f'load_dataset("{result.repository}", split="test", revision="{result.revision}")',
    ]


_SUBMITTED = {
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
    typer.echo(f"{_SUBMITTED[sent.outcome]} {sent.place}")
    if dry_run:
        for path, size in sent.files.items():
            typer.echo(f"{size:>12,}  {path}")
        typer.echo(json.dumps(sent.system, indent=2))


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
