"""Time `sentiforge score` on 11 full prediction files, in fresh processes, with intervals.

python measurements/score_speed.py RELEASE
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sentiforge import open_release

FILES = 11
REPEATS = 3
STYLES = ("{}", "{}", "{}", "**{}**", "Answer: {}", "The answer is {}.", "I cannot tell.")


def noisy_reply(rng, item):
    if item["answer_type"] == "yes_no":
        value = item["answer"] if rng.random() < 0.7 else rng.choice(["yes", "no"])
    elif item["answer_type"] == "number":
        value = round(float(item["answer"]) * rng.uniform(0.7, 1.3))
    else:
        value = f"{float(item['answer']) * rng.uniform(0.7, 1.3):.1f}%"
    return rng.choice(STYLES).format(value)


def write_predictions(folder, items):
    rng = random.Random(0)
    files = [folder / f"system{number}.jsonl" for number in range(FILES)]
    for file in files:
        rows = ({"id": item["id"], "prediction": noisy_reply(rng, item)} for item in items)
        file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return files


def timed(arguments):
    """Wall and CPU seconds. A busy machine inflates the first far more than the second."""
    start, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "sentiforge", "score", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("release", help="an aggregation release")
    release = parser.parse_args().release
    items = open_release(release).items
    print(f"{len(items):,} items a file; medians of {REPEATS} runs")
    with tempfile.TemporaryDirectory() as folder:
        files = write_predictions(Path(folder), items)
        cases = {
            "1 file": files[:1],
            f"{FILES} files": files,
            f"{FILES} files by dataset and by size": [*files, "--by", "dataset", "--by", "size"],
        }
        base = None
        for name, arguments in cases.items():
            runs = [timed([release, *arguments]) for _ in range(REPEATS)]
            wall, cpu = map(statistics.median, zip(*runs, strict=True))
            base = base or wall
            print(f"{name:34}{wall:6.2f} s wall{cpu:6.2f} s CPU{wall / base:6.1f} x one file")


if __name__ == "__main__":
    main()
