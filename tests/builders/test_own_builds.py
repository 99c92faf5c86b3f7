"""Builds from a user's own files, and the varied mix that they default to."""

import csv
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentiforge
from sentiforge.builders.aggregation import baselines
from sentiforge.builders.aggregation.sampling import stratify
from sentiforge.builders.aggregation.varied import draw_varied
from sentiforge.builders.negation.vocabulary import Word
from sentiforge.core.seeding import Draws
from sentiforge.corpora.corpus import Entry, LabelSchema

LABELS = ["NA", "none", "it's", "{{x}}"]


@pytest.fixture
def tickets(tmp_path):
    rng = random.Random(0)
    path = tmp_path / "tickets.csv"
    with path.open("w", encoding="utf-16", newline="") as file:
        rows = [
            [f"Ticket {n};\nТекст 🙂", rng.choice(LABELS), rng.choice("AB")] for n in range(300)
        ]
        csv.writer(file, delimiter=";").writerows([["Body", "Topic", "Product"], *rows])
    return path


def test_one_command_builds_from_an_export(cli, tickets, tmp_path):
    flags = ["--corpus", tickets, "--text", "body", "--label", "topic", "--target", "product"]
    result = cli("build", "aggregation", *flags, "--questions", "35", cwd=tmp_path)
    assert "cannot fill these sizes: 500 / 750 / 1,000" in result.stderr
    release = sentiforge.open_release(tmp_path / "artifacts/aggregation")
    assert release.manifest["options"]["mix"] == "varied"
    assert {label for entry in release.entries for label in entry["labels"]} == set(LABELS)
    asked = Counter(x["question_type"] for x in release.select({"size": [10], "sample": [1]}))
    assert asked == {"existence": 7, "comparison": 15, "count": 4, "calculation": 9}
    assert str(tmp_path) not in (release.path / "manifest.json").read_text(encoding="utf-8")
    too_large = cli("build", "aggregation", *flags, "--sizes", "500", code=2, cwd=tmp_path)
    assert "300 usable entries" in too_large.stderr


def test_two_labels_still_give_as_many_questions_as_asked(tickets, tmp_path):
    options = {"corpus": tickets, "text": "body", "label": "product", "sizes": [10, 100]}
    release = sentiforge.build("aggregation", tmp_path, questions=150, **options)
    assert len({item["question"] for item in release.items}) == 150


def test_examples_are_kept_apart_from_test_rows(tickets, tmp_path):
    options = {"corpus": tickets, "text": "body", "label": "topic"}
    few = sentiforge.build(
        "sentieval", tmp_path, shots=5, description="Support tickets.", **options
    )
    zero = sentiforge.build("sentieval", tmp_path, shots=0, **options)
    assert [item["row"] for item in few.items] == [item["row"] for item in zero.items]
    contexts = "".join({item["context"] for item in few.items})
    for item in few.items:
        assert item["text"] == f"Ticket {item['row']}; Текст 🙂"
        assert item["text"] not in contexts
        assert item["context"].count("\nText: ") == 20
        assert "Support tickets" in item["context"]


@given(st.data(), st.integers(0, 999))
def test_a_varied_sample_is_full_and_repeats_nothing(data, seed):
    labels = st.sets(st.sampled_from("abc")).map(sorted).map(tuple)
    cells = data.draw(st.lists(st.tuples(st.sampled_from("tuv"), labels), min_size=1, max_size=40))
    pool = [Entry(str(n), *cell) for n, cell in enumerate(cells)]
    schema = LabelSchema("targeted", ("a", "b", "c"), "", targets=("t", "u"))
    size = data.draw(st.integers(1, len(pool)))
    sample = draw_varied(stratify(pool), schema, size, Draws(seed))
    assert len(set(sample)) == len(sample) == size
    assert set(sample) <= set(pool)


def test_varied_answers_cannot_be_guessed(sources, tmp_path):
    options = {"sources": sources, "datasets": ["te-offensive", "ste-topic", "te-stance"]}
    source = sentiforge.build("aggregation", tmp_path, **options).manifest["baselines"]
    release = sentiforge.build("aggregation", tmp_path, mix="varied", **options)
    varied = release.manifest["baselines"]
    assert release.manifest["counts"]["questions"] == 50 + 65 + 70
    assert source["blind"]["macro_f1"] > 0.85
    assert max(varied["blind"]["macro_f1"], varied["majority"]["macro_f1"]) <= 0.62
    assert varied["blind"]["nrmse"] >= 5 * source["blind"]["nrmse"]
    assert f"{varied['blind']['macro_f1']:.3f}" in (release.path / "README.md").read_text("utf-8")


def test_the_blind_guesser_looks_only_at_other_sizes():
    golds = {
        "yes_no": ["yes", "yes", "no", "yes"],
        "number": ["1", "4", "24", "36"],
        "percentage": ["10.00", "20.00", "30.00", "90.00"],
    }
    items = [
        {"id": (kind, size), "question_id": kind, "answer_type": kind, "size": size, "answer": gold}
        for kind, answers in golds.items()
        for size, gold in zip((10, 20, 30, 40), answers, strict=True)
    ]
    assert list(baselines.blind(sentiforge.Release({}, items)).values()) == [
        *["yes"] * 4,
        *["8", "16", "6", "8"],
        *["30.00", "30.00", "20.00", "20.00"],
    ]


def test_a_vocabulary_fills_the_templates(tmp_path):
    path = tmp_path / "garden.csv"
    path.write_text("Noun;Plural;Positive;Negative\nknife;knives;sharp;blunt\n{axe};;;useless\n")
    release = sentiforge.build("negation", tmp_path, vocabulary=path, per_template=8)
    texts = " ".join(item["text"] for item in release.items)
    assert all(word in texts for word in ("knives", "{axe}s", "sharp", "blunt"))
    assert not any(word in texts for word in ("knifes", "phone", "useless"))
    *others, clause_rule = release.manifest["shortcuts"].values()
    assert max(others) <= 0.6 < clause_rule


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("hoe,sharp,blunt\naxe,blunt,", "line 3: 'blunt' is both"),
        ("hoe,sharp,not sharp", "line 2: .*negator"),
        ("hoe,sharp,", "lacks a noun, a positive or a negative"),
    ],
)
def test_a_vocabulary_that_would_give_wrong_gold_is_refused(tmp_path, rows, message):
    (path := tmp_path / "words.csv").write_text(f"noun,positive,negative\n{rows}\n")
    with pytest.raises(sentiforge.DataError, match=message):
        sentiforge.build("negation", tmp_path, vocabulary=path)


def test_comparatives():
    words = ["big", "safe", "tasty", "clean", "stable", "good", "well made"]
    expected = ["bigger", "safer", "tastier", "cleaner", "more stable", "better", "more well made"]
    assert [Word(word).more for word in words] == expected
