"""`sentiforge compare`."""

import shutil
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
)
from sentiforge.cli.flags import read_pairs
from sentiforge.errors import UsageError
from sentiforge.escaping import printable

RequireOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="METRIC=VALUE",
        help="Name the systems that are good enough, as in accuracy=0.8. An error must be at most "
        "the value, and a bias within it. Repeat it for several needs.",
        show_default=False,
    ),
]


def compare(
    release: ReleaseArgument,
    files: FilesArgument,
    where: WhereOption = None,
    strict: StrictOption = False,
    neutral_band: NeutralBandOption = None,
    style: FormatOption = "table",
    limit: LimitOption = None,
    shared: Annotated[
        bool, typer.Option("--shared", help="Use only the items that every file has a row for.")
    ] = False,
    encoding: EncodingOption = None,
    label_map: LabelMapOption = None,
    cost: CostOption = False,
    require: RequireOption = None,
) -> None:
    """Say which gaps between systems are real, with paired intervals and p-values."""
    from sentiforge.eval import comparing
    from sentiforge.reports.costs import method_notes
    from sentiforge.reports.decisions import decision_findings, decision_notes, format_decided

    comparison = comparing.compare(
        release,
        files,
        where=parse_where(where),
        limit=limit,
        shared=shared,
        strict=strict,
        neutral_band=neutral_band,
        encoding=encoding,
        label_map=read_pairs("--label-map", label_map),
        require=require,
    )
    if not (comparison.rows or comparison.decision):
        raise UsageError(
            "a comparison needs two systems or more",
            remedy="Name another file, or use score or --require",
        )
    width = shutil.get_terminal_size((100, 24)).columns
    typer.echo(format_decided(comparison, style, width=width, cost=cost))
    if style in ("json", "csv"):
        notes = [*comparison.caveats(), *method_notes(comparison.settings)]
        if decision := comparison.decision:
            notes += [*decision_notes(decision), *decision_findings(decision)]
        for note in notes:
            typer.echo(printable(note), err=True)
