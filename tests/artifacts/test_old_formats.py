"""What users stored with an earlier version opens whole. Each sample is as it was written."""

import json
import shutil
from pathlib import Path

import pytest

import sentiforge
from sentiforge.eval.harness import open_export

FORMATS = Path(__file__).parents[1] / "formats"
STORED = FORMATS / "1-at-9e10671"
EXPECTED = json.loads((STORED / "expected.json").read_text())


def replies(path):
    rows = map(json.loads, path.read_text().splitlines())
    return {row["id"]: row["prediction"] for row in rows}


@pytest.mark.parametrize("name", ["aggregation", "sentieval", "negation"])
def test_a_first_release_opens_whole_and_its_gold_run_is_right(name):
    release = sentiforge.open_release(FORMATS / "1" / name)
    verdicts = list(sentiforge.score(release, FORMATS / "1" / f"{name}.jsonl").details())
    assert len(verdicts) == release.manifest["counts"]["items"]
    assert all(verdict["correct"] for verdict in verdicts)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_release_validates_and_keeps_its_scores_and_limits(name):
    release, expected = sentiforge.validate(STORED / "releases" / name), EXPECTED[name]
    assert release.fingerprint == expected["fingerprint"]
    assert [item["id"] for item in release.select(limit=5)] == expected["limit_5"]
    rows = sentiforge.score(release, STORED / "runs" / f"{name}.jsonl", intervals=False).rows
    assert {row["metric"]: row["value"] for row in rows} == pytest.approx(expected["scores"])


def test_a_run_that_was_killed_within_a_line_resumes(tmp_path):
    out = Path(shutil.copy(STORED / "unfinished/aggregation.jsonl", tmp_path))
    sentiforge.run(STORED / "releases/aggregation", "baseline:random", out)
    assert replies(out) == replies(STORED / "runs/aggregation.jsonl")


@pytest.mark.parametrize(
    ("file", "name", "model", "options"),
    [
        ("per-entry.jsonl", "aggregation", "baseline:gold", {"per_entry": True}),
        ("python-tool.jsonl", "negation", "python:builtins:list", {}),
    ],
)
def test_an_unfinished_run_resumes(file, name, model, options, tmp_path):
    out = shutil.copytree(STORED / "unfinished", tmp_path / "runs") / file
    before, release = replies(out), sentiforge.open_release(STORED / "releases" / name)
    sentiforge.run(release, model, out, **options)
    assert replies(out).items() > before.items()
    assert len(replies(out)) == len(release.items)


def test_a_stored_submission_is_ranked(tmp_path):
    site = sentiforge.leaderboard(STORED / "releases/aggregation", STORED / "board", tmp_path / "s")
    scores = {row["metric"]: row["value"] for row in site.rows if row["system"] == "dice"}
    assert not site.refused
    assert scores["macro_f1"] == pytest.approx(EXPECTED["aggregation"]["scores"]["macro_f1"])


def test_a_stored_export_scores():
    scores = open_export(STORED / "export").scores(
        replies(STORED / "runs/aggregation.jsonl").items()
    )
    assert scores["macro_f1"] == pytest.approx(EXPECTED["aggregation"]["scores"]["macro_f1"])
