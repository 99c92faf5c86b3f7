import json
import sys
from dataclasses import replace

import pytest

import sentiforge
from sentiforge import DataError, Predictions, UsageError

NAMES = {"0": "negative", "1": "positive"}
SWAP = {"negative": "positive", "positive": "negative"}


@pytest.fixture(scope="module")
def negation(tmp_path_factory):
    return sentiforge.build("negation", tmp_path_factory.mktemp("negation"), per_template=1)


def spelled(release, negative, positive, name="mine"):
    names = {"negative": negative, "positive": positive}
    return Predictions(
        name, {x["id"]: names[x["answer"]] for x in release.items if x["answer"] in names}
    )


def value(release, predictions, metric="accuracy", **options):
    rows = sentiforge.score(release, predictions, intervals=False, **options).rows
    return next(row["value"] for row in rows if row["metric"] == metric)


@pytest.mark.parametrize(
    ("replies", "warning", "label_map"),
    [
        (
            ("LABEL_0", "LABEL_1"),
            "--label-map LABEL_0=negative",
            {"label_0": "negative", "LABEL_1": "positive"},
        ),
        (("**NEG**", "POS."), "'POS.' (", {"NEG": "negative", "POS": "positive"}),
        (("It is positive.", "-0.4"), "negative=positive,positive=negative", SWAP),
        (("positive", "negative"), "labels swapped", SWAP),
    ],
)
def test_each_warning_has_a_remedy_that_works(negation, caplog, replies, warning, label_map):
    predictions = spelled(negation, *replies)
    assert value(negation, predictions) < 0.6
    assert warning in caplog.text
    caplog.clear()
    assert value(negation, predictions, label_map=label_map) == 1
    assert "--label-map" not in caplog.text


def test_failing_at_negation_or_a_constant_is_no_swap(negation, caplog):
    blind = {
        x["id"]: x["answer"] if x["subset"] == "control" else SWAP.get(x["answer"], "positive")
        for x in negation.items
    }
    assert value(negation, Predictions("blind", blind)) == 0
    core = [x["answer"] == "positive" for x in negation.select({"subset": "core"})]
    assert value(negation, spelled(negation, "positive", "positive")) == sum(core) / len(core)
    assert "swapped" not in caplog.text


def test_withheld_answers_give_no_hint(negation, caplog):
    withheld = replace(negation, manifest={**negation.manifest, "withheld": True})
    swapped = spelled(negation, "positive", "negative")
    assert value(withheld, swapped, "valid_rate", where={"subset": ["core", "control"]}) == 1
    assert "swapped" not in caplog.text


def test_counts_are_not_renamed(small_release):
    digits = {"yes": "1", "no": "0"}
    replies = {x["id"]: digits.get(x["answer"], x["answer"]) for x in small_release.items}
    scores = sentiforge.score(
        small_release, Predictions("a", replies), label_map={"1": "yes", "0": "no"}, intervals=False
    )
    assert all(row["correct"] for row in scores.details())
    assert "|label_map:0=no,1=yes|" in scores.signature


def test_compare_and_report_take_a_map(negation, tmp_path):
    systems = [spelled(negation, "0", "1"), spelled(negation, "negative", "positive", "other")]
    assert sentiforge.compare(negation, systems, label_map=NAMES).rows[0]["value"] == 0
    page = sentiforge.report(negation, systems, tmp_path / "a.html", label_map=NAMES)
    assert "label_map:0=negative,1=positive" in page.read_text()


def test_faulty_maps(negation):
    predictions = spelled(negation, "0", "1")
    with pytest.raises(UsageError, match="two names"):
        value(negation, predictions, label_map={"1": "positive", "1.0": "negative"})
    with pytest.raises(UsageError, match="'postive', which no item has"):
        value(negation, predictions, label_map={"0": "negative", "1": "postive"})


def test_a_tool_that_returns_classes(tmp_path, monkeypatch, caplog):
    release = sentiforge.build("sentieval", tmp_path, demo=True, datasets=["demo_aspect"])
    where = {"id": [x["id"] for x in release.items if x["answer"] in SWAP]}
    gold = {f"{x['text']}{x['target']}": int(x["answer"] == "positive") for x in release.items}
    (tmp_path / "class_tool.py").write_text(
        f"GOLD = {json.dumps(gold)}\n"
        "def gold(texts, targets): return [GOLD[a + b] for a, b in zip(texts, targets)]\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    sentiforge.run(release, "python:class_tool:gold", "a.jsonl", where=where)
    with pytest.raises(DataError, match="--threshold"):
        value(release, "a.jsonl", where=where)
    sentiforge.run(release, "python:class_tool:gold", "b.jsonl", where=where, label_map=NAMES)
    assert value(release, "b.jsonl", where=where) == 1
    assert value(release, "a.jsonl", where=where, label_map=NAMES) == 1
    assert "--label-map" not in caplog.text


def test_wrong_dates_are_no_swap(tmp_path, caplog):
    release = sentiforge.build("trends", tmp_path, demo=True, sizes=[100])
    dated = [x for x in release.items if x["answer_type"] == "label"]
    late = {
        x["id"]: x["choices"][(x["choices"].index(x["answer"]) + 1) % len(x["choices"])]
        for x in dated
    }
    assert not any(
        x["correct"] for x in sentiforge.score(release, Predictions("a", late)).details()
    )
    assert dated and "swapped" not in caplog.text
