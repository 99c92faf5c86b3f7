"""All that shared code knows about a benchmark. `catalog/` holds one subclass for each.

`--help` loads every declaration, so a method imports what it needs when it is called.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentiforge.errors import UsageError
from sentiforge.records import EntryRow, Floor, Item, Row
from sentiforge.release import LimitRule, Progress, Release

if TYPE_CHECKING:
    from sentiforge.builders.fixes import Amended
    from sentiforge.builders.items import Draft
    from sentiforge.eval.metrics.base import Rubric
    from sentiforge.models.baselines.trivial import Guesser, Reader
    from sentiforge.reports.layout import Layout
    from sentiforge.reports.leanings import Leanings
    from sentiforge.tables import Table


class Benchmark(ABC):
    name: str
    """Names its schemas, `schemas/NAME-*.schema.json`, and its folder of `templates/`."""
    pitch: str
    """A sentence or two for a card without answers."""
    options: type
    """A TypedDict of flags."""
    by_default = False
    """Whether a `build-benchmark` that names none builds it."""
    editions = 1
    """How many there are. Each keeps its rows for good; the first is the default."""

    public_columns: Sequence[str]
    """What a release without answers shows, beside the columns that every item has."""
    summary_columns: Sequence[str]
    """What `show` counts."""
    spread_columns: Sequence[tuple[str, int]]
    """What `--limit` takes in turn, each with a number that seeds its draws."""
    part_columns: Sequence[str] = ("dataset",)
    """What divides it into parts with labels of their own."""
    filter_columns: Sequence[str] = ("dataset",)
    """What a suggested `--where` may name."""
    link_columns: Sequence[str] = ()
    """Those that hold another item's id."""
    signed_scores = False
    """Whether a reply may be a number that stands for a polarity."""

    has_entries = False
    """Whether items ask about samples of entries, and carry the `sql` that answers them."""
    entry_columns: Sequence[str] = ("target",)
    """What prompts and the table `entries` show of an entry, beside its text."""

    @property
    def card(self) -> str:
        return f"cards/{self.name}.md.j2"

    @abstractmethod
    def build(self, options: Any, progress: Progress) -> "Draft":
        """`options` is a dict of the type `self.options`."""

    @abstractmethod
    def faults(self, release: Release, progress: Progress) -> Iterator[str]:
        """What `validate` checks beyond schemas, ids, counts and the fingerprint."""

    @abstractmethod
    def rubric(self, release: Release, neutral_band: float) -> "Rubric": ...

    @abstractmethod
    def page(self) -> "Layout": ...

    def leanings(self) -> "Leanings":
        """The ways of erring that a page's opening looks for."""
        from sentiforge.reports.leanings import Leanings

        return Leanings(labels=True)

    def baselines(self) -> Mapping[str, "Guesser | Reader"]:
        from sentiforge.models.baselines.trivial import TRIVIAL

        return TRIVIAL

    def floors(self, release: Release) -> Row:
        """Fields for the manifest and the card that come from scoring baselines."""
        from sentiforge.models.baselines.floors import score_baselines

        return score_baselines(release, ["prior"])

    def floor(self, release: Release) -> Floor:
        from sentiforge.models.baselines.floors import prior_floor

        return prior_floor(release)

    def why_no_floor(self, release: Release) -> str:
        """A sentence for a release on which failing to beat the guess says nothing of a system."""
        return ""

    def shortcut(self, release: Release) -> float | None:
        """The headline score of the best rule that reads too little, where it is no baseline."""
        return None

    def hide(self, release: Release, items: list[Item]) -> list[Item]:
        """Take out of the public items what would still give the gold away, or refuse."""
        return items

    def amend(self, release: Release, fixes: "Table") -> "Amended":
        """The rows with corrected labels, under the same prompts and ids, or a refusal."""
        raise UsageError(
            f"{self.name} has no labels to correct: its gold follows from how its texts are made",
            path=release.path,
            remedy="Correct what it was built from, and build a new release",
        )

    def entry_block(self, entries: Sequence[EntryRow], item: Item) -> str:
        """The lines that this item's context must hold."""
        raise NotImplementedError

    def limit_rule(self, release: Release) -> LimitRule:
        """Builds that differ only in wording should keep the same questions under `--limit`."""
        return LimitRule(self.spread_columns)

    def asks_for_reasons(self, item: Item) -> bool:
        return False

    def read_results(self, table: "Table", release: Release) -> dict[str, dict[str, str]] | None:
        """Each system's replies by id, if the table has a layout that is this benchmark's own."""
        return None


class Import(Benchmark):
    """Another team's questions, under the rules of the benchmark `name`."""

    published_as: str

    @property
    def card(self) -> str:
        return f"cards/{self.published_as}.md.j2"

    def amend(self, release: Release, fixes: "Table") -> "Amended":
        raise UsageError(
            "an import holds gold that its labels do not give, so it cannot be recomputed",
            path=release.path,
            remedy="Amend a release that build-benchmark wrote",
        )

    @abstractmethod
    def fetch(self, sources: str | Path | None, recompute: bool, progress: Progress) -> "Draft": ...

    @abstractmethod
    def write_corrections(self, release: Release, out: Path) -> None: ...

    @abstractmethod
    def findings(self, release: Release, out: Path) -> list[str]:
        """What recomputing the gold found, as lines to print."""
