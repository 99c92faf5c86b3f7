"""The labelled posts that a data set's feeds are drawn from."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sentiforge.corpora.corpus import LabelSchema


class Post(NamedTuple):
    text: str
    labels: tuple[str, ...]
    group: str
    """Near copies share it, and a sample holds one post of a group at most."""
    target: str | None = None
    human_labels: tuple[str, ...] | None = None
    """From a person whose vote played no part in `labels`."""
    date: datetime.date | None = None
    segment: str | None = None


@dataclass(frozen=True)
class Stock:
    """Either all posts have a date or none has, and so for segments."""

    name: str
    schema: LabelSchema
    posts: Sequence[Post] = field(repr=False)
    """One-line texts, in an order that the source's row order does not change."""
    dropped: dict[str, int]
    credit: str
    period: str | None = None
    """day, week or month. None leaves it to the span of the dates."""
    segment_noun: str = "segment"
    segment_names: Sequence[str] = ()
    """Five or more to assign, where posts have none."""
