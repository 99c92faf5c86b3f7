"""For systems that classify, then count: the labels they gave to entries, against the gold."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sentiforge.core.errors import DataError
from sentiforge.core.text import printable
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.systems import entries_file
from sentiforge.models.counting import EntryLabels, Labelled, counts_entries
from sentiforge.records import Row
from sentiforge.reports import confusion
from sentiforge.reports.parts import Fold, Grid, Section
from sentiforge.reports.results import Results

log = logging.getLogger(__name__)

MAX_SYSTEMS = 8
"""Each has a file with a row for every entry."""


def entry_sections(results: Results) -> list[Section]:
    """One section, if any submission is such a system."""
    release = results.release
    counting = [x for x in results.submissions.values() if counts_entries(x)]
    if not counting or release.withheld or not release.declaration.has_entries:
        return []
    reader = EntryLabels(release, results.items)
    about = release.manifest["datasets"]
    grids: dict[str, list[Grid]] = {}
    remarks = confusion.only_leading(MAX_SYSTEMS, len(counting))
    for system in counting[:MAX_SYSTEMS]:
        try:
            labelled = reader.read(_side_file(system), system)
        except DataError as error:
            log.warning("%r gets no matrix of its entry labels: %s", system.system, error)
            remarks.append(_remark(system, error))
            continue
        for dataset, entries in labelled.items():
            if (count := len(about[dataset]["label_set"])) > confusion.MAX_LABELS:
                remarks.append(confusion.too_many_labels(dataset, count))
            else:
                grids.setdefault(dataset, []).append(_grid(system.system, entries, about[dataset]))
    folds = [Fold(printable(dataset), grids[dataset]) for dataset in about if dataset in grids]
    once = list(dict.fromkeys(remarks))
    return [Section("entry_confusion", folds=folds, remarks=once, counts_gold=True)]


def _side_file(system: Predictions) -> Path:
    if system.path is None or not entries_file(system.path).exists():
        raise DataError("its .entries file is missing", remedy="Keep it beside the run's file")
    return entries_file(system.path)


def _remark(system: Predictions, error: DataError) -> str:
    file = f"{printable(Path(error.path).name)} " if error.path else ""
    line = f" (line {error.line:,})" if error.line else ""
    return f"No matrix for {system.system}: {file}{error.problem}{line}."


def _grid(system: str, entries: Sequence[Labelled], about: Row) -> Grid:
    title = f"{system} ({len(entries):,} entries)"
    if about["family"] == "multi_label":
        sets = ((frozenset(x), None if given is None else frozenset(given)) for x, given in entries)
        return confusion.label_by_label(title, Counter(sets), about["label_set"])
    pairs = Counter((gold[0], given[0] if given else None) for gold, given in entries)
    return confusion.matrix(title, pairs, about["label_set"])
