"""The options of a trends build."""

from typing import Annotated

from sentiforge.builders.options import SampleOptions
from sentiforge.options import Flag


class TrendsOptions(SampleOptions, total=False):
    date: Annotated[str | None, Flag("The corpus's column of dates.", "COLUMN", "trends")]
    date_format: Annotated[str | None, Flag("Such as %d/%m/%Y.", "FORMAT", "trends")]
    segment: Annotated[
        str | None, Flag("Its column of branches, products or channels.", "COLUMN", "trends")
    ]
    period: Annotated[str | None, Flag("day, week or month. Default: to suit.", "UNIT", "trends")]
