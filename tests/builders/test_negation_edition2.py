import json
import re

import pytest

import sentiforge
from sentiforge.builders.negation.sentences import Template, all_templates
from sentiforge.templates import load_yaml


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return sentiforge.build("negation", tmp_path_factory.mktemp("out"), edition=2)


def test_size_and_words(release):
    assert release.manifest["version"] == "2.0.0"
    assert 10_000 <= len({x["text"] for x in release.items}) == len(release.items) <= 14_000
    words = {word for x in release.items for word in re.findall("[a-z'’]+", x["text"].lower())}
    assert len(words) >= 1_500
    new = {"no_longer", "counterfactual", "informal", "concord", "two_aspects"}
    assert new <= set(release.manifest["phenomena"])
    assert not [x["text"] for x in release.items if re.search("[{}/]|that that", x["text"])]


def test_every_word_is_tagged_and_every_rewording_lands():
    templates = {template.id: template for template in all_templates(2)}
    assert len(templates) == len(all_templates(2))
    assert not [x.id for x in templates.values() if "X" in x.pattern.split()]
    assert set(load_yaml("negation/edition2/sentences.yaml")["reword"]) <= set(templates)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_no_shortcut_wins_nor_its_inverse(tmp_path, seed):
    built = sentiforge.build("negation", tmp_path, edition=2, seed=seed, per_template=6)
    assert len(built.manifest["shortcuts"]) == 6
    assert all(0.4 <= score <= 0.6 for score in built.manifest["shortcuts"].values())


@pytest.mark.parametrize(
    ("text", "negators"),
    [
        ("{the} {noun.s} are not {good}.", 1),
        ("{the} {noun} is not un{un}.", 2),
        ("I do not write reviews, but {the} {noun} is {adj}.", 0),
        ("nobody can deny that/IN {the} {noun} is {adj}.", 0),
        ("there aint nothing {good} about {the} {noun}", 2),
        ("is {the} {noun} {good}? no.", 0),
    ],
)
def test_negators_are_counted_in_the_words_clause(text, negators):
    assert Template("t", "core", "p", "negative", text).negators_in_clause == negators


def test_neutral_facts_are_scored_apart(release, tmp_path):
    facts = release.select({"subset": ["neutral"]})
    assert len(facts) >= 500
    assert {(x["answer"], *x["accepted"]) for x in facts} == {("neutral", "neutral")}
    replies = {x["id"]: x["answer"] for x in release.items}
    replies |= {x["id"]: "positive" for x in facts[::4]}
    path = tmp_path / "mine.jsonl"
    path.write_text("\n".join(json.dumps({"id": k, "prediction": v}) for k, v in replies.items()))
    for where in None, {"subset": ["core", "neutral"]}:
        rows = {x["metric"]: x for x in sentiforge.score(release, path, where=where).rows}
        assert rows["neutral_accuracy"]["value"] == 0.75
        assert rows["neutral_accuracy"]["n"] == len(facts)
        assert rows["fp"]["value"] == rows["fn"]["value"] == 0
        assert rows["f1"]["n"] == release.manifest["subsets"]["core"]
        assert (rows["accuracy"]["value"] == 1) == (where is None)


def test_own_vocabulary(tmp_path):
    path = tmp_path / "tools.csv"
    path.write_text("noun,positive,negative\nspade,sturdy,rusty\n")
    built = sentiforge.build("negation", tmp_path, edition=2, vocabulary=path, per_template=2)
    assert all("spade" in item["text"] for item in built.items)
    assert {"core", "neutral"} <= set(built.manifest["subsets"])
