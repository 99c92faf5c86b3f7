"""Times `sentiforge run` against lm-eval's `hf` back end, whole command against whole command.

Usage: python measurements/lm_eval_speed.py AGGREGATION_RELEASE [--lm-eval-questions N]
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from whole_command import measure

import sentiforge

QUESTIONS, NEW_TOKENS = 50, 20


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def run_ours(args, items, folder):
    out = folder / "ours.jsonl"
    cost = measure(
        *("sentiforge", "run", args.release, "--model", f"hf:{args.model}", "--device", "cpu"),
        *("--where", "id=" + ",".join(item["id"] for item in items)),
        *("--max-tokens", NEW_TOKENS, "--out", out),
    )
    print(f"sentiforge, {len(items)} questions: {cost}", flush=True)
    return cost, {row["id"]: row["prediction"] for row in read_lines(out)}


def run_lm_eval(args, items, folder):
    task, logs = folder / f"task{len(items)}", folder / f"logs{len(items)}"
    sentiforge.export(args.release, "lm-eval", task, where={"id": [x["id"] for x in items]})
    cost = measure(
        *("lm_eval", "--include_path", task, "--tasks", "sentiforge_aggregation"),
        *("--model", "hf", "--model_args", f"pretrained={args.model},dtype=float32"),
        *("--device", "cpu", "--apply_chat_template", "--gen_kwargs", f"max_gen_toks={NEW_TOKENS}"),
        *("--log_samples", "--output_path", logs),
    )
    print(f"lm-eval, {len(items)} of them: {cost}", flush=True)
    rows = read_lines(next(logs.glob("**/samples_*.jsonl")))
    return cost, {row["doc"]["id"]: row["resps"][0][0] for row in rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--sample", default="te-sentiment-100-1")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--lm-eval-questions",
        type=int,
        default=QUESTIONS,
        choices=range(2, QUESTIONS + 1),
        metavar="N",
        help="With fewer than all, lm-eval is timed on 1 and on N, and the line is extended.",
    )
    args = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(args.threads)
    release = sentiforge.open_release(args.release, entries=False)
    items = [item for item in release.items if item["sample_id"] == args.sample][:QUESTIONS]
    if len(items) < QUESTIONS:
        sys.exit(f"{args.sample} has {len(items)} questions, and {QUESTIONS} are needed.")

    count = args.lm_eval_questions
    asked = [items[n * (QUESTIONS - 1) // (count - 1)] for n in range(count)]
    with tempfile.TemporaryDirectory() as name:
        ours, replies = run_ours(args, items, Path(name))
        theirs, expected = run_lm_eval(args, asked, Path(name))
        one = run_lm_eval(args, asked[:1], Path(name))[0] if count < QUESTIONS else theirs

    how = "extrapolated" if count < QUESTIONS else "measured"
    for clock in ("wall", "cpu"):
        seconds = getattr(theirs, clock)
        seconds += (seconds - getattr(one, clock)) / (count - 1) * (QUESTIONS - count)
        ratio = seconds / getattr(ours, clock)
        print(f"{clock}: lm-eval takes {seconds:.0f} s for all ({how}), {ratio:.1f} times as long")
    same = sum(replies[item["id"]] == expected[item["id"]] for item in asked)
    print(f"equal replies: {same} of {count}")
    if same < count:
        sys.exit("The replies differ.")


if __name__ == "__main__":
    main()
