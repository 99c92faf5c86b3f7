"""Time `sentiforge leaderboard` on 30 to 500 partial submissions, in fresh processes.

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


def write_submissions(root, release, count):
    """Each system leaves out a different tenth of the items."""
    rng = random.Random(0)
    replies = {x["id"]: [noisy_reply(rng, x) for _ in range(20)] for x in release.items}
    for number in range(count):
        folder = root / "submissions" / f"system{number}"
        folder.mkdir(parents=True)
        system = {"name": folder.name, "fingerprint": release.fingerprint}
        (folder / "system.json").write_text(json.dumps(system))
        kept = (key for key in replies if rng.random() < 0.9)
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
    arguments = parser.parse_args()
    release, base = open_release(arguments.release, entries=False), None
    for count in (30, 100, 300, 500):
        with tempfile.TemporaryDirectory() as name:
            root = Path(name)
            write_submissions(root, release, count)
            cpu = cpu_seconds(arguments.release, root, "--out", root / "site")
        base = base or cpu / count
        print(f"{count:3} submissions{cpu:7.1f} s CPU{cpu / count / base:6.2f} x as much each")


if __name__ == "__main__":
    main()
