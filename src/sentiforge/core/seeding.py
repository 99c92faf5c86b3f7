"""Randomness drawn from hashes, so that no Python or library version can change a release."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from typing import TypeVar

T = TypeVar("T")


def digest(*parts: object) -> str:
    """The SHA-256, in hex, of JSON-serialisable parts."""
    return hashlib.sha256(json.dumps(parts, separators=(",", ":")).encode()).hexdigest()


@lru_cache(maxsize=64)
def _hash_of(context: str) -> "hashlib._Hash":
    return hashlib.sha256(context.encode())


def prompt_hash(context: str, query: str) -> str:
    """The end of an item's id: the first 8 hex digits of the SHA-256 of `context + query`."""
    state = _hash_of(context).copy()
    state.update(query.encode())
    return state.hexdigest()[:8]


class Draws:
    """A stream of uniform draws, fixed by a seed and a stable key."""

    def __init__(self, seed: int | str, *key: object) -> None:
        self._prefix = bytes.fromhex(digest(str(seed), *key))
        self._drawn = 0

    def below(self, limit: int) -> int:
        """A whole number in 0..limit-1. With 256 bits, the modulo bias is negligible."""
        self._drawn += 1
        block = hashlib.sha256(self._prefix + self._drawn.to_bytes(8)).digest()
        return int.from_bytes(block) % limit

    def choice(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def sample(self, options: Sequence[T], count: int) -> list[T]:
        """`count` options without replacement, in time that does not grow with `options`."""
        if count > len(options):
            raise ValueError(f"cannot draw {count} of {len(options)}")
        return list(islice(self.in_turn(options), count))

    def in_turn(self, options: Sequence[T]) -> Iterator[T]:
        """The options in a random order, each drawn only when it is asked for."""
        moved: dict[int, int] = {}
        for place in range(len(options)):
            pick = place + self.below(len(options) - place)
            yield options[moved.get(pick, pick)]
            moved[pick] = moved.get(place, place)

    def shuffled(self, options: Sequence[T]) -> list[T]:
        return self.sample(options, len(options))


def apportion(weights: Sequence[int], total: int, draws: Draws) -> list[int]:
    """Split `total` by weight. Each part is its exact share, rounded up or down without bias.

    Giving the spare places to the largest remainders instead would fill every small
    multi-label sample with the same few label sets.
    """
    whole = sum(weights)
    offset = draws.below(whole)
    edges = [(reached * total + offset) // whole for reached in accumulate(weights, initial=0)]
    return [after - before for before, after in pairwise(edges)]
