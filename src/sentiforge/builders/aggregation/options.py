"""The options of an aggregation build."""

from typing import Annotated

from sentiforge.builders.options import SampleOptions, TemplateOptions
from sentiforge.core.options import Flag, Names

_STYLES = "standard (default), no-instruction, one-shot, explain, labels-shown."
_MIXES = "source: the pool's shares. varied (default in edition 2 or --corpus): a sample's own."


class AggregationOptions(TemplateOptions, SampleOptions):
    prompt_style: Annotated[Names, Flag(_STYLES, "A,B", "aggregation")] = []
    mix: Annotated[str | None, Flag(_MIXES, "HOW", "aggregation")] = None
    questions: Annotated[int | None, Flag("For each data set, up to 500.", "N", "aggregation")] = (
        None
    )
