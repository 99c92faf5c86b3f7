"""The options that say how to read a user's corpus."""

from typing import Annotated, Any

from sentiforge.core.options import Flag, Options, Pairs, Texts

OWN_DATA = "your own data"


class EncodingOptions(Options):
    encoding: Annotated[
        str | None, Flag("A file's code page, such as cp1251.", "NAME", OWN_DATA)
    ] = None


class CorpusOptions(EncodingOptions):
    # A path, a DataFrame or a `datasets.Dataset`.
    corpus: Annotated[
        Any,
        Flag("A labelled table, a data set's folder, or hf:ORG/NAME[@REVISION].", "FILE", OWN_DATA),
    ] = None
    text: Annotated[str | None, Flag("The column of texts.", "COLUMN", OWN_DATA)] = None
    label: Annotated[Texts, Flag("The column of labels, or 0/1 columns.", "COLUMN", OWN_DATA)] = []
    target: Annotated[str | None, Flag("What each label is about.", "COLUMN", OWN_DATA)] = None
    no_header: Annotated[
        bool, Flag("The first row is data; columns go by number.", "", OWN_DATA)
    ] = False
    label_separator: Annotated[str | None, Flag("Splits a cell into labels.", "TEXT", OWN_DATA)] = (
        None
    )
    label_map: Annotated[Pairs, Flag("Names for stars or ids.", "1=bad,5=good", OWN_DATA)] = {}
    description: Annotated[str | None, Flag("What the texts are.", "TEXT", OWN_DATA)] = None
    corpus_config: Annotated[str | None, Flag("A Hub data set's config.", "NAME", OWN_DATA)] = None
    split: Annotated[str | None, Flag("Default: train, or the only one.", "NAME", OWN_DATA)] = None


class DatedCorpusOptions(CorpusOptions):
    date: Annotated[str | None, Flag("The corpus's column of dates.", "COLUMN", OWN_DATA)] = None
    date_format: Annotated[str | None, Flag("Such as %d/%m/%Y.", "FORMAT", OWN_DATA)] = None
    segment: Annotated[
        str | None, Flag("Its column of branches, products or channels.", "COLUMN", OWN_DATA)
    ] = None
