"""Whether `compare` keeps its word, by seeded simulation on each benchmark's default release.

Items, gold, clusters and strata are the real ones. Each trial draws anew how hard each cluster and
item is, and replies from two equally good systems and a weaker one. The counts go straight to the
scorer's tallies. The truth is the score of the mean counts over separate draws.

    python measurements/compare_calibration.py [FOLDER] [--trials 400]

FOLDER (default: artifacts) holds the built releases `aggregation`, `sentieval` and `negation`.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import sentiforge
from sentiforge.core.metrics import Verdict
from sentiforge.eval.comparing import differences
from sentiforge.eval.intervals import Tally, interval
from sentiforge.eval.judging import rubric_for

# The benchmark, how much its clusters vary beside its items, and the share that fail whole.
# Tools tend to get a negation template all right or all wrong.
SCENARIOS = [
    ("aggregation", 0.3, 0.0),
    ("aggregation", 0.3, 0.05),
    ("sentieval", 0.3, 0.0),
    ("negation", 1.5, 0.0),
]
HANDICAPS = np.array([0, 0, 0.3], np.float32)
# A reply's grade is how many of these its badness passes. The grade after the last is no reply.
STEPS = (-0.5, 0.3, 1.0, 1.7, 2.4)
ERRORS = (0, 0.02, 0.06, 0.12, 0.2, 0.35)
RIGHT_GRADES = 3
BATCH = 25
COVERAGE_TARGET, ALARM_LIMIT = 0.90, 0.075


def verdict(item, grade):
    if grade == len(ERRORS):
        return Verdict("missing")
    top = {"number": item.get("size"), "percentage": 100}.get(item["answer_type"])
    return Verdict("answered", None, grade < RIGHT_GRADES, top and ERRORS[grade] * top)


class Simulation:
    def __init__(self, release, spread, failure_rate):
        rubric = rubric_for(release)
        items = [release.items[place] for place in rubric.scope(release.items, ())]
        strata = [rubric.stratum(item) for item in items]
        graded = [
            {item["id"]: verdict(item, grade) for item in items} for grade in range(len(ERRORS) + 1)
        ]
        self.tallies = []
        for metric in rubric.metrics:
            if metric.headline:
                tally = Tally(metric, items, strata, graded)
                own = np.array([metric.applies(item) for item in items])
                self.tallies.append((tally, own, tally.counts))
        self.rng = np.random.default_rng(0)
        self.spread, self.failure_rate = spread, failure_rate
        keys = [f"{stratum}/{item['cluster']}" for stratum, item in zip(strata, items, strict=True)]
        self.cluster = np.unique(keys, return_inverse=True)[1]
        stratum = np.unique(strata, return_inverse=True)[1]
        self.stratum_effect = self.rng.normal(0, 0.3, stratum.max() + 1)[stratum, None, None]
        self.places = list(range(len(items)))

    def noise(self, units):
        """Half of the variance is shared by a trial's systems, and half is each one's own."""
        shared = self.rng.standard_normal((units, BATCH, 1), np.float32)
        own = self.rng.standard_normal((units, BATCH, len(HANDICAPS)), np.float32)
        return (shared + own) * 0.5**0.5

    def counts(self):
        """Each tally with fresh counts, for the three systems of each trial in a batch."""
        clusters = self.spread * self.noise(self.cluster.max() + 1)
        badness = self.noise(len(self.places)) + clusters[self.cluster] + HANDICAPS
        badness += self.stratum_effect
        grades = sum((badness > step).astype(np.int8) for step in STEPS)
        if self.failure_rate:
            grades[(self.rng.random(clusters.shape) < self.failure_rate)[self.cluster]] = len(
                ERRORS
            )
        for tally, own, by_grade in self.tallies:
            picks = grades[own].reshape(own.sum(), 1, -1)
            yield tally, np.take_along_axis(by_grade, picks, axis=-1)

    def truth(self, batches):
        totals = defaultdict(float)
        for _ in range(batches):
            for tally, counts in self.counts():
                totals[tally] += counts.reshape(*counts.shape[:2], BATCH, -1).sum(axis=2)
        for tally, total in totals.items():
            tally.counts = total / (batches * BATCH)
        return {t.metric.name: t.estimate(self.places, resampled=False).value for t in totals}

    def batch(self):
        estimates = []
        for tally, counts in self.counts():
            tally.counts = counts
            estimates.append((tally.metric, tally.estimate(self.places)))
        return estimates


def pick(estimates, systems):
    fields = ("value", "n", "replicates", "by_cluster")
    return [
        (metric, replace(each, **{name: getattr(each, name)[..., systems] for name in fields}))
        for metric, each in estimates
    ]


def calibrate(simulation, trials):
    """By metric, how often each thing happened; and how often any metric raised a false alarm."""
    truth = simulation.truth(batches=20)
    seen, any_alarm = defaultdict(lambda: defaultdict(list)), []
    for _ in range(-(-trials // BATCH)):
        estimates = simulation.batch()
        for metric, estimate in estimates:
            low, high = interval(metric, estimate)
            true = np.tile(truth[metric.name], BATCH)
            seen[metric.name]["score"].extend((low <= true) & (true <= high))
        for first in range(0, 3 * BATCH, 3):
            equal = differences(["a", "twin"], pick(estimates, [first, first + 1]))
            unequal = differences(["a", "weak"], pick(estimates, [first, first + 2]))
            any_alarm.append(any(row["better"] for row in equal))
            for same, row in zip(equal, unequal, strict=True):
                own, true = seen[row["metric"]], truth[row["metric"]]
                own["gap"].append(row["low"] <= true[0] - true[2] <= row["high"])
                own["no gap"].append(same["low"] <= 0 <= same["high"])
                own["found"].append(row["better"] == "a")
    shares = {name: {key: np.mean(v) for key, v in own.items()} for name, own in seen.items()}
    return shares, np.mean(any_alarm)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=Path("artifacts"))
    parser.add_argument("--trials", type=int, default=400)
    options = parser.parse_args()
    missed = False
    for benchmark, spread, failure_rate in SCENARIOS:
        release = sentiforge.open_release(options.folder / benchmark, entries=False)
        simulation = Simulation(release, spread, failure_rate)
        shares, alarms = calibrate(simulation, options.trials)
        print(
            f"{benchmark}: {len(simulation.places):,} items in {simulation.cluster.max() + 1:,} "
            f"clusters, of which {failure_rate:.0%} fail. Equal systems differ in {alarms:.1%}."
        )
        for metric, own in shares.items():
            print(
                f"  {metric:12} covers the score {own['score']:.1%}, a gap {own['gap']:.1%}, "
                f"no gap {own['no gap']:.1%}; finds the gap {own['found']:.1%}",
                flush=True,
            )
        lowest = min(own[key] for own in shares.values() for key in ("score", "gap", "no gap"))
        # Whole-sample failures are a documented limit, so they are shown but have no target.
        missed |= not failure_rate and (lowest < COVERAGE_TARGET or alarms > ALARM_LIMIT)
    raise SystemExit(int(missed))


if __name__ == "__main__":
    main()
