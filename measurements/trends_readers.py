"""The reference readers' accuracy on the default feeds of 1,000 posts, for seeds 0 to 2.

Usage: python measurements/trends_readers.py SOURCES
"""

import sys
import tempfile

import sentiforge

for seed in range(3):
    with tempfile.TemporaryDirectory() as out:
        manifest = sentiforge.build("trends", out, sources=sys.argv[1], seed=seed).manifest
    scores = {name: x["accuracy"]["1000"] for name, x in manifest["baselines_by_size"].items()}
    scores["skim at 100"] = manifest["baselines_by_size"]["skim"]["accuracy"]["100"]
    scores |= {
        f"human on {x}": y for x, y in manifest["baselines_by_dataset"]["human"]["accuracy"].items()
    }
    print(f"seed {seed}: " + ", ".join(f"{name} {x:.3f}" for name, x in scores.items()), flush=True)
