"""Systems that never read a text. Each maps a release to a reply for every item id."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean, median

from sentiforge.release import Release, Row
from sentiforge.seeding import Draws

Replies = dict[str, str]


def gold(release: Release) -> Replies:
    """The ceiling."""
    return {item["id"]: item["answer"] for item in release.items}


def constant(release: Release) -> Replies:
    """One reply for each data set and answer type: the commonest answer, or the closest number."""
    replies: Replies = {}
    for items in _grouped(release, lambda item: (item.get("dataset"), item["answer_type"])):
        if items[0]["answer_type"] == "number":
            # Errors are divided by the size, so small samples weigh the most.
            weights = [item["size"] ** -2 for item in items]
            reply = str(round(fmean([float(item["answer"]) for item in items], weights)))
        elif items[0]["answer_type"] == "percentage":
            reply = f"{fmean(float(item['answer']) for item in items):.2f}"
        else:
            headline = (item for item in items if item.get("subset", "core") == "core")
            reply = Counter(item["answer"] for item in headline).most_common(1)[0][0]
        replies |= {item["id"]: reply for item in items}
    return replies


def random(release: Release, seed: int = 0) -> Replies:
    """A uniform guess. For tuples, one word of the text in each field, and any polarity."""
    return {item["id"]: _guess(item, Draws(seed, "guess", item["id"])) for item in release.items}


def _guess(item: Row, draws: Draws) -> str:
    match item["answer_type"]:
        case "yes_no":
            return draws.choice(("yes", "no"))
        case "number":
            return str(draws.below(item["size"] + 1))
        case "percentage":
            return str(draws.below(101))
        case "tuples":
            fields = {"aste": 2, "asqp": 3}.get(item["task"], 1)
            spans = [draws.choice(item["text"].split()) for _ in range(fields)]
            return json.dumps([[*spans, draws.choice(("negative", "neutral", "positive"))]])
    return str(draws.choice(item["choices"]))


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
