"""The build options that several benchmarks take. None, or an empty list, means the default."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from sentiforge.options import Flag, Names, Numbers, Pairs

if TYPE_CHECKING:
    from pandas import DataFrame

OWN_DATA = "your own data"
SAMPLES = "samples of entries"
_DISJOINT = "No text in two samples. Default with a secret seed, in the latest edition."


class CommonOptions(TypedDict, total=False):
    seed: Annotated[int | str, Flag("Fixes every choice. `random` makes a secret one.", "N")]
    sources: Annotated[
        Path | str | None,
        Flag("Read a mirror, and download nothing.", "DIR", envvar="SENTIFORGE_SOURCES"),
    ]
    demo: Annotated[bool, Flag("Use the synthetic corpus.")]


class EditionOptions(TypedDict, total=False):
    edition: Annotated[int | None, Flag("1 (default), or 2, which is best for new work.", "N")]
    templates: Annotated[Path | str | None, Flag("Your own wording, as YAML.", "FILE")]


class TableOptions(TypedDict, total=False):
    encoding: Annotated[str | None, Flag("A file's code page, such as cp1251.", "NAME", OWN_DATA)]


class CorpusOptions(TypedDict, total=False):
    # A `datasets.Dataset` has no types, hence Any.
    corpus: Annotated[
        "Path | str | DataFrame | Any",
        Flag("A labelled table, a data set's folder, or hf:ORG/NAME[@REVISION].", "FILE", OWN_DATA),
    ]
    text: Annotated[str | None, Flag("The column of texts.", "COLUMN", OWN_DATA)]
    label: Annotated[
        Names, Flag("The column of labels, or 0/1 columns.", "COLUMN", OWN_DATA, commas=False)
    ]
    target: Annotated[str | None, Flag("What each label is about.", "COLUMN", OWN_DATA)]
    no_header: Annotated[bool, Flag("The first row is data; columns go by number.", "", OWN_DATA)]
    label_separator: Annotated[str | None, Flag("Splits a cell into labels.", "TEXT", OWN_DATA)]
    label_map: Annotated[Pairs, Flag("Names for stars or ids.", "1=bad,5=good", OWN_DATA)]
    description: Annotated[str | None, Flag("What the texts are.", "TEXT", OWN_DATA)]
    corpus_config: Annotated[str | None, Flag("A Hub data set's config.", "NAME", OWN_DATA)]
    split: Annotated[str | None, Flag("Default: train, or the only one.", "NAME", OWN_DATA)]


class DatasetOptions(CommonOptions, CorpusOptions, TableOptions, total=False):
    """For a benchmark of several data sets, in whose place a user may put a corpus."""

    datasets: Annotated[
        Names, Flag("Only these. Unless disjoint, each is as in a full build.", "A,B")
    ]


class SampleOptions(DatasetOptions, total=False):
    sizes: Annotated[Numbers, Flag("Entries in a sample, such as 10,100,1000.", "N,M", SAMPLES)]
    samples: Annotated[int | None, Flag("Samples of each size, up to 100.", "N", SAMPLES)]
    disjoint: Annotated[bool | None, Flag(_DISJOINT, "", SAMPLES)]
