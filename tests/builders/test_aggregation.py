"""The default build on the real corpora."""

import json
import random
import re
from collections import Counter, defaultdict

import pyarrow.parquet as pq
import pytest

import sentiforge
from sentiforge.core.sql import SampleDatabase

KINDS = ["existence", "comparison", "count", "calculation number", "calculation percentage"]
QUESTIONS = {
    "te-sentiment": [7, 23, 8, 2, 10],
    "te-hate": [10, 22, 5, 4, 9],
    "te-offensive": [9, 21, 6, 4, 10],
    "ste-hate": [9, 23, 6, 3, 9],
    "ste-emotion": [10, 29, 11, 3, 12],
    "ste-topic": [10, 28, 10, 3, 14],
    "ste-sentiment": [14, 30, 8, 5, 13],
    "te-stance": [14, 30, 7, 6, 13],
}


def test_the_grid_and_its_size_on_disk(real_release):
    counts = {"items": 9870, "entries": 63840, "samples": 168, "questions": 470}
    assert real_release.manifest["counts"] == counts
    assert sum(path.stat().st_size for path in real_release.path.rglob("*")) < 15e6


@pytest.mark.parametrize("dataset", QUESTIONS)
def test_quotas_and_balance(real_release, dataset):
    items = real_release.select({"dataset": [dataset]})
    kinds = Counter(
        f"calculation {item['answer_type']}"
        if item["question_type"] == "calculation"
        else item["question_type"]
        for item in items
    )
    assert [kinds[kind] / 21 for kind in KINDS] == QUESTIONS[dataset]
    assert len({item["question"] for item in items}) == sum(QUESTIONS[dataset])
    answers = Counter(item["answer"] for item in items)
    assert 0.45 <= answers["yes"] / (answers["yes"] + answers["no"]) <= 0.55
    fifths = Counter(
        min(int(5 * float(x["answer"]) / (x["size"] if x["answer_type"] == "number" else 100)), 4)
        for x in items
        if x["answer_type"] != "yes_no"
    )
    assert len(fifths) >= 4
    assert max(fifths.values()) < fifths.total() / 2


@pytest.mark.parametrize("dataset", QUESTIONS)
def test_questions_depend_on_the_labels_and_differ(real_release, dataset):
    """Relabels samples at random, and reads the answers through SQLite alone."""
    about = real_release.manifest["datasets"][dataset]
    labels, rng = list(about["labels"]), random.Random(0)
    questions = real_release.select({"sample_id": [f"{dataset}-10-1"]})
    answers, depends = defaultdict(list), set()
    for size, trials in ((3, 60), (6, 100), (12, 60), (40, 60), (150, 20), (600, 6)):
        for trial in range(trials):
            if trial % 4 == 0:
                present = rng.choices(about["targets"] or [None], k=4)
                targets = rng.choices(present, k=size)
            skew = rng.choice([1, 4, 16])
            weights = {t: [rng.random() ** skew + 1e-12 for _ in labels] for t in present}
            fewest, most = 1, 1
            if about["family"] == "multi_label":
                fewest, most = rng.choice([(0, 1), (1, 2), (0, 3), (1, 6)])
            cells = [rng.choices(labels, weights[t], k=rng.randint(fewest, most)) for t in targets]
            database = SampleDatabase(
                [{"target": t, "labels": x} for t, x in zip(targets, cells, strict=True)]
            )
            for item in questions:
                seen = answers[item["question"]]
                seen.append(database.answer(item["sql"], item["answer_type"]))
                if trial % 4 and seen[-1] != seen[-2]:
                    depends.add(item["question"])
    assert not any(None in seen for seen in answers.values())
    assert len(depends) >= 0.9 * len(questions)
    if len(labels) > 2:
        meanings = {}
        for question, seen in answers.items():
            meaning = [x == seen[0] for x in seen] if seen[0] in ("yes", "no") else seen
            if question in depends:
                assert meanings.setdefault(tuple(meaning), question) == question


def test_entries_carry_their_sources_labels(real_release, sources):
    rows = pq.read_table(sources / "cardiffnlp/tweet_eval/sentiment/train-00000-of-00001.parquet")
    names = {
        row["text"]: ["negative", "neutral", "positive"][row["label"]] for row in rows.to_pylist()
    }
    samples = real_release.samples()
    assert all(e["labels"] == [names[e["text"]]] for e in samples["te-sentiment-1000-1"])
    path = sources / "cardiffnlp/super_tweeteval/data/tweet_sentiment/train.jsonl"
    ids = {(r["text"], r["target"]): r["gold_label"] for r in map(json.loads, path.open("rb"))}
    allowed = {"negative": (0, 1), "neutral": (2,), "positive": (3, 4)}
    for entry in samples["ste-sentiment-1000-1"]:
        assert ids[entry["text"], entry["target"]] in allowed[entry["labels"][0]]


def test_the_card_reports_overlap_and_unverified_sources(real_release):
    card = (real_release.path / "README.md").read_text(encoding="utf-8")
    assert re.search(r"\| ste-sentiment .* 94% \|", card)
    assert "Unverified sources" in card
    assert {source["revision"] for source in real_release.manifest["sources"]} == {"local"}


def test_one_data_set_builds_as_it_does_among_the_others(real_release, sources, tmp_path):
    alone = sentiforge.build("aggregation", tmp_path, sources=sources, datasets=["te-stance"])
    assert alone.items == real_release.select({"dataset": ["te-stance"]})


def test_a_bad_source_row_is_named(tmp_path):
    path = tmp_path / "cardiffnlp/super_tweeteval/data/tweet_hate/train.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text('{"text": "a", "gold_label": 0}\n{"text": "b", "gold_label": -1}\n')
    with pytest.raises(sentiforge.DataError, match=r"train.jsonl, line 2: the label -1"):
        sentiforge.build("aggregation", tmp_path / "out", sources=tmp_path, datasets=["ste-hate"])
