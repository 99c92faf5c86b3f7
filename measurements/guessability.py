"""The macro-F1, by size, of two guessers that never read a post.

`other seeds` gives a question its majority answer over the other seeds' samples of that size.
`prior` gives the reply that the manifest holds.

Usage: python measurements/guessability.py SOURCES [EDITION:MIX ...]
"""

import sys
from collections import Counter
from contextlib import closing
from statistics import mean

from sentiforge.builders.aggregation.builder import build_aggregation
from sentiforge.core.release import grouped, no_progress
from sentiforge.core.sql import SampleDatabase

SEEDS = range(3)


def macro_f1(items, replies):
    """As `score` has it: the mean over data sets."""
    scores = []
    for asked in grouped(items, "dataset").values():
        pairs = Counter((item["answer"], replies[item["id"]]) for item in asked)
        wrong = pairs["yes", "no"] + pairs["no", "yes"]
        hits = [2 * pairs[answer, answer] for answer in ("yes", "no")]
        scores.append(mean(hit / (hit + wrong) for hit in hits if hit + wrong))
    return mean(scores)


def other_seeds(items, others):
    replies = {}
    samples = [grouped(draft.entries, "sample_id") for draft in others]
    for dataset, of_dataset in grouped(items, "dataset").items():
        for size, asked in grouped(of_dataset, "size").items():
            yeses = Counter()
            seen = [each[f"{dataset}-{size}-{n}"] for each in samples for n in (1, 2, 3)]
            for entries in seen:
                with closing(SampleDatabase(entries)) as database:
                    queries = {item["sql"] for item in asked}
                    yeses.update(sql for sql in queries if database.answer(sql, "yes_no") == "yes")
            replies |= {x["id"]: "yes" if 2 * yeses[x["sql"]] > len(seen) else "no" for x in asked}
    return replies


def measure(edition, mix):
    options = {"sources": sys.argv[1], "demo": False, "edition": edition, "mix": mix}
    drafts = [build_aggregation({**options, "seed": seed}, no_progress) for seed in SEEDS]
    for seed, draft in zip(SEEDS, drafts, strict=True):
        items = [item for item in draft.items if item["answer_type"] == "yes_no"]
        priors = draft.details["priors"]
        guessers = {
            "other seeds": other_seeds(items, [other for other in drafts if other is not draft]),
            "prior": {x["id"]: priors[x["question_id"]][str(x["size"])] for x in items},
        }
        for name, replies in guessers.items():
            by_size = "  ".join(
                f"{size}: {macro_f1(asked, replies):.3f}"
                for size, asked in grouped(items, "size").items()
            )
            overall = macro_f1(items, replies)
            print(f"edition {edition} {mix} seed {seed} {name:11}  all: {overall:.3f}  {by_size}")
        words = mean(len(item["question"].split()) for item in draft.items)
        print(f"edition {edition} {mix} seed {seed}: {words:.1f} words a question", flush=True)


for choice in sys.argv[2:] or ("1:source", "1:varied", "2:varied"):
    number, _, mix = choice.partition(":")
    measure(int(number), mix)
