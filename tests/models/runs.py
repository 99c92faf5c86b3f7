"""Runs a model over items that a test writes, through `sentiforge.run`."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers import read_jsonl

import sentiforge

POLARITY = {"answer_type": "label", "choices": ["negative", "neutral", "positive"]}


@cache
def stored(benchmark):
    return sentiforge.open_release(Path(__file__).parents[1] / "formats/1" / benchmark)


def release_of(items, benchmark="sentieval"):
    """A release whose items have these columns. Their ids count from 0, as do their queries."""
    usual = {**stored(benchmark).items[0], **POLARITY, "context": "", "target": None}
    rows = [{**usual, "id": str(n), "query": f"q{n}", **item} for n, item in enumerate(items)]
    return replace(stored(benchmark), items=rows)


def run_until_stopped(release, model, **options):
    """The rows that were written, and the error that ended the run, if one did."""
    with TemporaryDirectory() as folder:
        out, stopped = Path(folder, "run.jsonl"), None
        try:
            sentiforge.run(release, model, out, **options)
        except sentiforge.SentiforgeError as error:
            stopped = error
        return read_jsonl(out) if out.exists() else [], stopped


def run_rows(release, model, **options):
    rows, stopped = run_until_stopped(release, model, **options)
    if stopped:
        raise stopped
    return rows
