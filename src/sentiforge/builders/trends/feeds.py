"""Draws a feed: random rows where dates are real, else posts placed so that shares move."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import chain, islice, product
from math import isqrt

from sentiforge.builders.trends.posts import Post, Stock
from sentiforge.builders.trends.questions import MIN_POSTS
from sentiforge.core.periods import periods_from
from sentiforge.core.seeding import Draws, apportion

PERIODS = range(4, 13)
SEGMENTS = range(2, 6)
SHAPES = ("drift", "jump", "peak", "hold")
_FIRST_START = date(2021, 1, 1)
_START_DAYS = 4 * 365
# Weights are whole numbers, so that no platform's rounding can change a feed.
_LOW, _HIGH = 100, 400
_SCALE = 10**6

Cell = tuple[int, str | None]
"""A period's number, and a segment."""


class Feeds:
    def __init__(self, stock: Stock, unit: str) -> None:
        self._stock, self._unit = stock, unit
        self._counts = Counter(label for post in stock.posts for label in post.labels)
        strata: dict[str, list[Post]] = {}
        for post in stock.posts:
            strata.setdefault(self._kind(post), []).append(post)
        # The rarest choose first, before others take their groups.
        self._strata = dict(sorted(strata.items(), key=lambda each: (len(each[1]), each[0])))

    def _kind(self, post: Post) -> str:
        return min(post.labels, key=self._counts.__getitem__, default="")

    def draw(self, size: int, draws: Draws) -> list[Post]:
        """`size` posts in date order, and in random order within a day."""
        if self._stock.posts[0].date:
            posts = draws.sample(self._stock.posts, size)
        else:
            posts = draws.shuffled(self._assign(size, draws))
        return sorted(posts, key=lambda post: post.date or date.min)

    def _assign(self, size: int, draws: Draws) -> list[Post]:
        # A small feed has fewer periods, so that each has enough posts to be asked about.
        count = draws.choice([n for n in PERIODS if n * (MIN_POSTS + 5) <= size] or PERIODS[:1])
        periods = periods_from(
            _FIRST_START + timedelta(draws.below(_START_DAYS)), self._unit, count
        )
        names, segments = self._stock.segment_names, list[str | None]([None])
        if self._stock.posts[0].segment:
            segments = sorted({post.segment for post in self._stock.posts}, key=str)
        elif names:
            fitting = [n for n in SEGMENTS if n * (MIN_POSTS + 5) <= size] or SEGMENTS[:1]
            segments = [*draws.sample(names, draws.choice(fitting))]
        shares = self._plan(count, segments, draws)
        totals = {kind: sum(each[kind] for each in shares.values()) for kind in self._strata}
        alike: dict[tuple[str, str | None], list[Post]] = {}
        for post in self._pick(totals, size, draws):
            alike.setdefault((self._kind(post), post.segment), []).append(post)
        placed = []
        for (kind, own_segment), posts in alike.items():
            cells = [cell for cell in shares if own_segment in (None, cell[1])]
            parts = apportion([shares[cell][kind] for cell in cells], len(posts), draws)
            places = chain.from_iterable([cell] * n for cell, n in zip(cells, parts, strict=True))
            for post, (number, segment) in zip(draws.shuffled(posts), places, strict=True):
                first, last, _ = periods[number]
                day = first + timedelta(draws.below((last - first).days + 1))
                placed.append(post._replace(date=day, segment=segment))
        return placed

    def _plan(
        self, periods: int, segments: Sequence[str | None], draws: Draws
    ) -> dict[Cell, dict[str, int]]:
        """Each label's share in each cell: its level, its segment's leaning, and a curve."""
        weights: dict[Cell, dict[str, int]] = {x: {} for x in product(range(periods), segments)}
        for kind, posts in self._strata.items():
            level, common = isqrt(len(posts)) * _weight(draws), _curve(periods, draws)
            for segment in segments:
                leaning = _weight(draws)
                curve = common if draws.below(3) else _curve(periods, draws)
                for number, height in enumerate(curve):
                    weights[number, segment][kind] = level * leaning * height
        return {
            cell: {kind: 1 + _SCALE * weight // sum(own.values()) for kind, weight in own.items()}
            for cell, own in weights.items()
        }

    def _pick(self, weights: Mapping[str, int], size: int, draws: Draws) -> list[Post]:
        """Posts of different groups, in these shares as far as the stock has them."""
        used: set[str] = set()

        def fresh(kind: str) -> Iterator[Post]:
            for post in draws.in_turn(self._strata[kind]):
                if post.group not in used:
                    used.add(post.group)
                    yield post

        open_kinds, picked = {kind: fresh(kind) for kind in weights}, list[Post]()
        while missing := size - len(picked):
            parts = apportion([weights[kind] for kind in open_kinds], missing, draws)
            for kind, wanted in zip(list(open_kinds), parts, strict=True):
                picked += (found := list(islice(open_kinds[kind], wanted)))
                if len(found) < wanted:
                    del open_kinds[kind]
        return picked


def _weight(draws: Draws) -> int:
    return _LOW + draws.below(_HIGH - _LOW)


def _curve(periods: int, draws: Draws) -> list[int]:
    """A label's weight in each period. It goes up or down with equal chance."""
    start, end = draws.shuffled((_LOW, _HIGH))
    at = 1 + draws.below(periods - 1)
    match draws.choice(SHAPES):
        case "drift":
            return [start + (end - start) * n // (periods - 1) for n in range(periods)]
        case "jump":
            return [start if n < at else end for n in range(periods)]
        case "peak":
            return [end if n == at else start for n in range(periods)]
    return [(_LOW + _HIGH) // 2] * periods
