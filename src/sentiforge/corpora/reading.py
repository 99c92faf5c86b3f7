"""Turns a user's table into a corpus, and reports what became of its rows."""

import gc
import hashlib
import json
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.text import one_line
from sentiforge.corpora.columns import (
    Columns,
    check_first_row,
    choose_columns,
    expected_names,
    with_asked_fields,
)
from sentiforge.corpora.corpus import Corpus, Entry, LabelSchema, Pool, clean
from sentiforge.corpora.labelling_tools import unpack_export, without_rejected
from sentiforge.corpora.labels import (
    MAX_TEXT_LENGTH,
    listed,
    read_labels,
    read_names,
    settle_short_lists,
    tidy,
)
from sentiforge.corpora.options import CorpusOptions
from sentiforge.corpora.origin import Origin, open_corpus
from sentiforge.records import Row
from sentiforge.tables import Table

log = logging.getLogger(__name__)

_ASKED_TARGETS = 8
_WHY_DROPPED = {
    "unlabelled": "without a label",
    "rejected": "rejected or ignored by the annotator",
    "no_target": "without a target",
    "undated": "without a date",
    "no_segment": "without a segment",
    "empty": "without a text",
    "repeated": "repeating another row",
    "conflicting": "with the same text but different labels",
}


@dataclass(frozen=True)
class OwnCorpus:
    corpus: Corpus
    source: Row
    options: Row
    _rows: list[Entry | None] = field(repr=False, compare=False)

    def row_of(self, entry: Entry) -> int:
        """The first row that holds a pool entry, from 0, without the header and blank rows."""
        return self._row_index[entry]

    @cached_property
    def _row_index(self) -> dict[Entry, int]:
        index: dict[Entry, int] = {}
        for number, row in enumerate(self._rows):
            if row is not None:
                text = one_line(row.text)
                index.setdefault(row if text == row.text else row._replace(text=text), number)
        return index


class OwnRows(NamedTuple):
    origin: Origin
    columns: Columns
    family: str
    entries: list[Entry | None]
    """One for each row of the table. None where it lacks a label or a target."""
    dropped: dict[str, int]


def read_own_corpus(options: CorpusOptions, *, prefer_single: bool = False) -> OwnCorpus:
    """With `prefer_single`, lists that never hold two labels count as one label a row."""
    with collector_paused():
        rows = read_rows(options, {}, prefer_single)
        return as_corpus(rows, clean(filter(None, rows.entries)), options)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows hold no cycles, but the collector would walk all of them again and again."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def read_rows(
    options: CorpusOptions, others: Mapping[str, str], prefer_single: bool = False
) -> OwnRows:
    """`others` names further columns by their flags. They are never guessed as text or label."""
    origin = open_corpus(options, [*expected_names(options), *others.values()])
    check_first_row(origin.table, options)
    table, options = unpack_export(origin.table, options)
    table = with_asked_fields(table, options, others.values())
    columns = choose_columns(table, options, others)
    table, rejected = without_rejected(table, columns)
    labels = read_labels(table, columns.labels, options.label_separator, options.label_map)
    for row in rejected:  # In 0/1 columns, blanks alone can mean that no label applies.
        labels.rows[row] = None
    if len(columns.labels) == 1:
        labels = settle_short_lists(labels, prefer_single or bool(columns.target))
    if labels.several and columns.target:
        raise UsageError(
            "--target needs exactly one label a row, but this corpus allows several",
            path=table.path,
            remedy="Leave out --target, or give each text and target a single label",
        )
    targets = read_names(table, columns.target, "target") if columns.target else [None] * len(table)
    rows = [
        None if found is None or target == "" else Entry(text, target, found)
        for text, target, found in zip(
            _read_texts(table, columns.text), targets, labels.rows, strict=True
        )
    ]
    unlabelled = labels.rows.count(None)
    dropped = {"unlabelled": unlabelled, "no_target": rows.count(None) - unlabelled}
    if rejected:
        dropped |= {"unlabelled": unlabelled - len(rejected), "rejected": len(rejected)}
    family = "multi_label" if labels.several else "targeted" if columns.target else "single_label"
    return OwnRows(origin._replace(table=table), columns, family, rows, dropped)


def as_corpus(
    read: OwnRows, pool: Pool, options: CorpusOptions, *others: Sequence[object]
) -> OwnCorpus:
    """`pool` is what was kept of the rows, and `others` the further columns, for the checksum."""
    origin, columns, family, rows, dropped = read
    pool.dropped.update(dropped)
    counts = Counter(chain.from_iterable(map(attrgetter("labels"), pool.entries)))
    _report(origin.name, family, pool, counts)
    if len(counts) < 2:
        raise DataError(
            f"needs at least 2 different labels, but its {len(pool.entries):,} usable rows have "
            f"{f'only {listed(counts)}' if counts else 'none'}",
            path=origin.table.path,
            remedy="Check that --text and --label name the right columns",
        )
    schema = LabelSchema(
        family,
        tuple(sorted(counts)),
        _sentence(options.description),
        targets=_top_targets(pool),
    )
    source = {
        "repository": origin.repository,
        "path": origin.name,
        "revision": origin.revision,
        "sha256": origin.sha256 or _rows_sha256(rows, *others),
        "verified": False,
        "stand_in": False,
        "licence": "unknown",
        "terms": "The texts and labels remain their owner's. Ask before sharing them.",
        "citation": "A corpus supplied by the builder of this release",
    }
    resolved = {
        "corpus": origin.name,
        "text": columns.text,
        "label": list(columns.labels),
        "target": columns.target,
        "label_separator": options.label_separator,
        "label_map": {str(key): name for key, name in (options.label_map or {}).items()} or None,
        "description": options.description,
        "corpus_config": options.corpus_config,
        "split": origin.split,
        **({"encoding": name} if (name := options.encoding) else {}),
        **({"no_header": True} if options.no_header else {}),
    }
    corpus = Corpus(_slug(origin.stem), schema, pool, "The corpus's owner")
    return OwnCorpus(corpus, source, resolved, rows)


def _read_texts(table: Table, column: str) -> list[str]:
    cells = table.column(column)
    if not {list, dict}.isdisjoint(map(type, cells)):
        row = next(row for row, cell in enumerate(cells) if isinstance(cell, list | dict))
        raise table.error(row, "a text is a list or an object", "Give --text a column of strings")
    texts = table.text(column)
    if max(map(len, texts)) > MAX_TEXT_LENGTH:
        raise table.error(
            next(row for row, text in enumerate(texts) if len(text) > MAX_TEXT_LENGTH),
            f"a text is over the limit of {MAX_TEXT_LENGTH:,} characters",
            "Shorten it, or delete its row",
        )
    # SQLite and many other tools take a NUL for the end of the text.
    return [text.replace("\0", " ") if "\0" in text else text for text in texts]


def _top_targets(pool: Pool) -> tuple[str, ...]:
    counts = Counter(filter(None, map(attrgetter("target"), pool.entries)))
    return tuple(sorted(counts, key=lambda name: (-counts[name], name))[:_ASKED_TARGETS])


def _sentence(description: str | None) -> str:
    """A phrase such as `support tickets` is completed; a sentence is kept."""
    words = tidy(description or "") or "texts from one collection"
    if words.endswith((".", "!", "?", "。")) and not words[0].islower():
        return words
    if re.match(r"(the|these|each|every) (\w+ ){0,2}(are|is) ", words, re.IGNORECASE):
        return f"{words[0].upper()}{words[1:].rstrip('.')}."
    return f"The entries are {words.rstrip('.')}."


def _slug(stem: str) -> str:
    plain = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode().lower()
    slug = re.sub("[^a-z0-9]+", "-", plain)[:60].strip("-")
    # In a report, `all` names the row that sums up the data sets.
    return "corpus" if slug in ("", "all") else slug


def _rows_sha256(*columns: Sequence[object]) -> str:
    digest = hashlib.sha256()
    for rows in columns:
        for start in range(0, len(rows), 10_000):
            digest.update(json.dumps(rows[start : start + 10_000], default=str).encode())
    return digest.hexdigest()


def _report(name: str, family: str, pool: Pool, counts: Counter[str]) -> None:
    log.info("%s: read %s rows and kept %s.", name, f"{pool.rows_read:,}", f"{len(pool.entries):,}")
    dropped = [f"{n:,} {why}" for key, why in _WHY_DROPPED.items() if (n := pool.dropped.get(key))]
    if dropped:
        log.info("Dropped: %s.", ", ".join(dropped))
    if counts:
        ranked = sorted(counts, key=lambda label: (-counts[label], label))
        shown = ", ".join(f"{label!r} {counts[label]:,}" for label in ranked)
        log.info("Labels (%s): %s.", family.replace("_", "-"), shown)
