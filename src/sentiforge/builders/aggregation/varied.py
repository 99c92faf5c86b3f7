"""Draws samples whose label and target shares differ from one sample to the next."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from sentiforge.builders.aggregation.sampling import Strata, apportion, draw_counts
from sentiforge.builders.corpus import Entry, LabelSchema
from sentiforge.seeding import Draws

_ABSENT_ONE_IN = 4
_SCALE = 10**6
_TRIES = 20
_OTHER = None  # stands for having no label, and for every target that questions do not name


def draw_varied(strata: Strata, schema: LabelSchema, size: int, draws: Draws) -> list[Entry]:
    """A shuffled sample with shares of its own, as far as the pool has the entries for them."""
    room = [len(stratum) for stratum in strata.values()]
    for _ in range(_TRIES):
        weights = _weigh(strata, schema, draws)
        if sum(space for space, weight in zip(room, weights, strict=True) if weight) >= size:
            break
    counts = [0] * len(room)
    while missing := size - sum(counts):
        left = [space - count for space, count in zip(room, counts, strict=True)]
        open_weights = [weight if space else 0 for weight, space in zip(weights, left, strict=True)]
        wanted = apportion(open_weights if any(open_weights) else left, missing, draws)
        counts = [c + min(w, space) for c, w, space in zip(counts, wanted, left, strict=True)]
    return draw_counts(strata, counts, draws)


def _weigh(strata: Strata, schema: LabelSchema, draws: Draws) -> list[int]:
    """A weight for each stratum: the pool's own, tilted toward this sample's shares."""
    targets = (*schema.targets, _OTHER)
    labels = (*schema.labels, _OTHER)
    target_shares = _shares(targets, draws)
    overall = _shares(labels, draws)
    # A target's labels follow the sample's, with a leaning of their own.
    leanings = {
        target: _shares(labels, draws) if target else dict.fromkeys(labels, 1) for target in targets
    }
    cells = [
        (target if target in schema.targets else _OTHER, cell_labels or (_OTHER,), len(stratum))
        for (target, cell_labels), stratum in strata.items()
    ]
    in_pool: Counter[tuple[str | None, str | None]] = Counter()
    for target, cell_labels, count in cells:
        in_pool.update({(target, label): count for label in cell_labels})
    weights = []
    for target, cell_labels, count in cells:
        leaning = leanings[target]
        pulls = [
            overall[label] * leaning[label] * _SCALE**2 // in_pool[target, label]
            for label in cell_labels
        ]
        pull = sum(pulls) // len(pulls) // sum(leaning.values()) if all(pulls) else 0
        weights.append(count * pull * (target_shares[target] if schema.targets else 1))
    return weights


def _shares(names: Sequence[str | None], draws: Draws) -> dict[str | None, int]:
    """Flat Dirichlet shares, as gaps between random cuts; each is 0 a quarter of the time."""
    cuts = sorted(draws.below(_SCALE) for _ in names[1:])
    gaps = [after - before + 1 for before, after in pairwise([0, *cuts, _SCALE])]
    kept = [gap if draws.below(_ABSENT_ONE_IN) else 0 for gap in gaps]
    return dict(zip(names, kept if any(kept) else gaps, strict=True))
