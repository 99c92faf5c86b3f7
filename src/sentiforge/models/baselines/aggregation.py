"""Guessers that know each question's usual answer, and read no entry."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from sentiforge.models.baselines.trivial import TRIVIAL, Guesser, Replies
from sentiforge.records import Item
from sentiforge.release import Release, grouped


def paper(release: Release) -> Replies:
    """Shi et al.'s baseline for aggregation: no, half the size, and 50%."""
    return {item["id"]: _usual(item, []) for item in release.items}


def blind(release: Release) -> Replies:
    """Each aggregation question's usual answer at the other sizes, or else on other samples."""
    replies = {}
    for asked in grouped(release.items, "question_id").values():
        sizes = {item["size"] for item in asked}
        apart = "size" if len(sizes) > 1 else "sample_id"
        guesses: dict[object, str] = {}
        for item in asked:
            if item.get(apart) not in guesses:
                guesses[item.get(apart)] = _usual(
                    item, [x for x in asked if x.get(apart) != item.get(apart)]
                )
            replies[item["id"]] = guesses[item.get(apart)]
    return replies


def majority(release: Release) -> Replies:
    """Each aggregation question's usual answer over all its samples, its own included."""
    replies: Replies = {}
    for asked in grouped(release.items, "question_id").values():
        guesses = {size: _usual(x, asked) for size, x in {x["size"]: x for x in asked}.items()}
        replies |= {item["id"]: guesses[item["size"]] for item in asked}
    return replies


def _usual(item: Item, seen: Sequence[Item]) -> str:
    """The majority of `seen` for yes/no (no on a tie), or its median share for a number."""
    if item["answer_type"] == "yes_no":
        votes = Counter(other["answer"] for other in seen)
        return "yes" if votes["yes"] > votes["no"] else "no"
    if item["answer_type"] == "percentage":
        return f"{median([float(other['answer']) for other in seen] or [50]):.2f}"
    share = median([float(other["answer"]) / other["size"] for other in seen] or [0.5])
    return str(round(share * item["size"]))


GUESSERS = {
    **TRIVIAL,
    "paper": Guesser(paper, needs_gold=False),
    "blind": Guesser(blind),
    "majority": Guesser(majority),
}
