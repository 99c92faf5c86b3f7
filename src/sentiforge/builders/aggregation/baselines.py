"""Guessers that know each question's usual answer, and the reference readers."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from sentiforge.core.release import Guesser, Labels, Reader, Release, Replies, Sample, grouped
from sentiforge.eval.baselines import SKIM, TRIVIAL, count_with, reader, scale_up
from sentiforge.records import EntryRow, Item


def prior(release: Release) -> Replies:
    """Each question's best answer over further draws from the pool, which the build worked out."""
    if not (priors := release.manifest.get("priors")):
        return blind(release) | _like_other_samples(release)
    return {item["id"]: priors[item["question_id"]][str(item["size"])] for item in release.items}


def _like_other_samples(release: Release) -> Replies:
    """For a release that holds no such answers: the label shares of its other samples."""
    datasets = {item["sample_id"]: item["dataset"] for item in release.items}
    pools: dict[str, list[EntryRow]] = {}
    for entry in release.entries:
        if entry["labels"] is not None:
            pools.setdefault(datasets[entry["sample_id"]], []).append(entry)

    def label(sample: Sample) -> Labels:
        sample_id = sample.entries[0]["sample_id"]
        others = [x for x in pools.get(datasets[sample_id], ()) if x["sample_id"] != sample_id]
        return scale_up(others, sample.entries) if others else [()] * len(sample.entries)

    return count_with(release, {"prior": label})["prior"]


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


GUESSERS: dict[str, Guesser | Reader] = {
    **TRIVIAL,
    "prior": Guesser(prior),
    "paper": Guesser(paper, needs_gold=False),
    "blind": Guesser(blind),
    "majority": Guesser(majority),
}
READERS = {"skim": SKIM, "reader/90": reader(90)}
