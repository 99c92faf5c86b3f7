"""For systems that classify, then count: the labels they gave to entries, against the gold."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sentiforge.errors import DataError, SentiforgeError
from sentiforge.escaping import printable
from sentiforge.eval.files import entries_file
from sentiforge.eval.predictions import Predictions, read_predictions
from sentiforge.models.entry_labels import EntryLabels, Labelled, counts_entries
from sentiforge.records import Row
from sentiforge.release import Release
from sentiforge.reports import confusion
from sentiforge.reports.parts import Fold, Grid, Section
from sentiforge.reports.results import Results

log = logging.getLogger(__name__)

MAX_SYSTEMS = 8
"""Each has a file with a row for every entry."""


def entry_sections(results: Results, files: Iterable[Path]) -> list[Section]:
    """One section, if any submission is such a system."""
    release = results.release
    counting = [x for x in results.submissions.values() if counts_entries(x)]
    if not counting or release.withheld or not release.declaration.has_entries:
        return []
    reader, runs = EntryLabels(release, results.items), _runs(files, release)
    about = release.manifest["datasets"]
    grids: dict[str, list[Grid]] = {}
    remarks = confusion.only_leading(MAX_SYSTEMS, len(counting))
    for system in counting[:MAX_SYSTEMS]:
        try:
            labelled = reader.read(_side_file(system, runs), system)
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


def _runs(files: Iterable[Path], release: Release) -> dict[Path, Predictions]:
    """The runs that have a side file. A system does not say which file it was read from."""
    runs = {}
    for path in files:
        with suppress(SentiforgeError, OSError):
            if path.is_file() and entries_file(path).exists():
                runs[path] = read_predictions(path, release)
    return runs


def _side_file(system: Predictions, runs: Mapping[Path, Predictions]) -> Path:
    same = [
        path
        for path, run in runs.items()
        if replace(run, system=system.system) == system
        and (run.settings, run.spend) == (system.settings, system.spend)
    ]
    if not same:
        raise DataError("its .entries file is missing", remedy="Keep it beside the run's file")
    # Copies of one run differ only by name.
    return entries_file(min(same, key=lambda path: system.system not in (path.stem, path.name)))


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
