import html
import json
import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentiforge
from sentiforge.builders.aggregation.corpora import catalogue, decode_escapes, load_corpus
from sentiforge.builders.sources import Sources


@pytest.mark.parametrize(
    ("raw", "decoded"),
    [
        (r"it\u2019s late\u002c go\\u2026", "it\u2019s late, go…"),
        (r"ha \ud83d\ude02 cut \ud83d", "ha 😂 cut "),
        ("tea &amp; cake &amp;lt;3 &#x1f602; &#39;", "tea & cake <3 😂 '"),
        ("all&nothing; R&D &amp;then;", "all&nothing; R&D &then;"),
        (r"one\ntwo\r\nThree", "one\ntwo\n\nThree"),
        (r"a \nice\ day \o/ he\she", r"a \nice\ day \o/ he\she"),
        (r'the \""""big\"""" ""day""', 'the "big" "day"'),
    ],
)
def test_escapes_are_decoded(raw, decoded):
    assert decode_escapes(raw) == decoded


@given(st.text(st.characters(categories=["L", "N", "S", "Zs"], include_characters="&'")))
def test_decoding_undoes_the_standard_librarys_escaping(text):
    assert decode_escapes(json.dumps(html.escape(text))[1:-1]) == text


@pytest.mark.parametrize("demo", [False, True])
def test_every_label_is_defined_and_keeps_its_id(demo):
    for name, about in catalogue(demo, 2).items():
        assert list(about["labels"]) == list(catalogue(demo)[name]["labels"])
        assert all(about["labels"].values())


@pytest.mark.parametrize(
    ("name", "target", "mark"),
    [("ste-sentiment", "Kanye West", "{URL}"), ("te-stance", "legal abortion", "#SemST")],
)
def test_targets_are_named_and_marks_explained(sources, tmp_path, name, target, mark):
    options = {"datasets": [name], "sizes": [1000], "mix": "varied", "questions": 10}
    built = sentiforge.build("aggregation", tmp_path, sources=sources, edition=2, **options)
    preamble, entries = built.items[0]["context"].split("Entries (1000")
    assert mark in preamble
    assert "{@name@}" not in preamble
    assert not re.search(r'\\u[0-9a-f]{4}|&amp;|""', entries)
    corpus = load_corpus(name, catalogue(False, 2)[name], True, Sources(sources))
    assert target in corpus.schema.targets
    assert set(corpus.schema.targets) < {entry.target for entry in corpus.pool.entries}
    assert len(corpus.pool.entries) > 3500


def write_corpus(path, counts):
    rows = [(f"{label} {n} &amp;", label) for label, count in counts.items() for n in range(count)]
    path.write_text("\n".join(json.dumps({"text": t, "label": label}) for t, label in rows))
    return path


def test_the_remedy_for_a_typo_works_as_printed(cli, tmp_path):
    counts = {"Positive": 40, "can't say": 30, "postive": 2, "can't sya": 1}
    corpus = write_corpus(tmp_path / "mine.jsonl", counts)
    build = ("build", "aggregation", "--edition", "2", "--corpus", str(corpus), "--sizes", "10")
    warning = cli(*build, cwd=tmp_path).stderr
    assert "'postive' (2) for 'Positive' (40)" in warning
    remedy = shlex.split(re.search("--label-map .*", warning)[0])
    assert "typos" not in cli(*build, *remedy, cwd=tmp_path).stderr
    built = sentiforge.open_release(tmp_path / "artifacts/aggregation")
    assert built.manifest["datasets"]["mine"]["labels"] == {"Positive": 42, "can't say": 31}
    assert built.entries[0]["text"].endswith("&amp;")


@pytest.mark.parametrize(
    ("counts", "said"),
    [
        ({"relevant": 40, "irrelevant": 2}, None),
        ({"level 1": 40, "level 2": 2}, None),
        ({"effect": 20, "affect": 20}, None),
        ({"joy": 40, "jyo": 2}, "--label-map joy=joy,jyo=joy"),
        ({"good, cheap": 40, "good, chep": 2}, "correct the file"),
    ],
)
def test_only_rare_near_spellings_count_as_typos(tmp_path, caplog, counts, said):
    sentiforge.build("sentieval", tmp_path, corpus=write_corpus(tmp_path / "mine.jsonl", counts))
    assert said in caplog.text if said else "typos" not in caplog.text
