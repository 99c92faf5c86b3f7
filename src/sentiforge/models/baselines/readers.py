"""Reference readers: they label a sample's entries in a known way, and count without error."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial

from sentiforge.errors import DataError
from sentiforge.models.baselines.trivial import Labeller, Labels, Reader, Replies, Sample
from sentiforge.records import EntryRow
from sentiforge.release import Release, grouped
from sentiforge.seeding import Draws
from sentiforge.sql import QueryError, SampleDatabase

SKIMMED = 30
_CHANCES = 10**6


def count_with(
    release: Release, labellers: Mapping[str, Labeller], seed: int = 0
) -> dict[str, Replies]:
    """Each labeller's answers to the items that have `sql`. One database serves them all."""
    replies: dict[str, Replies] = {name: {} for name in labellers}
    samples = release.samples() if labellers else {}
    asked = grouped((item for item in release.items if samples and item["sql"]), "sample_id")
    for sample_id, items in asked.items():
        entries, about = samples[sample_id], release.manifest["datasets"][items[0]["dataset"]]
        with closing(SampleDatabase(entries, release.declaration.entry_columns)) as database:
            for name, label in labellers.items():
                labels = label(Sample(entries, about, Draws(seed, "reader", sample_id)))
                if labels is None:
                    continue
                database.relabel(labels)
                for item in items:
                    try:
                        answer = database.answer(str(item["sql"]), item["answer_type"])
                    except QueryError as error:
                        problem, remedy = f"the sql of {item['id']} {error}", "Validate the release"
                        raise DataError(problem, path=release.path, remedy=remedy) from error
                    replies[name][item["id"]] = answer or ""
    return replies


def spread_over(
    weights: Counter[tuple[str, ...]], entries: Sequence[EntryRow]
) -> dict[int, tuple[str, ...]]:
    """Each entry's labels by its number, in these proportions to within one entry."""
    total, reached, labels = weights.total(), 0, list[tuple[str, ...]]()
    for key, weight in sorted(weights.items()):
        reached += weight
        labels += [key] * ((2 * reached * len(entries) + total) // (2 * total) - len(labels))
    return {entry["entry"]: key for entry, key in zip(entries, labels, strict=True)}


def scale_up(known: Sequence[EntryRow], entries: Sequence[EntryRow]) -> Labels:
    """Labels for `entries` in the shares that they have among the known ones of their target."""
    alike, labels = grouped(known, "target"), dict[int, tuple[str, ...]]()
    for value, group in grouped(entries, "target").items():
        seen = Counter(tuple(entry["labels"] or ()) for entry in alike.get(value, known))
        labels |= spread_over(seen, group)
    return [labels[entry["entry"]] for entry in entries]


def _skim(sample: Sample) -> Labels:
    read = sample.draws.sample(sample.entries, min(SKIMMED, len(sample.entries)))
    return scale_up(read, sample.entries)


def _misread(percent: float, sample: Sample) -> Labels:
    """A wrong reading is another label, or one label more or less where there may be several."""
    label_set, labels = sample.about["label_set"], []
    for entry in sample.entries:
        right = entry["labels"] or []
        # One draw for each entry, so that a better reader makes a worse one's mistakes, or fewer.
        pick, luck = divmod(sample.draws.below(_CHANCES**2), _CHANCES)
        if luck < percent * _CHANCES / 100:
            labels.append(right)
        elif sample.about["family"] == "multi_label":
            labels.append(sorted(set(right) ^ {label_set[pick % len(label_set)]}))
        else:
            others = [label for label in label_set if label not in right] or right
            labels.append([others[pick % len(others)]])
    return labels


def reader(percent: float) -> Reader:
    """Labels every entry, this percentage of them rightly."""
    return Reader(partial(_misread, percent))


SKIM = Reader(_skim)
