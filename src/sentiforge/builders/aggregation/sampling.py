"""Draws samples from a pool, without replacement."""

from collections import Counter
from collections.abc import Sequence
from math import comb

from sentiforge.builders.aggregation.expressions import Cell
from sentiforge.core.seeding import Draws, apportion
from sentiforge.corpora.corpus import Entry

Strata = dict[Cell, list[Entry]]


def stratify(entries: Sequence[Entry]) -> Strata:
    """The entries by target and label set, in sorted order of both."""
    strata: Strata = {}
    for entry in entries:
        strata.setdefault((entry.target, entry.labels), []).append(entry)
    return dict(sorted(strata.items()))


def draw_like_source(strata: Strata, size: int, draws: Draws) -> list[Entry]:
    """A shuffled sample with the pool's distribution."""
    counts = apportion([len(stratum) for stratum in strata.values()], size, draws)
    return draw_counts(strata, counts, draws)


def draw_counts(strata: Strata, counts: Sequence[int], draws: Draws) -> list[Entry]:
    """So many entries of each stratum, shuffled."""
    drawn = [
        entry
        for stratum, count in zip(strata.values(), counts, strict=True)
        if count
        for entry in draws.sample(stratum, count)
    ]
    return draws.shuffled(drawn)


def mean_overlap(samples: Sequence[Sequence[Entry]]) -> float | None:
    """The share of entries that two samples of one size have in common, over all pairs."""
    if len(samples) < 2:
        return None
    uses = Counter(entry for sample in samples for entry in sample)
    shared = sum(comb(count, 2) for count in uses.values())
    return round(shared / (comb(len(samples), 2) * len(samples[0])), 4)
