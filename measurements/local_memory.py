"""Shows the peak memory of `sentiforge run` on a sample, and on one ten times as large.

Usage: python measurements/local_memory.py AGGREGATION_RELEASE
"""

import argparse
import json
import tempfile
from pathlib import Path

from whole_command import measure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--samples", nargs="+", default=["te-sentiment-10-1", "te-sentiment-100-1"])
    args = parser.parse_args()
    for sample in args.samples:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "replies.jsonl")
            cost = measure(
                *("sentiforge", "run", args.release, "--model", f"hf:{args.model}"),
                *("--device", "cpu", "--where", f"sample_id={sample}", "--limit", 50),
                *("--max-tokens", 20, "--out", out),
            )
            rows = [json.loads(line) for line in out.read_bytes().splitlines()]
        answered = sum(row["outcome"] == "answered" for row in rows)
        shared = max(row["usage"].get("cached_tokens", 0) for row in rows)
        print(f"{sample}: {answered} replies behind {shared:,} shared tokens: {cost}", flush=True)


if __name__ == "__main__":
    main()
