"""The floors and ceilings of questions about a feed."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from itertools import product

import numpy as np

from sentiforge.core.periods import period_of
from sentiforge.core.release import Guesser, Labels, Reader, Release, Replies, Sample, grouped
from sentiforge.eval.baselines import SKIMMED, TRIVIAL, count_with, reader, spread_over
from sentiforge.records import EntryRow, Item

_ENOUGH = 20
# Among few known posts, how much more one counts for sharing a cell's period, or its segment.
_NEARNESS = 4
_SHARES = np.arange(0, 100.5, 0.5)

Cell = tuple[str | None, str | None]


@cache
def _period(day: str, unit: str) -> str:
    return period_of(date.fromisoformat(day), unit).name


def _cells(entries: Sequence[EntryRow], unit: str) -> dict[Cell, list[EntryRow]]:
    cells: dict[Cell, list[EntryRow]] = {}
    for entry in entries:
        cells.setdefault((_period(entry["date"], unit), entry["segment"]), []).append(entry)
    return cells


def _infer(known: Sequence[EntryRow], sample: Sample) -> Labels:
    """Each cell gets the label shares of the known posts, and most of those nearest to it."""
    unit, labels = sample.about["period"], dict[int, tuple[str, ...]]()
    seen = {
        cell: Counter(tuple(entry["labels"] or ()) for entry in posts)
        for cell, posts in _cells(known, unit).items()
    }
    for cell, entries in _cells(sample.entries, unit).items():
        weights = Counter(seen.get(cell, {}))
        if weights.total() < _ENOUGH:
            for other, counts in seen.items():
                near = _NEARNESS ** ((other[0] == cell[0]) + (other[1] == cell[1]))
                weights.update({key: count * near for key, count in counts.items()})
        labels |= spread_over(weights, entries)
    return [labels[entry["entry"]] for entry in sample.entries]


def _skim(sample: Sample) -> Labels:
    return _infer(sample.draws.sample(sample.entries, min(SKIMMED, len(sample.entries))), sample)


def _first_tenth(sample: Sample) -> Labels:
    return _infer(sample.entries[: max(len(sample.entries) // 10, 1)], sample)


def _human(sample: Sample) -> Labels | None:
    votes = [vote for entry in sample.entries if (vote := entry["human_labels"]) is not None]
    return votes if len(votes) == len(sample.entries) else None


def prior(release: Release) -> Replies:
    """What the other feeds teach: a kind of question's best reply or, on a real history, that."""
    guesses = _usual_replies(release)
    if "corpus" not in release.manifest["options"] or len(release.samples()) == 1:
        return guesses

    def like_the_others(sample: Sample) -> Labels:
        feed = sample.entries[0]["sample_id"]
        return _infer([entry for entry in release.entries if entry["sample_id"] != feed], sample)

    counted = count_with(release, {"prior": like_the_others})["prior"]
    rubric = release.declaration.rubric(release)
    for items in grouped(release.items, "question_type").values():
        right = [
            sum(rubric.judge(item, replies[item["id"]], strict=True).correct for item in items)
            for replies in (counted, guesses)
        ]
        if right[0] > right[1]:
            guesses |= {item["id"]: counted[item["id"]] for item in items}
    return guesses


def _usual_replies(release: Release) -> Replies:
    posts = _slice_sizes(release)
    alike: dict[tuple[str, ...], list[Item]] = {}
    for item in release.items:
        label = item["label"] if item["answer_type"] != "label" else ""
        alike.setdefault((item["dataset"], item["question_type"], label), []).append(item)
    replies: Replies = {}
    for items in alike.values():
        if items[0]["answer_type"] == "label":
            replies |= _usual_choices(items)
        else:
            replies |= _usual_numbers(items, posts)
    return replies


def _slice_sizes(release: Release) -> Callable[[Item], int]:
    """Dates and segments are in plain view, so a guesser knows how many posts a slice has."""
    sizes: Counter[tuple[str | None, ...]] = Counter()
    datasets = {item["sample_id"]: item["dataset"] for item in release.items}
    for sample_id, entries in release.samples().items():
        unit = release.manifest["datasets"][datasets[sample_id]]["period"]
        for (period, segment), posts in _cells(entries, unit).items():
            for where in set(product((period, None), (segment, None))):
                sizes[sample_id, *where] += len(posts)
    return lambda item: sizes[item["sample_id"], item["period"], item["segment"]]


def _usual_choices(items: Sequence[Item]) -> Replies:
    """The place in the list, counted from either end, that is right most often in other feeds."""

    def places(item: Item) -> tuple[int, int]:
        place = item["choices"].index(item["answer"])
        return place, place - len(item["choices"])

    everywhere, replies = Counter(place for item in items for place in places(item)), {}
    for feed in grouped(items, "sample_id").values():
        votes = everywhere - Counter(place for item in feed for place in places(item))
        for item in feed:
            count = len(item["choices"])
            replies[item["id"]] = item["choices"][max(range(-count, count), key=votes.__getitem__)]
    return replies


def _usual_numbers(items: Sequence[Item], posts: Callable[[Item], int]) -> Replies:
    """The share that is within tolerance most often in other feeds."""

    def reply(item: Item) -> np.ndarray:
        return np.round(_SHARES * posts(item) / 100) if item["answer_type"] == "number" else _SHARES

    hits = {
        sample_id: np.sum(
            [abs(reply(x) - float(x["answer"])) <= (x["tolerance"] or 0) for x in feed], axis=0
        )
        for sample_id, feed in grouped(items, "sample_id").items()
    }
    everywhere = np.sum(list(hits.values()), axis=0)
    return {x["id"]: f"{reply(x)[np.argmax(everywhere - hits[x['sample_id']])]:g}" for x in items}


GUESSERS: dict[str, Guesser | Reader] = {
    **TRIVIAL,
    "prior": Guesser(prior),
    "skim": Reader(_skim),
    "first-tenth": Reader(_first_tenth, seeded=False),
    "reader/90": reader(90),
    "human": Reader(_human, seeded=False),
}
