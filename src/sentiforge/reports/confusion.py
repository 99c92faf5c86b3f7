"""Confusion matrices: a row for each gold label, and a column for each reply."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from sentiforge.core.errors import DataError
from sentiforge.core.text import printable
from sentiforge.eval.label_map import labels_of
from sentiforge.eval.predictions import Predictions
from sentiforge.eval.systems import entries_file, unused_name
from sentiforge.models.counting import EntryLabels, Labelled, counts_entries
from sentiforge.records import Item, Row
from sentiforge.reports.parts import Cell, Column, Fold, Grid, Section, shade
from sentiforge.reports.results import Results

log = logging.getLogger(__name__)

MAX_LABELS = 30
MAX_CELLS = 3000
"""In a section. Past it, only the leading systems get matrices."""
MIN_SYSTEMS, MAX_SYSTEMS = 3, 24
MAX_COUNTING_SYSTEMS = 8
"""Each has a file with a row for every entry."""
INVALID = "invalid"
_OUTCOMES = {
    (True, True): "found",
    (True, False): "missed",
    (False, True): "wrongly given",
    (False, False): "rightly left out",
}


def matrix(title: str, counts: Counter[tuple[str, str | None]], labels: Sequence[str]) -> Grid:
    """`counts` are by gold and reply, which is None where there is no usable one."""
    golds = {gold for gold, _ in counts}
    others = sorted({x for pair in counts for x in pair if x is not None}.difference(labels))
    named = [*labels, *others]
    columns = [*named, unused_name(INVALID, named)]
    rows = {x: _cells([counts[x, reply] for reply in (*named, None)]) for x in named if x in golds}
    return Grid(title, [Column(name) for name in columns], rows, corner="Gold")


def _label_by_label(
    title: str,
    counts: Counter[tuple[frozenset[str], frozenset[str] | None]],
    labels: Sequence[str],
) -> Grid:
    """Where a text has any number of labels, each label's two-by-two matrix is one row."""
    invalid = sum(n for (_, given), n in counts.items() if given is None)
    rows = {}
    for label in labels:
        found: Counter[tuple[bool, bool]] = Counter()
        for (gold, given), n in counts.items():
            if given is not None:
                found[label in gold, label in given] += n
        rows[label] = _cells([*(found[key] for key in _OUTCOMES), invalid])
    return Grid(title, [Column(x) for x in (*_OUTCOMES.values(), INVALID)], rows, corner="Label")


def _cells(line: Sequence[int]) -> list[Cell]:
    return [Cell(f"{n:,}", n, shade=shade(n / (sum(line) or 1))) for n in line]


def _too_many_labels(name: str, count: int) -> str:
    return f"{printable(name)} has {count:,} labels, and a matrix shows at most {MAX_LABELS}."


def _only_leading(shown: int, of: int) -> list[str]:
    remark = f"These are the {shown} leading systems of {of:,}. Report on fewer to see the others."
    return [remark] * (shown < of)


def confusion_section(
    results: Results, groups: Mapping[str, Sequence[Item]], labels: Sequence[str] = ()
) -> Section:
    """A matrix for each submission and group of items, if any. Named groups are folded.

    `labels` sets their order, which is otherwise that of the items' choices.
    """
    label_sets = {
        name: labels or list(dict.fromkeys(x for item in items for x in labels_of(item)))
        for name, items in groups.items()
        if items
    }
    if not label_sets:
        return Section()
    shown = {name: x for name, x in label_sets.items() if len(x) <= MAX_LABELS}
    remarks = [
        _too_many_labels(name, len(x)) for name, x in label_sets.items() if name not in shown
    ]
    room = MAX_CELLS // (sum(len(x) * (len(x) + 1) for x in shown.values()) or 1)
    systems = list(results.submissions)[: min(max(room, MIN_SYSTEMS), MAX_SYSTEMS)]
    remarks += _only_leading(len(systems), len(results.submissions))
    grids = {
        name: [matrix(x, _counts(results, x, groups[name]), shown[name]) for x in systems]
        for name in shown
    }
    flat = grids.pop("", [])
    folds = [Fold(f"{printable(x)} ({len(groups[x]):,} items)", grids[x]) for x in grids]
    return Section(flat, folds=folds, remarks=remarks)


def _counts(
    results: Results, system: str, items: Sequence[Item]
) -> Counter[tuple[str, str | None]]:
    verdicts = results.scores.verdicts[system]
    replies = ((item["answer"], verdicts[item["id"]].parsed) for item in items)
    return Counter((gold, reply if isinstance(reply, str) else None) for gold, reply in replies)


def entry_section(results: Results) -> Section:
    """For systems that classify, then count: the labels they gave to entries."""
    release = results.release
    counting = [x for x in results.submissions.values() if counts_entries(x)]
    if not counting or not release.declaration.has_entries:
        return Section()
    reader = EntryLabels(release, results.items)
    about = release.manifest["datasets"]
    grids: dict[str, list[Grid]] = {}
    remarks = _only_leading(MAX_COUNTING_SYSTEMS, len(counting))
    for system in counting[:MAX_COUNTING_SYSTEMS]:
        try:
            labelled = reader.read(_side_file(system), system)
        except DataError as error:
            log.warning("%r gets no matrix of its entry labels: %s", system.system, error)
            remarks.append(_remark(system, error))
            continue
        for dataset, entries in labelled.items():
            if (count := len(about[dataset]["label_set"])) > MAX_LABELS:
                remarks.append(_too_many_labels(dataset, count))
            else:
                grids.setdefault(dataset, []).append(
                    _entry_matrix(system.system, entries, about[dataset])
                )
    folds = [Fold(printable(dataset), grids[dataset]) for dataset in about if dataset in grids]
    return Section(folds=folds, remarks=list(dict.fromkeys(remarks)))


def _side_file(system: Predictions) -> Path:
    if system.path is None or not entries_file(system.path).exists():
        raise DataError("its .entries file is missing", remedy="Keep it beside the run's file")
    return entries_file(system.path)


def _remark(system: Predictions, error: DataError) -> str:
    file = f"{printable(Path(error.path).name)} " if error.path else ""
    line = f" (line {error.line:,})" if error.line else ""
    return f"No matrix for {system.system}: {file}{error.problem}{line}."


def _entry_matrix(system: str, entries: Sequence[Labelled], about: Row) -> Grid:
    title = f"{system} ({len(entries):,} entries)"
    if about["family"] == "multi_label":
        sets = ((frozenset(x), None if given is None else frozenset(given)) for x, given in entries)
        return _label_by_label(title, Counter(sets), about["label_set"])
    pairs = Counter((gold[0], given[0] if given else None) for gold, given in entries)
    return matrix(title, pairs, about["label_set"])
