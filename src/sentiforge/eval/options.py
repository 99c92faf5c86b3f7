"""The options that every command which scores prediction files takes."""

from typing import Annotated

from sentiforge.core.options import Filters, Flag, Options, Pairs


class SelectionOptions(Options):
    where: Annotated[Filters, Flag("Keep only items with one of these values.", "COLUMN=A,B")] = {}
    limit: Annotated[int | None, Flag("Keep only a seeded spread of N items.", "N")] = None


class FileOptions(Options):
    encoding: Annotated[str | None, Flag("The files' code page, such as cp1251.", "NAME")] = None


class ScoringOptions(FileOptions, SelectionOptions):
    strict: Annotated[bool, Flag("Forgive only outer whitespace and letter case.")] = False
    neutral_band: Annotated[float | None, Flag("Signed scores from -X to X are neutral.", "X")] = (
        None
    )
    label_map: Annotated[
        Pairs, Flag("Rename the systems' labels, as in LABEL_0=negative.", "A=B,C=D")
    ] = {}
