"""Labelled texts, their label schema, and the cleaning that makes them a pool to sample from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from sentiforge.core.text import one_line


class Entry(NamedTuple):
    text: str
    target: str | None
    labels: tuple[str, ...]


@dataclass(frozen=True)
class LabelSchema:
    """All that question templates and prompts know about a corpus."""

    family: str
    labels: tuple[str, ...]
    description: str
    meanings: Mapping[str, str] = field(default_factory=dict)
    targets: tuple[str, ...] = ()
    absent_targets: tuple[str, ...] = ()


def describe_schema(schema: LabelSchema) -> dict[str, object]:
    """For the manifest: enough to ask a model for one entry's labels."""
    return {
        "family": schema.family,
        "description": schema.description,
        "label_set": list(schema.labels),
        "meanings": dict(schema.meanings),
    }


@dataclass(frozen=True)
class Pool:
    """Distinct one-line entries in sorted order, so that the source's row order has no effect."""

    entries: list[Entry] = field(repr=False)
    dropped: dict[str, int]

    @property
    def rows_read(self) -> int:
        return len(self.entries) + sum(self.dropped.values())


@dataclass(frozen=True)
class Corpus:
    name: str
    schema: LabelSchema
    pool: Pool
    credit: str


def clean(rows: Iterable[Entry]) -> Pool:
    """Drop empty texts, repeats, and every copy of a text whose copies disagree on the labels.

    Two rows are copies if they have one target and differ at most in white space.
    """
    kept: dict[tuple[str, str | None], Entry] = {}
    copies: dict[tuple[str, str | None], int] = {}
    conflicting = set()
    empty = 0
    for row in rows:
        words = row.text
        # The space is the only printable white space, so most texts need no splitting.
        if "  " in words or not words.isprintable() or words != words.strip():
            words = " ".join(words.split())
        if not words:
            empty += 1
            continue
        if words == row.text:
            words = row.text  # one string in memory, not two
        else:
            row = row._replace(text=one_line(row.text))
        key = (words, row.target)
        if (first := kept.get(key)) is None:
            kept[key] = row
        else:
            copies[key] = copies.get(key, 1) + 1
            kept[key] = min(first, row)
            if first.labels != row.labels:
                conflicting.add(key)
    for key in conflicting:
        del kept[key]
    # Strings sort much faster than tuples, and leave the second sort only the ties.
    entries = sorted(kept.values(), key=itemgetter(0))
    entries.sort()
    return Pool(
        entries,
        {
            "empty": empty,
            "repeated": sum(count - 1 for key, count in copies.items() if key not in conflicting),
            "conflicting": sum(copies[key] for key in conflicting),
        },
    )
