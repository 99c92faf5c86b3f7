"""The options of an aggregation build."""

from typing import Annotated

from sentiforge.builders.options import EditionOptions, SampleOptions
from sentiforge.options import Flag, Names

_STYLES = "standard (default), no-instruction, one-shot, explain, labels-shown."
_MIXES = "source: the pool's shares. varied (default in edition 2 or --corpus): a sample's own."


class AggregationOptions(SampleOptions, EditionOptions, total=False):
    prompt_style: Annotated[Names, Flag(_STYLES, "A,B", "aggregation")]
    mix: Annotated[str | None, Flag(_MIXES, "HOW", "aggregation")]
    questions: Annotated[int | None, Flag("For each data set, up to 500.", "N", "aggregation")]
