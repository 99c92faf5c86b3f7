"""The macro-F1, by size, of two guessers that never read a post.

`other seeds` gives a question its majority answer over the other seeds' samples of that size.
`prior` gives the reply that the manifest holds.

Usage: python measurements/guessability.py SOURCES [MIX ...]
"""

import sys
import tempfile
from collections import Counter
from contextlib import closing
from statistics import mean

import sentiforge
from sentiforge.core.release import grouped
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
    samples = [release.samples() for release in others]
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


def measure(mix, out):
    options = {"sources": sys.argv[1], "mix": mix}
    releases = [sentiforge.build("aggregation", f"{out}/{x}", seed=x, **options) for x in SEEDS]
    for seed, release in zip(SEEDS, releases, strict=True):
        items = release.select({"answer_type": "yes_no"})
        priors = release.manifest["priors"]
        guessers = {
            "other seeds": other_seeds(
                items, [other for other in releases if other is not release]
            ),
            "prior": {x["id"]: priors[x["question_id"]][str(x["size"])] for x in items},
        }
        for name, replies in guessers.items():
            by_size = "  ".join(
                f"{size}: {macro_f1(asked, replies):.3f}"
                for size, asked in grouped(items, "size").items()
            )
            overall = macro_f1(items, replies)
            print(f"{mix} seed {seed} {name:11}  all: {overall:.3f}  {by_size}")
        words = mean(len(item["question"].split()) for item in release.items)
        print(f"{mix} seed {seed}: {words:.1f} words a question", flush=True)


for mix in sys.argv[2:] or ("varied", "source"):
    with tempfile.TemporaryDirectory() as out:
        measure(mix, out)
