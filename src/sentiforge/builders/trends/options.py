"""The options of a trends build."""

from typing import Annotated

from sentiforge.builders.options import SampleOptions
from sentiforge.core.options import Flag
from sentiforge.corpora.options import DatedCorpusOptions


class TrendsOptions(SampleOptions, DatedCorpusOptions):
    period: Annotated[
        str | None, Flag("day, week or month. Default: to suit.", "UNIT", "trends")
    ] = None
