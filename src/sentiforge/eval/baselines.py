"""Systems that never read a text. Each maps a release to a reply for every item id."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median

from sentiforge.release import Release, Row

Replies = dict[str, str]


def paper(release: Release) -> Replies:
    """Shi et al.'s baseline for aggregation: no, half the size, and 50%."""
    return {item["id"]: _usual(item, []) for item in release.items}


def blind(release: Release) -> Replies:
    """Each aggregation question's usual answer at the other sizes, or else on other samples."""
    replies = {}
    for asked in _grouped(release, lambda item: item["question_id"]):
        sizes = {item["size"] for item in asked}
        apart = "size" if len(sizes) > 1 else "sample_id"
        guesses: dict[object, str] = {}
        for item in asked:
            if item[apart] not in guesses:
                guesses[item[apart]] = _usual(item, [x for x in asked if x[apart] != item[apart]])
            replies[item["id"]] = guesses[item[apart]]
    return replies


def majority(release: Release) -> Replies:
    """Each aggregation question's usual answer over all its samples, its own included."""
    replies: Replies = {}
    for asked in _grouped(release, lambda item: item["question_id"]):
        guesses = {size: _usual(x, asked) for size, x in {x["size"]: x for x in asked}.items()}
        replies |= {item["id"]: guesses[item["size"]] for item in asked}
    return replies


def _grouped(release: Release, key: Callable[[Row], object]) -> list[list[Row]]:
    groups: dict[object, list[Row]] = {}
    for item in release.items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _usual(item: Row, seen: Sequence[Row]) -> str:
    """The majority of `seen` for yes/no (no on a tie), or its median share for a number."""
    if item["answer_type"] == "yes_no":
        votes = Counter(other["answer"] for other in seen)
        return "yes" if votes["yes"] > votes["no"] else "no"
    if item["answer_type"] == "percentage":
        return f"{median([float(other['answer']) for other in seen] or [50]):.2f}"
    share = median([float(other["answer"]) / other["size"] for other in seen] or [0.5])
    return str(round(share * item["size"]))
