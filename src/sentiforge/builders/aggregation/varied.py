"""Draws samples whose label and target shares differ from one sample to the next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from sentiforge.builders.aggregation.sampling import Strata, draw_counts
from sentiforge.core.seeding import Draws, apportion
from sentiforge.corpora.corpus import Entry, LabelSchema

_ABSENT_ONE_IN = 4
_SCALE = 10**6
_TRIES = 20
_OTHER = None  # stands for having no label, and for every target that questions do not name
_Pair = tuple[str | None, str | None]  # a target and a label


def draw_varied(strata: Strata, schema: LabelSchema, size: int, draws: Draws) -> list[Entry]:
    """A shuffled sample with shares of its own, as far as the pool has the entries for them."""
    room = [len(stratum) for stratum in strata.values()]
    counts = varied_counts(room, weightings(strata, schema, draws), size, draws)
    return draw_counts(strata, counts, draws)


def varied_counts(
    room: Sequence[int], offered: Iterator[list[int]], size: int, draws: Draws
) -> list[int]:
    """How many entries each stratum gives, under the first weights that leave enough room."""
    for weights in islice(offered, _TRIES):
        if sum(space for space, weight in zip(room, weights, strict=True) if weight) >= size:
            break
    counts = [0] * len(room)
    while missing := size - sum(counts):
        left = [space - count for space, count in zip(room, counts, strict=True)]
        open_weights = [weight if space else 0 for weight, space in zip(weights, left, strict=True)]
        wanted = apportion(open_weights if any(open_weights) else left, missing, draws)
        counts = [c + min(w, space) for c, w, space in zip(counts, wanted, left, strict=True)]
    return counts


def weightings(strata: Strata, schema: LabelSchema, draws: Draws) -> Iterator[list[int]]:
    """Without end, a weight for each stratum: the pool's own, tilted toward shares drawn anew."""
    cells = [
        (target if target in schema.targets else _OTHER, cell_labels or (_OTHER,), len(stratum))
        for (target, cell_labels), stratum in strata.items()
    ]
    in_pool: Counter[_Pair] = Counter()
    for target, cell_labels, count in cells:
        in_pool.update({(target, label): count for label in cell_labels})
    while True:
        yield _weigh(cells, in_pool, schema, draws)


def _weigh(
    cells: Sequence[tuple[str | None, Sequence[str | None], int]],
    in_pool: Counter[_Pair],
    schema: LabelSchema,
    draws: Draws,
) -> list[int]:
    targets = (*schema.targets, _OTHER)
    labels = (*schema.labels, _OTHER)
    target_shares = _shares(targets, draws)
    overall = _shares(labels, draws)
    # A target's labels follow the sample's, with a leaning of their own.
    leanings = {
        target: _shares(labels, draws) if target else dict.fromkeys(labels, 1) for target in targets
    }
    pull_of = {
        (target, label): overall[label] * leanings[target][label] * _SCALE**2 // count
        for (target, label), count in in_pool.items()
    }
    totals = {target: sum(leaning.values()) for target, leaning in leanings.items()}
    weights = []
    for target, cell_labels, count in cells:
        pulls = [pull_of[target, label] for label in cell_labels]
        pull = sum(pulls) // len(pulls) // totals[target] if all(pulls) else 0
        weights.append(count * pull * (target_shares[target] if schema.targets else 1))
    return weights


def _shares(names: Sequence[str | None], draws: Draws) -> dict[str | None, int]:
    """Flat Dirichlet shares, as gaps between random cuts; each is 0 a quarter of the time."""
    cuts = sorted(draws.below(_SCALE) for _ in names[1:])
    gaps = [after - before + 1 for before, after in pairwise([0, *cuts, _SCALE])]
    kept = [gap if draws.below(_ABSENT_ONE_IN) else 0 for gap in gaps]
    return dict(zip(names, kept if any(kept) else gaps, strict=True))
