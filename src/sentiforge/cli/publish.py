"""`publish`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sentiforge.cli.console import ReleaseArgument, progress_bar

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
