"""How often the 95% intervals hold the truth, by seeded simulation through the real scorer.

Each trial draws a new aggregation release on the default grid, with fixed questions and label
pools. The truth is a system's score on a release with many more samples. The `steady` system has
good and bad samples. The `fragile` one also gives no reply at all on one sample in twenty.

    python measurements/interval_coverage.py [--trials 200]
"""

import argparse
import logging
import random
from collections import defaultdict

from sentiforge import Predictions, Release, score

DATASETS = 8
SIZES = (10, 50, 100, 250, 500, 750, 1000)
BREAKDOWNS = ("dataset", "size", "dataset,size")
METRICS = ("macro_f1", "nrmse", "rnrmse")
# The percentage questions at 0 and 1 fix R, which would otherwise grow with the number of samples.
QUESTIONS = [
    *(("yes_no", (place + 0.5) / 36) for place in range(36)),
    *(("number", (place + 0.5) / 12) for place in range(12)),
    *(("percentage", place / 10) for place in range(11)),
]
FAILURE_RATE = 0.05
TARGET = 0.90


def gold_and_reply(rng, answer_type, share, size, difficulty):
    if answer_type == "yes_no":
        gold = rng.random() < share
        reply = gold != (rng.random() < 0.2 * difficulty)
        return ("no", "yes")[gold], ("no", "yes")[reply]
    gold = min(1, max(0, rng.gauss(share, (share * (1 - share) / size) ** 0.5)))
    reply = min(1, max(0, rng.gauss(gold, 0.1 * difficulty)))
    top = size if answer_type == "number" else 100
    return str(round(gold * top)), str(round(reply * top))


def simulate(rng, dataset, samples):
    """One data set's items, and each system's replies to them."""
    items, steady, fragile = [], {}, {}
    for step, size in enumerate(SIZES):
        for sample in range(samples):
            cluster = f"{dataset}/{size}/{sample}"
            difficulty = (0.5 + 0.15 * step + 0.05 * dataset) * rng.lognormvariate(0, 0.25)
            fails = rng.random() < FAILURE_RATE
            for question, (answer_type, share) in enumerate(QUESTIONS):
                item_id = f"{cluster}/{question}"
                gold, steady[item_id] = gold_and_reply(rng, answer_type, share, size, difficulty)
                if not fails:
                    fragile[item_id] = steady[item_id]
                items.append(
                    {"id": item_id, "answer_type": answer_type, "answer": gold}
                    | {"cluster": cluster, "dataset": f"d{dataset}", "size": size}
                )
    return items, steady, fragile


def scored(simulated):
    items = [item for each in simulated for item in each[0]]
    systems = [
        Predictions(
            name, {key: text for each in simulated for key, text in each[place].items()}, {}
        )
        for place, name in ((1, "steady"), (2, "fragile"))
    ]
    release = Release({"benchmark": "aggregation", "fingerprint": "simulated"}, items)
    rows = score(release, systems, by=BREAKDOWNS).rows
    return {
        (r["system"], r["by"], r["group"], r["metric"]): r for r in rows if r["metric"] in METRICS
    }


def true_values(rng, samples):
    """Scored one data set at a time to spare memory: every score is a mean over data sets."""
    values = defaultdict(list)
    for dataset in range(DATASETS):
        for key, row in scored([simulate(rng, dataset, samples)]).items():
            values[key].append(row["value"])
    return {key: sum(each) / len(each) for key, each in values.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--truth-samples", type=int, default=200)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    rng = random.Random(0)
    truth = true_values(rng, options.truth_samples)
    hits = defaultdict(list)
    for _ in range(options.trials):
        for key, row in scored([simulate(rng, dataset, 3) for dataset in range(DATASETS)]).items():
            hits[row["system"], row["by"], row["metric"]].append(
                row["low"] <= truth[key] <= row["high"]
            )
    covered = {key: sum(each) / len(each) for key, each in hits.items()}
    print(f"{'system':9}{'by':14}" + "".join(f"{metric:>10}" for metric in METRICS))
    for system, by in dict.fromkeys(key[:2] for key in covered):
        shares = "".join(f"{covered[system, by, metric]:10.1%}" for metric in METRICS)
        print(f"{system:9}{by:14}{shares}")
    lowest = min(share for key, share in covered.items() if key[0] == "steady")
    print(f"Lowest for steady over {options.trials} trials: {lowest:.1%} (target {TARGET:.0%})")
    raise SystemExit(lowest < TARGET)


if __name__ == "__main__":
    main()
