"""Systems that need no model: the floors and ceilings that a score is read against."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from statistics import fmean

from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.release import (
    Guesser,
    Labeller,
    Labels,
    Reader,
    Release,
    Replies,
    Sample,
    grouped,
)
from sentiforge.core.seeding import Draws
from sentiforge.core.sql import QueryError, SampleDatabase
from sentiforge.records import EntryRow, Item


def gold(release: Release) -> Replies:
    """The ceiling."""
    return {item["id"]: item["answer"] for item in release.items}


def constant(release: Release) -> Replies:
    """One reply for each data set and answer type: the commonest answer, or the closest number."""
    replies: Replies = {}
    declaration = release.declaration
    rubric = declaration.rubric(release, 0.0)
    parts: dict[tuple[object, ...], list[Item]] = {}
    for item in release.items:
        key = tuple(map(item.get, (*declaration.columns("part"), "answer_type")))
        parts.setdefault(key, []).append(item)
    for items in parts.values():
        if items[0]["answer_type"] == "number":
            # Errors are divided by the size, so small samples weigh the most.
            weights = [item["size"] ** -2 for item in items]
            reply = str(round(fmean([float(item["answer"]) for item in items], weights)))
        elif items[0]["answer_type"] == "percentage":
            reply = f"{fmean(float(item['answer']) for item in items):.2f}"
        else:
            headline = (items[place] for place in rubric.scope(items, ()))
            reply = Counter(item["answer"] for item in headline).most_common(1)[0][0]
        replies |= {item["id"]: reply for item in items}
    return replies


def any_answer(item: Item, draws: Draws) -> str:
    match item["answer_type"]:
        case "yes_no":
            return draws.choice(("yes", "no"))
        case "number":
            return str(draws.below(item["size"] + 1))
        case "percentage":
            return str(draws.below(101))
    return str(draws.choice(item["choices"]))


def random(
    release: Release, seed: int = 0, guess: Callable[[Item, Draws], str] = any_answer
) -> Replies:
    """A uniform guess."""
    return {item["id"]: guess(item, Draws(seed, "guess", item["id"])) for item in release.items}


TRIVIAL = {
    "constant": Guesser(constant),
    "prior": Guesser(constant),
    "random": Guesser(random, seeded=True, needs_gold=False),
    "gold": Guesser(gold),
}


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


def has_baseline(release: Release, name: str) -> bool:
    return re.sub("^reader/.*", "reader/90", name) in release.declaration.baselines


def find_baseline(release: Release, name: str) -> Guesser | Reader:
    """A benchmark that declares `reader/90` has a reader of any other percentage too."""
    known = release.declaration.baselines
    percent = re.fullmatch(r"reader/(100|[0-9]{1,2}(?:\.[0-9]+)?)", name)
    if percent and "reader/90" in known:
        return reader(float(percent[1]))
    if name not in known:
        raise UsageError(
            f"this {release.benchmark} release has no baseline {name!r}",
            remedy=f"Choose from: {', '.join(known)}",
        )
    return known[name]


def baseline_replies(release: Release, names: Iterable[str], seed: int = 0) -> dict[str, Replies]:
    found = {name: find_baseline(release, name) for name in names}
    labellers = {name: each.label for name, each in found.items() if isinstance(each, Reader)}
    counted = count_with(release, labellers, seed)
    return {
        name: counted[name]
        if isinstance(each, Reader)
        else each.guess(release, **({"seed": seed} if each.seeded else {}))
        for name, each in found.items()
    }
