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
    NoIntervalsOption,
    ReleaseArgument,
    StrictOption,
    TextWidthOption,
    WhereOption,
    parse_where,
    print_notes,
    print_scores,
    room_for,
)
from sentiforge.cli.flags import read_pairs
from sentiforge.errors import UsageError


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
    pivot: Annotated[
        bool,
        typer.Option(
            "--pivot", help="A paper's table: systems down, groups across, best and ties in bold."
        ),
    ] = False,
    metric: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="With --pivot, show only these metrics.")
    ] = None,
    no_intervals: NoIntervalsOption = False,
    text_width: TextWidthOption = None,
) -> None:
    """Score prediction files against a release, with 95% intervals."""
    import sentiforge

    if (metric or text_width) and not pivot:
        raise UsageError(
            "--metric and --text-width shape the table of --pivot", remedy="Add --pivot"
        )
    opened = sentiforge.open_release(release, entries=False)
    scores = sentiforge.score(
        opened,
        files,
        by=by or (),
        where=parse_where(where),
        intervals=not (pivot or no_intervals),  # A pivot resamples for itself.
        limit=limit,
        strict=strict,
        neutral_band=neutral_band,
        encoding=encoding,
        label_map=read_pairs("--label-map", label_map),
    )
    if details is not None:
        scores.write_details(details)
    if not pivot:
        print_scores(scores, style, cost)
        return
    table = sentiforge.pivot(scores, metrics=metric or ())
    typer.echo(
        table.format(style, intervals=not no_intervals, cost=cost, **room_for(style, text_width))
    )
    print_notes(table.notes, style)
