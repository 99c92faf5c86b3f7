"""Systems that never read a text. Each maps a release to a reply for every item id."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from sentiforge.records import (
    EntryRow,
    Item,
    Row,
)
from sentiforge.release import Release
from sentiforge.seeding import Draws

Replies = dict[str, str]


class Guesser(NamedTuple):
    guess: Callable[..., Replies]
    """Takes a release and, if `seeded`, may take a `seed`."""
    seeded: bool = False
    needs_gold: bool = True


class Sample(NamedTuple):
    entries: Sequence[EntryRow]
    about: Row
    """Its data set in the manifest."""
    draws: Draws


Labels = Sequence[Sequence[str]]
Labeller = Callable[[Sample], Labels | None]
"""None leaves a sample's questions unanswered."""


class Reader(NamedTuple):
    """Labels a sample's entries, over which each item's `sql` then runs."""

    label: Labeller
    seeded: bool = True
    needs_gold: bool = True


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
        key = tuple(map(item.get, (*declaration.part_columns, "answer_type")))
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
