"""Made-up samples that tell questions apart: two that agree on all of them count as one."""

from collections import Counter

from sentiforge.builders.aggregation.expressions import Cell, Tally
from sentiforge.core.seeding import Draws, apportion
from sentiforge.corpora.corpus import LabelSchema

PROBES = 60
_SIZES = (10, 12, 20, 60, 200, 1000)
_CELLS = (1, 1, 2, 3, 4, 6, 9, 14, 24, 48)


def make_probes(schema: LabelSchema) -> list[Tally]:
    """From samples with one label set to samples with dozens, with ties and absent labels."""
    draws = Draws(0, "probes")
    probes = []
    for number in range(PROBES):
        cells = [_any_cell(schema, draws) for _ in range(_CELLS[number % len(_CELLS)])]
        weights = [draws.choice((1, 1, 2, 8)) for _ in cells]
        counts: Counter[Cell] = Counter()
        for cell, count in zip(cells, apportion(weights, draws.choice(_SIZES), draws), strict=True):
            counts[cell] += count
        probes.append(Tally(counts, schema.labels))
    return probes


def _any_cell(schema: LabelSchema, draws: Draws) -> Cell:
    labels = schema.labels
    count = draws.choice((0, 1, 1, 2, 3, len(labels) // 2)) if schema.family == "multi_label" else 1
    target = draws.choice(schema.targets) if schema.targets else None
    return target, tuple(sorted(draws.sample(labels, min(count, len(labels)))))
