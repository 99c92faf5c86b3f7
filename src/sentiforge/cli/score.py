"""`sentiforge score`."""

from pathlib import Path
from typing import Annotated

import typer

from sentiforge.cli.console import (
    CostOption,
    EncodingOption,
    FilesArgument,
    FormatOption,
    LabelMapOption,
    LimitOption,
    NeutralBandOption,
    ReleaseArgument,
    StrictOption,
    WhereOption,
    parse_where,
    print_scores,
)
from sentiforge.cli.flags import read_pairs


def score(
    release: ReleaseArgument,
    files: FilesArgument,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Add a breakdown. A,B crosses two columns."),
    ] = None,
    where: WhereOption = None,
    strict: StrictOption = False,
    neutral_band: NeutralBandOption = None,
    details: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each item's outcome as JSONL.")
    ] = None,
    style: FormatOption = "table",
    limit: LimitOption = None,
    encoding: EncodingOption = None,
    label_map: LabelMapOption = None,
    cost: CostOption = False,
) -> None:
    """Score prediction files against a release, with 95% intervals."""
    import sentiforge

    opened = sentiforge.open_release(release, entries=False)
    scores = sentiforge.score(
        opened,
        files,
        by=by or (),
        where=parse_where(where),
        limit=limit,
        strict=strict,
        neutral_band=neutral_band,
        encoding=encoding,
        label_map=read_pairs("--label-map", label_map),
    )
    if details is not None:
        scores.write_details(details)
    print_scores(opened, scores, style, cost)
