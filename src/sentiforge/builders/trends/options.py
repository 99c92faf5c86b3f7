"""The options of a trends build, and the number of feeds that they ask for."""

from typing import Annotated, Literal

from pydantic import field_validator

from sentiforge.builders.options import SampleOptions
from sentiforge.core.errors import UsageError
from sentiforge.core.options import Flag
from sentiforge.corpora.options import DatedCorpusOptions

DEFAULT_SAMPLES = {100: 12, 250: 12, 1_000: 12, 4_000: 6, 16_000: 3}
"""By default size. Large feeds are few, since each costs a model as much as many small ones."""
MAX_SIZE = 100_000


class TrendsOptions(SampleOptions, DatedCorpusOptions):
    period: Annotated[
        Literal["day", "week", "month"] | None,
        Flag("day, week or month. Default: to suit.", "UNIT", "trends"),
    ] = None

    @field_validator("sizes")
    @classmethod
    def _sizes_in_order(cls, sizes: list[int]) -> list[int]:
        if not all(1 <= size <= MAX_SIZE for size in sizes):
            raise ValueError(f"must lie between 1 and {MAX_SIZE:,}")
        return sorted(set(sizes))

    def feeds_by_size(self, dataset: str, room: int) -> dict[int, int]:
        """The number of feeds of each size, for a data set with `room` posts that differ enough."""
        if self.sizes and self.sizes[-1] > room:
            raise UsageError(
                f"{dataset} has {room:,} usable posts, too few for a sample of {self.sizes[-1]:,}",
                remedy="Choose smaller --sizes or other --datasets; "
                "near copies never share a sample",
            )
        return {
            size: self.samples or DEFAULT_SAMPLES[min(DEFAULT_SAMPLES, key=lambda x: abs(x - size))]
            for size in self.sizes or [size for size in DEFAULT_SAMPLES if size <= room] or [room]
        }
