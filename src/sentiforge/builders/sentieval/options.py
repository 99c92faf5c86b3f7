"""The options of a sentieval build."""

from typing import Annotated

from sentiforge.builders.options import DatasetOptions, TemplateOptions
from sentiforge.core.options import Flag
from sentiforge.corpora.options import OWN_DATA


class SentiEvalOptions(TemplateOptions, DatasetOptions):
    shots: Annotated[
        int | None, Flag("0, 1, 5 or 10 for all items. Default: half 0, half 1.", "K", "sentieval")
    ] = None
    instructions: Annotated[
        str | None, Flag("mixed (default): one for each row. all: each.", "HOW", "sentieval")
    ] = None
    rows: Annotated[int | None, Flag("Test rows for sentieval. Default: 5000.", "N", OWN_DATA)] = (
        None
    )
