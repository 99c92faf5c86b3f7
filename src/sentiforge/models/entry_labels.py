"""Reads back the labels that a run which classifies, then counts gave to entries."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sentiforge.errors import DataError
from sentiforge.eval.predictions import Predictions
from sentiforge.models.counting import EntryCounter, Labels, labels_from
from sentiforge.models.ledger import read_ledger
from sentiforge.records import Item, ReplyRow
from sentiforge.release import Release, grouped

RECOUNTED_SAMPLES = 5
"""For each data set, the smallest."""
_RUN_AGAIN = "Restore the file that the run wrote, or run the system again with another --out"

Labelled = tuple[tuple[str, ...], list[str] | None]
"""An entry's gold labels, and those it was given, or None for no usable reply."""


def counts_entries(system: Predictions) -> bool:
    return bool(system.settings and system.settings.get("per_entry") is True)


class EntryLabels:
    """For the entries of the samples that `items` ask about."""

    def __init__(self, release: Release, items: Sequence[Item]) -> None:
        self._items = [item for item in items if item["sql"]]
        self._counter = EntryCounter(release, self._items)
        self._asked = {item["id"]: item for item in self._counter.entry_items}
        self._builds = [release.fingerprint, *release.ancestors]

    def read(self, path: Path, system: Predictions) -> dict[str, list[Labelled]]:
        """By data set, each distinct entry with a gold, in the samples that `system` has rows for.

        No error quotes the file, so a page may show any of them.
        """
        rows = self._rows(path, system)
        has_row = system.replies.keys() | system.outcomes.keys()
        samples = grouped((item for item in self._items if item["id"] in has_row), "sample_id")
        entries = [pair for sample in samples for pair in self._counter.entries_of(sample)]
        keys = {key for _, key in entries}
        if lacking := len(keys - rows.keys()):
            problem = f"lacks {lacking:,} of the {len(keys):,} entries that the run counted"
            raise DataError(problem, path=path, remedy=_RUN_AGAIN)
        labels = labels_from([self._asked[key] for key in keys], rows)
        if not self._adds_up(system, list(samples.values()), rows, labels):
            problem = "has labels that do not count up to the run's answers"
            raise DataError(problem, path=path, remedy=_RUN_AGAIN)
        # A text that the corpus holds twice, with different golds, is two entries.
        distinct = {(key, tuple(x["labels"])): 1 for x, key in entries if x["labels"] is not None}
        found: dict[str, list[Labelled]] = {}
        for key, gold in distinct:
            found.setdefault(self._asked[key]["dataset"], []).append((gold, labels[key]))
        return found

    def _rows(self, path: Path, system: Predictions) -> Mapping[str, ReplyRow]:
        settings = system.settings or {}
        if settings.get("release") not in self._builds:
            remedy = "Run the system on this release"
            raise DataError("is from a run on another build", path=path, remedy=remedy)
        try:
            if not path.is_file():
                raise DataError("is not a file", path=path, remedy=_RUN_AGAIN)
            return _ledger_rows(path, system)
        except OSError as error:
            raise DataError(f"cannot be read: {error.strerror}", path=path) from error

    def _adds_up(
        self,
        system: Predictions,
        samples: Sequence[Sequence[Item]],
        rows: Mapping[str, ReplyRow],
        labels: Labels,
    ) -> bool:
        """Two runs with the same settings can label differently, so some answers are recounted."""
        by_dataset: dict[str, list[Sequence[Item]]] = {}
        for questions in sorted(samples, key=lambda questions: questions[0]["size"]):
            by_dataset.setdefault(questions[0]["dataset"], []).append(questions)
        items = [
            item
            for smallest in by_dataset.values()
            for questions in smallest[:RECOUNTED_SAMPLES]
            for item in questions
            if system.replies.get(item["id"])
        ]
        recounted = self._counter.replies(items, rows, labels)
        return all(reply.prediction == system.replies[reply.id] for reply in recounted)


def _ledger_rows(path: Path, system: Predictions) -> Mapping[str, ReplyRow]:
    problem = "has a row that is damaged, or from another run or build"
    try:
        rows = read_ledger(path, system.settings or {})[0]
    except DataError as error:
        raise DataError(problem, path=path, line=error.line, remedy=_RUN_AGAIN) from error
    except TypeError as error:  # An id that is a list or an object.
        raise DataError(problem, path=path, remedy=_RUN_AGAIN) from error
    if not all(isinstance(row.get("prediction", 0), str | None) for row in rows.values()):
        raise DataError(problem, path=path, remedy=_RUN_AGAIN)
    return rows
