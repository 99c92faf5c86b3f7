"""Time `sentiforge leaderboard` on 1 and on 100 full submissions, in fresh processes.

python measurements/leaderboard_speed.py RELEASE
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from score_speed import noisy_reply

from sentiforge import open_release


def write_submissions(root, release, count, partial):
    """The first `partial` systems each leave out a different tenth of the items."""
    rng = random.Random(0)
    replies = {x["id"]: [noisy_reply(rng, x) for _ in range(20)] for x in release.items}
    for number in range(count):
        folder = root / "submissions" / f"system{number}"
        folder.mkdir(parents=True)
        system = {"name": folder.name, "fingerprint": release.fingerprint}
        (folder / "system.json").write_text(json.dumps(system))
        kept = (key for key in replies if number >= partial or rng.random() < 0.9)
        rows = ({"id": key, "prediction": rng.choice(replies[key])} for key in kept)
        (folder / "predictions.jsonl").write_text("".join(json.dumps(x) + "\n" for x in rows))


def cpu_seconds(*arguments):
    before = sum(os.times()[2:4])
    command = [sys.executable, "-m", "sentiforge", "leaderboard", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("release", help="an aggregation release")
    parser.add_argument("--partial", type=int, default=0, help="how many leave items out")
    arguments = parser.parse_args()
    release, base = open_release(arguments.release, entries=False), None
    for count in (1, 100):
        with tempfile.TemporaryDirectory() as name:
            root = Path(name)
            write_submissions(root, release, count, arguments.partial)
            cpu = cpu_seconds(arguments.release, root, "--out", root / "site")
        base = base or cpu
        print(f"{count:3} submissions{cpu:7.1f} s CPU{cpu / base:6.1f} x one")


if __name__ == "__main__":
    main()
