"""The sizes of a data set's samples, and the entries that each may be drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sentiforge.builders import disjoint
from sentiforge.builders.aggregation.options import AggregationOptions
from sentiforge.builders.aggregation.sampling import Strata, stratify
from sentiforge.core.errors import UsageError
from sentiforge.core.text import text_key
from sentiforge.corpora.corpus import Corpus, Entry


@dataclass(frozen=True)
class Supply:
    sizes: list[int]
    strata: Strata
    lots: dict[tuple[int, int], list[Entry]] = field(default_factory=dict)
    """By a sample's size and number. Without lots, all samples use the whole pool."""

    def strata_of(self, size: int, number: int) -> Strata:
        return stratify(self.lots[size, number]) if self.lots else self.strata

    @property
    def lot_sizes(self) -> dict[int, int]:
        return {size: len(lot) for (size, _), lot in self.lots.items()}


def whole_pool(corpus: Corpus, sizes: list[int]) -> Supply:
    if max(sizes) > len(corpus.pool.entries):
        raise UsageError(
            f"{corpus.name} has {len(corpus.pool.entries):,} usable entries, "
            f"too few for a sample of {max(sizes):,}",
            remedy="Choose smaller --sizes; entries are never repeated to fill a sample",
        )
    return Supply(sizes, stratify(corpus.pool.entries))


def disjoint_supplies(
    corpora: Sequence[Corpus], wanted: disjoint.Grid, varied: bool, options: AggregationOptions
) -> list[Supply]:
    pools = {c.name: [(text_key(e.text), e) for e in c.pool.entries] for c in corpora}
    headroom = disjoint.HEADROOM if varied else 1
    supplies = []
    for name, bundles in disjoint.share_out(pools, options.seed).items():
        grid = disjoint.fit_grid(name, wanted, len(bundles), headroom, options)
        disjoint.note_cuts(name, wanted, grid)
        strata = stratify([entry for bundle in bundles for entry in bundle])
        supplies.append(Supply(list(grid), strata, disjoint.deal(bundles, grid, headroom)))
    return supplies
