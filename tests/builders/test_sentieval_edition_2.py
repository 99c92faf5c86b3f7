import json
from collections import Counter, defaultdict

import pytest

import sentiforge
from sentiforge.eval.floors import score_baselines


@pytest.fixture(scope="module")
def release(sources, tmp_path_factory):
    return sentiforge.build("sentieval", tmp_path_factory.mktemp("out"), sources=sources, edition=2)


def card(release):
    return (release.path / "README.md").read_text(encoding="utf-8")


def test_no_input_has_two_golds_and_every_span_is_in_its_text(release):
    assert (release.manifest["version"], len(release.items)) == ("2.0.0", 12224 - 8)
    assert release.manifest["datasets"]["asc_lap14"]["conflicting_rows"] == [118, 220, 269, 270]
    golds = {}
    for item in release.items:
        if item["answer_type"] == "label":
            assert (
                golds.setdefault((item["dataset"], item["query"]), item["answer"]) == item["answer"]
            )
            continue
        for gold in json.loads(item["answer"]):
            spans = gold[item["task"] == "asqp" : -1]
            assert all(span in item["text"] or span == "NULL" for span in spans)


def test_a_text_has_one_cluster_and_a_cluster_one_stratum(release):
    rubric = release.declaration.rubric(release, 0)
    clusters, strata = defaultdict(set), defaultdict(set)
    for item in release.items:
        clusters["".join(filter(str.isalnum, item["text"].lower()))].add(item["cluster"])
        strata[item["cluster"]].add(rubric.stratum(item))
    assert {len(found) for found in [*clusters.values(), *strata.values()]} == {1}
    assert len(clusters) == len(strata)
    of = {item["dataset"]: rubric.stratum(item) for item in release.items}
    assert of["mr"] == of["sst5"] != of["imdb"] != of["yelp2"]


def test_a_data_set_is_the_same_alone(release, sources, tmp_path):
    alone = sentiforge.build("sentieval", tmp_path, sources=sources, edition=2, datasets=["sst5"])
    assert list(alone.items) == list(release.select({"dataset": ["sst5"]}))


def test_stated_conventions_hold_in_the_gold(release, tmp_path):
    demo = sentiforge.build("sentieval", tmp_path, demo=True, edition=2)
    for item in [*release.items, *demo.items]:
        context = item["context"]
        if item["answer_type"] == "tuples":
            assert ("at least one tuple" in context) != ("Many texts have no tuple" in context)
            assert item["answer"] != "[]" or "Many texts have no tuple" in context
            assert '"NULL"' not in item["answer"] or "only a pronoun" in context
        is_2014 = item["dataset"] in ("uabsa_laptop14", "uabsa_rest14")
        assert ("and call it neutral" in context) == is_2014


def test_the_card_gives_the_constant_baselines_score(release, sources, tmp_path):
    first = sentiforge.build("sentieval", tmp_path, sources=sources)
    assert "**0.391**" in card(first)
    for built in (first, release):
        floor = score_baselines(built, ["constant"])["baselines"]["constant"]["exact_match"]
        assert f"**{floor:.3f}**" in card(built)


def build_with(tmp_path, text, **options):
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
    options = {"demo": True, "datasets": ["demo_sentence", "demo_asqp"], **options}
    return sentiforge.build("sentieval", tmp_path, templates=tmp_path / "mine.yaml", **options)


@pytest.mark.parametrize("edition", [1, 2])
def test_own_instructions_replace_and_add(tmp_path, edition):
    text = "sentence:\n  terse: Mood {{x}}? {labels}\n  my_style: no\n"
    built = build_with(tmp_path, text, edition=edition)
    contexts = {item["instruction_id"]: item["context"] for item in built.items}
    assert len(contexts) == 9 + 8
    assert contexts["sentence-terse"].startswith('Mood {x}? "negative", "neutral" or "positive"\n')
    assert contexts["sentence-my_style"].startswith("no\n")
    assert ("conventions" in contexts["sentence-my_style"]) == (edition == 2)
    assert built.manifest["options"]["templates"] == "mine.yaml"
    assert built.manifest["templates"]["content"]["sentence"]["my_style"] == "no"
    assert "| sentence | 9 | 2 |\n| asqp | 8 | 0 |" in card(built)
    assert "eight" not in card(built)


def test_only_leaves_ours_out_of_the_named_tasks(tmp_path, caplog):
    built = build_with(tmp_path, "only: true\nasqp:\n  a: '{categories}'\nirony:\n  a: b\n")
    styles = Counter(item["instruction_id"] for item in built.items)
    assert (len(styles), styles["asqp-a"]) == (8 + 1, 200)
    assert sum(item["shots"] for item in built.select({"task": ["asqp"]})) == 100
    assert "has instructions for irony" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sentence:\n  a: Pick {label}\n", r"line 2: sentence/a: .*\{label\}.*\{labels\}"),
        ("sentence:\n  a: Pick {categories}\n", "cannot fill"),
        ("aste:\n  a: b\nsentense:\n  a: b\n", "line 3: sentense: .*The tasks are document"),
        ("sentence:\n  a: b\n  My Style: b\n", "line 3: .*Name a style"),
        ("sentence:\n  only: true\n", "top level"),
        ("sentence:\n  a: {labels}\n", "line 2: sentence/a: .*in quotes"),
        ("sentence:\n  a:\n", "Write the instruction"),
        ("sentence: Pick one\n", "Indent"),
        ("only: true\n", "Write a task's name"),
    ],
)
def test_a_mistake_names_its_place_and_remedy(tmp_path, text, message):
    with pytest.raises(sentiforge.DataError, match=f"(?s)mine.yaml.*{message}"):
        build_with(tmp_path, text)
