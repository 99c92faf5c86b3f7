"""Times everyday commands here and in another checkout, in turn.

python measurements/against_checkout.py OTHER_CHECKOUT SOURCES [LOCAL_MODEL]
"""

import os
import sys
import tempfile
from pathlib import Path

from whole_command import measure

ROUNDS = 3


def jobs(sources, model):
    yield "--help", ["--help"]
    yield "score --help", ["score", "--help"]
    for name in ("aggregation", "sentieval", "negation"):
        yield f"build {name}", ["build", name, "--edition", 2, "--sources", sources]
    yield "build trends", ["build", "trends", "--sources", sources]
    guess = ["--model", "baseline:random", "--out", "{round}/guess.jsonl"]
    yield "run a baseline", ["run", "artifacts/aggregation", *guess]
    yield "score", ["score", "artifacts/aggregation", "0/guess.jsonl"]
    if model:
        few = ["--where", "sample_id=te-sentiment-10-1", "--out", "{round}/local.jsonl"]
        yield "run a local model", ["run", "artifacts/aggregation", "--model", f"hf:{model}", *few]


def main(other, sources, model=None):
    checkouts = [Path(other).resolve(), Path(__file__).resolve().parents[1]]
    with tempfile.TemporaryDirectory() as there, tempfile.TemporaryDirectory() as here:
        for name, words in list(jobs(Path(sources).resolve(), model)):
            seconds = {there: [], here: []}
            for number in range(ROUNDS):
                for checkout, folder in zip(checkouts, seconds, strict=True):
                    os.chdir(folder)
                    os.environ["PYTHONPATH"] = str(checkout / "src")
                    typed = (str(word).replace("{round}", str(number)) for word in words)
                    seconds[folder].append(measure("sentiforge", *typed).cpu)
            before, after = map(min, seconds.values())
            print(f"{name}: {after:.2f} CPU s here, {before:.2f} there, {after / before:.2f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
