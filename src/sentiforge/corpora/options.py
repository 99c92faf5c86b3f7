"""The options that say how to read a user's corpus."""

from typing import Annotated, Any, ClassVar

from sentiforge.core.options import Flag, Options, Pairs, Texts

CORPUS_PANEL = "your own data"


class EncodingOptions(Options):
    encoding: Annotated[
        str | None, Flag("A file's code page, such as cp1251.", "NAME", CORPUS_PANEL)
    ] = None


class CorpusOptions(EncodingOptions):
    shares_label_map: ClassVar[bool] = False
    """Whether `label_map` also renames tools' answers, and so has names that no label has."""

    # A path, a DataFrame or a `datasets.Dataset`.
    corpus: Annotated[
        Any,
        Flag(
            "A labelled table, a data set's folder, or hf:ORG/NAME[@REVISION].",
            "FILE",
            CORPUS_PANEL,
        ),
    ] = None
    text: Annotated[str | None, Flag("The column of texts.", "COLUMN", CORPUS_PANEL)] = None
    label: Annotated[
        Texts, Flag("The column of labels, or 0/1 columns.", "COLUMN", CORPUS_PANEL)
    ] = []
    target: Annotated[str | None, Flag("What each label is about.", "COLUMN", CORPUS_PANEL)] = None
    no_header: Annotated[
        bool, Flag("The first row is data; columns go by number.", "", CORPUS_PANEL)
    ] = False
    delimiter: Annotated[
        str | None, Flag("Between a CSV file's cells.", "CHARACTER", CORPUS_PANEL)
    ] = None
    sheet: Annotated[str | None, Flag("A workbook's only sheet to read.", "NAME", CORPUS_PANEL)] = (
        None
    )
    label_separator: Annotated[
        str | None, Flag("Splits a cell into labels.", "TEXT", CORPUS_PANEL)
    ] = None
    label_map: Annotated[Pairs, Flag("Names for stars or ids.", "1=bad,5=good", CORPUS_PANEL)] = {}
    description: Annotated[str | None, Flag("What the texts are.", "TEXT", CORPUS_PANEL)] = None
    corpus_config: Annotated[str | None, Flag("A Hub data set's config.", "NAME", CORPUS_PANEL)] = (
        None
    )
    split: Annotated[str | None, Flag("Default: train, or the only one.", "NAME", CORPUS_PANEL)] = (
        None
    )


class DatedCorpusOptions(CorpusOptions):
    date: Annotated[str | None, Flag("The corpus's column of dates.", "COLUMN", CORPUS_PANEL)] = (
        None
    )
    date_format: Annotated[str | None, Flag("Such as %d/%m/%Y.", "FORMAT", CORPUS_PANEL)] = None
    segment: Annotated[
        str | None, Flag("Its column of branches, products or channels.", "COLUMN", CORPUS_PANEL)
    ] = None
