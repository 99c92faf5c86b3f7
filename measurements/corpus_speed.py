"""Time and peak memory of an aggregation build as a user's CSV grows.

Usage: python measurements/corpus_speed.py
"""

import csv
import random
import tempfile
from pathlib import Path

from build_speed import compare

WORDS = [f"word{number}" for number in range(5_000)]


def write_corpus(path, rows):
    rng = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["body", "topic"])
        for _ in range(rows):
            writer.writerow([" ".join(rng.choices(WORDS, k=16)), f"topic {rng.randrange(12)}"])


with tempfile.TemporaryDirectory() as folder:
    builds = {}
    for rows in (250_000, 1_000_000):
        write_corpus(path := Path(folder, f"{rows}.csv"), rows)
        columns = ["--text", "body", "--label", "topic"]
        builds[f"{rows:,} rows"] = ["aggregation", "--corpus", str(path), *columns]
    compare(builds)
