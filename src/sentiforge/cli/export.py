"""`sentiforge export`."""

from pathlib import Path
from typing import Annotated, Literal, Unpack

import typer

from sentiforge.cli.console import ReleaseArgument, WhereOption, parse_where
from sentiforge.cli.flags import with_flags
from sentiforge.models.api.batch_options import BatchOptions
from sentiforge.models.options import RunOptions


@with_flags([BatchOptions])
def export(
    release: ReleaseArgument,
    to: Annotated[
        Literal["lm-eval", "inspect", "jsonl", "openai-batch"],
        typer.Option(help="A tool's task, jsonl for plain prompts, or batch request files."),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier export.")
    ],
    where: WhereOption = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model that batch requests name.")
    ] = None,
    **options: Unpack[RunOptions],
) -> None:
    """Write a release as an lm-eval task, an Inspect task, plain prompts or batch requests."""
    from sentiforge import exporting

    typer.echo(exporting.export(release, to, out, where=parse_where(where), model=model, **options))
