"""A release in memory: what builders produce and everything else reads."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from sentiforge.errors import DataError, UsageError
from sentiforge.seeding import Draws

Row = dict[str, Any]
Where = Mapping[str, Collection[object]]
Progress = Callable[[str, int, int], None]
"""Called with a step's name, the work done and the work in all."""

_SPREAD_COLUMNS = ("dataset", "size", "answer_type", "phenomenon", "shots")


def no_progress(step: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True)
class Release:
    """A manifest and its rows. Items with the same `context` share one string in memory."""

    manifest: Row = field(repr=False)
    items: list[Row] = field(repr=False)
    entries: list[Row] = field(default_factory=list, repr=False)
    path: Path | None = None

    @property
    def benchmark(self) -> str:
        return str(self.manifest["benchmark"])

    @property
    def fingerprint(self) -> str:
        return str(self.manifest["fingerprint"])

    @property
    def withheld(self) -> bool:
        """Whether this is the public half of a release, without its gold."""
        return bool(self.manifest.get("withheld"))

    def item(self, item_id: str) -> Row:
        """The item with this id. The hash at its end may be left out."""
        for item in self.items:
            if item_id in (item["id"], item["id"].rpartition("-")[0]):
                return item
        raise DataError(
            f"no item has the id {item_id!r}",
            path=self.path,
            remedy=f"Give an id of this release, such as {self.items[0]['id']}",
        )

    def require_column(self, column: str) -> None:
        if column not in self.items[0]:
            raise UsageError(
                f"this {self.benchmark} release has no column {column!r}",
                remedy=f"Choose from: {', '.join(self.items[0])}",
            )

    def select(self, where: Where | None = None, limit: int | None = None) -> list[Row]:
        """The items whose value in every named column, read as text, is one of those given.

        `limit` keeps a seeded spread of them, and a larger limit keeps those and more.
        """
        if limit is not None and limit < 1:
            raise UsageError("--limit must be 1 or more")
        selected = self.items
        for column, values in (where or {}).items():
            self.require_column(column)
            wanted = {values} if isinstance(values, str) else {str(value) for value in values}
            known = dict.fromkeys(str(item[column]) for item in self.items)
            if unknown := sorted(wanted - known.keys()):
                listed = ", ".join(value[:40] for value in list(known)[:30])
                raise UsageError(
                    f"no item has {column}={unknown[0]}",
                    remedy=f"Choose from: {listed}{', and more' if len(known) > 30 else ''}",
                )
            selected = [item for item in selected if str(item[column]) in wanted]
        if not selected:
            raise UsageError("no item matches all the filters", remedy="Loosen one of them")
        if limit is None or limit >= len(selected):
            return selected
        kept = {item["id"] for item in islice(_spread(selected, _SPREAD_COLUMNS), limit)}
        return [item for item in selected if item["id"] in kept]

    def samples(self) -> dict[str, list[Row]]:
        """An aggregation release's entries by `sample_id`, in prompt order."""
        samples: dict[str, list[Row]] = {}
        for entry in self.entries:
            samples.setdefault(entry["sample_id"], []).append(entry)
        return samples


def _spread(items: list[Row], columns: Sequence[str]) -> Iterator[Row]:
    """The items in an order that takes each column's values in turn."""
    draws = Draws(0, "limit", items[0]["id"], len(columns))
    if not columns:
        return iter(draws.shuffled(items))
    groups: dict[object, list[Row]] = {}
    for item in items:
        groups.setdefault(item.get(columns[0]), []).append(item)
    turns = [_spread(group, columns[1:]) for group in draws.shuffled(list(groups.values()))]
    return filter(None, chain.from_iterable(zip_longest(*turns)))
