"""Edition 2's questions, and the priors of both editions.

A model wrote question_queries_2.tsv from each template's wording alone, without its gold.
"""

import random
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import mean

import pytest

import sentiforge
from sentiforge.builders.aggregation.estimates import Batch
from sentiforge.builders.aggregation.expressions import Tally
from sentiforge.builders.aggregation.questions import Question, all_templates, draw_questions
from sentiforge.core.release import grouped
from sentiforge.core.seeding import Draws
from sentiforge.corpora.corpus import LabelSchema

LABELS, TARGETS = ("x", "y", "w", "v"), ("T", "U", "V")
LINES = Path(__file__).with_name("question_queries_2.tsv").read_text("utf-8").splitlines()[1:]
BLIND = {name: rest for name, *rest in (line.split("\t") for line in LINES)}


def small_sample(family, rng):
    """Few entries and few labels, so that ties, empty sets and exact thresholds are common."""
    labels = rng.sample(LABELS, rng.randint(1, 4))
    targets = rng.sample(TARGETS, rng.randint(1, 3)) if family == "targeted" else [None]
    counts = range(len(labels) + 1) if family == "multi_label" else [1]
    return [
        (rng.choice(targets), tuple(sorted(rng.sample(labels, rng.choice(counts)))))
        for _ in range(rng.choice([1, 2, 3, 4, 5, 10, 20]))
    ]


def database_of(sample):
    db = sqlite3.connect(":memory:")
    db.executescript(
        "CREATE TABLE entries (entry, target); CREATE TABLE labels (entry, label);"
        "CREATE TABLE label_set (label)"
    )
    db.executemany("INSERT INTO label_set VALUES (?)", zip(LABELS))
    for entry, (target, labels) in enumerate(sample):
        db.execute("INSERT INTO entries VALUES (?, ?)", (entry, target))
        db.executemany("INSERT INTO labels VALUES (?, ?)", [(entry, x) for x in labels])
    return db


def test_every_template_was_read_blind_in_its_present_wording():
    read = {name: wording for name, (_, wording, _) in BLIND.items()}
    assert read == {template.name: template.wording for template in all_templates(2)}


@pytest.mark.parametrize("family", ["single_label", "multi_label", "targeted"])
def test_gold_agrees_with_the_blind_queries(family):
    rng, seen = random.Random(0), {}
    for _ in range(300):
        sample = small_sample(family, rng)
        tally = Tally(Counter(sample), LABELS)
        slots = dict(zip("abc", rng.sample(LABELS, 3), strict=True))
        slots |= zip("tu", rng.sample(TARGETS, 2), strict=True)
        slots |= zip("pq", sorted(rng.sample([10, 20, 25, 40, 50, 75], 2)), strict=True)
        slots |= {"g": rng.choice([10, 20, 25, 50])} | {x: rng.randint(2, 3) for x in "rjn"}
        with closing(database_of(sample)) as db:
            for template in all_templates(2):
                if family in template.families:
                    gold = Question(template, slots).gold(tally)
                    (queried,) = db.execute(BLIND[template.name][2], slots).fetchone()
                    assert queried == pytest.approx(float(gold)), (template.name, slots, sample)
                    seen.setdefault(template.name, set()).add(gold)
    assert all(len(answers) > 1 for answers in seen.values())


@pytest.mark.parametrize("family", ["single_label", "multi_label", "targeted"])
def test_a_batch_agrees_with_exact_gold(family):
    rng = random.Random(1)
    samples = [Counter(small_sample(family, rng)) for _ in range(60)]
    cells = sorted(set().union(*samples))
    batch = Batch(cells, [[[sample[cell] for cell in cells] for sample in samples]], LABELS)
    schema = LabelSchema(family, LABELS, "", targets=TARGETS, absent_targets=("Z",))
    for template in (*all_templates(1), *all_templates(2)):
        for question in draw_questions(template, schema, [20], 3, Draws(0, template.name)):
            exact = [float(question.gold(Tally(sample, LABELS))) for sample in samples]
            (estimates,) = batch.answers(template.expression, question.slots).astype(float)
            assert estimates.tolist() == pytest.approx(exact), question.text


def share_right(release, size):
    items = release.select({"size": [size], "answer_type": ["yes_no"]})
    priors = release.manifest["priors"]
    return mean(priors[item["question_id"]][str(size)] == item["answer"] for item in items)


def test_priors_answer_edition_1_without_reading(small_release):
    priors = small_release.manifest["priors"]
    assert set(priors) == {item["question_id"] for item in small_release.items}
    assert share_right(small_release, 50) > 0.9
    for answer_type, most in (("number", 1.5), ("percentage", 4)):
        items = small_release.select({"size": [50], "answer_type": [answer_type]})
        errors = [float(priors[x["question_id"]]["50"]) - float(x["answer"]) for x in items]
        assert mean(map(abs, errors)) < most


def test_edition_2_is_varied_short_and_hard_to_guess(tmp_path):
    grid = {"sizes": [10, 200], "samples": 8}
    release = sentiforge.build("aggregation", tmp_path, demo=True, edition=2, **grid)
    assert release.manifest["version"] == "2.0.0"
    assert release.manifest["options"]["mix"] == "varied"
    assert "templates" not in release.manifest["options"]
    assert mean(len(item["question"].split()) for item in release.items) <= 13
    assert max(share_right(release, size) for size in grid["sizes"]) < 0.62


@pytest.mark.parametrize("mix", ["varied", "source"])
@pytest.mark.parametrize("seed", range(2))
def test_a_corpus_is_asked_about_its_common_labels(tmp_path, mix, seed):
    counts = {"good": 300, "bad": 150, "mixed": 60, "godo": 2}
    rows = [f"post {n} is {label},{label}" for label in counts for n in range(counts[label])]
    corpus = tmp_path / "posts.csv"
    corpus.write_text("\n".join(["text,label", *rows]))
    options = {"corpus": corpus, "edition": 2, "sizes": [10, 100], "mix": mix, "seed": seed}
    release = sentiforge.build("aggregation", tmp_path / "out", **options)
    questions = grouped(release.items, "question")
    asked = {label: sum(f'"{label}"' in text for text in questions) for label in counts}
    assert len(questions) == 50
    assert asked["good"] > asked["bad"] > asked["mixed"] > asked["godo"]
    assert asked["godo"] <= 1
