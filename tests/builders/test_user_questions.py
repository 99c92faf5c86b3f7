"""`--templates` for aggregation."""

import hashlib
import re

import pytest

import sentiforge

ADDED = """\
comparison:
  clear-lead:
    ask: Are there over twice as many {a} posts as {b} posts? {{Be exact.}}
    gold: count(a) > 2 * count(b)
count:
  count:
    ask: Tally the {a} posts.
    gold: count(a)
"""


def build(tmp_path, content, **options):
    path = tmp_path / "mine.yaml"
    path.write_text(content)
    options = {"demo": True, "sizes": [10, 30], "samples": 1, "templates": path, **options}
    return sentiforge.build("aggregation", tmp_path / "out", **options)


def one(section, ask, gold):
    return f"{section}:\n  mine:\n    ask: '{ask}'\n    gold: '{gold}'\n"


def test_templates_are_added_replaced_and_recorded(tmp_path):
    release = build(tmp_path, ADDED, questions=12)
    samples = release.samples()
    for dataset in release.manifest["datasets"]:
        items = release.select({"dataset": [dataset]})
        assert any(item["question"].endswith("posts? {Be exact.}") for item in items)
        tallies = [item for item in items if item["question"].startswith("Tally the ")]
        assert tallies
        for item in tallies:
            label = item["question"].split('"')[1]
            having = [x for x in samples[item["sample_id"]] if label in x["labels"]]
            assert item["answer"] == str(len(having))
    assert release.manifest["options"]["templates"] == "mine.yaml"
    assert release.manifest["templates"]["sha256"] == hashlib.sha256(ADDED.encode()).hexdigest()


def test_a_template_of_our_name_takes_its_place(tmp_path):
    def asks_for_a_plain_count(content):
        release = build(tmp_path, content, datasets="demo-sentiment", questions=120)
        plain = re.compile(r'How many entries are labelled "\w+"\?')
        return any(plain.fullmatch(item["question"]) for item in release.items)

    added = one("calculation", "Largest count, or that of {a}?", "max(count(a), 2)")
    assert asks_for_a_plain_count(added)
    assert not asks_for_a_plain_count(added.replace("mine", "count"))


def test_only_gives_what_there_is(tmp_path, caplog):
    content = "only: true\n" + one("count", "Size of {t}?", "count(t)")
    release = build(tmp_path, content)
    ((name, about),) = release.manifest["datasets"].items()
    asked = {item["question"] for item in release.items}
    assert asked == {f'Size of "{target}"?' for target in about["targets"]}
    assert f"Your templates give {name} {len(asked)} questions, not 70" in caplog.text


def test_a_template_that_cannot_be_asked_is_named(tmp_path, caplog):
    content = one("count", "Over {k}?", "max(count(with_at_least(1)) - k, 0)")
    build(tmp_path, content, sizes=[3], questions=5)
    assert "mine.yaml: mine is never asked" in caplog.text
    with pytest.raises(sentiforge.DataError, match=r"mine\.yaml: no template suits"):
        build(tmp_path, "only: true\n" + content, sizes=[3])


@pytest.mark.parametrize(
    ("section", "ask", "gold", "remedy"),
    [
        ("count", "{a}?", "count(a", "expression language"),
        ("count", "{a}?", "count(a) / 2", "not part of the language"),
        ("count", "{a}?", "-" * 290 + "1", "expression language"),
        ("count", "{a}?", "count(a) * 99999999999999999999", "at most 1,000,000"),
        ("count", "{label}?", "count(a)", "Its slots are"),
        ("count", "{a.upper}?", "count(a)", "Its slots are"),
        ("count", "{a?", "count(a)", "stray brace"),
        ("count", "{a} and {b}?", "count(a)", "same slots"),
        ("count", "{a}?", "a", "no answer"),
        ("count", "{a}?", "share(a)", "Move it under calculation"),
        ("existence", "{a}?", "count(a)", "Move it under count or calculation"),
        ("comparison", "{a} {b}?", "share(a, b) > 50", "Guard it"),
        ("calculation", "{a} {b}?", "share(a, b) if count(b) > 0 else 0", "share of all entries"),
        ("calculation", "{a}?", "percent(count(a), count(a) + 1)", "share of all entries"),
        ("count", "{a} {b}?", "count(a) // count(b)", "Guard it"),
        ("count", "{a} {b}?", "count(a) - count(b)", "Bound it"),
        ("calculation", "{a}?", "share(a) * 2", "range 0 to 100"),
        ("count", "Most?", "max(count(order) for order in labels)", "one small letter"),
        ("count", "Targets?", "sum(count(y) > 0 for y in targets)", "for: targeted"),
        ("count", " ", "size", "Write the question"),
    ],
)
def test_a_mistake_names_the_file_the_template_and_the_remedy(tmp_path, section, ask, gold, remedy):
    named = rf"mine\.yaml, line \d: {section}/mine.*{remedy}"
    with pytest.raises(sentiforge.DataError, match=named):
        build(tmp_path, one(section, ask, gold), questions=10)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "Put named templates under"),
        ("counts:\n  mine: x\n", "'counts' was unexpected.*Put named templates under"),
        ("count:\n  mine:\n    ask: How many?\n", "count/mine: 'gold' is a required"),
        (one("count", "N?", "size") + "    for: all\n", "count/mine/for.*Write one_label"),
        (one("count", "N?", "size") + one("calculation", "N?", "size"), "mine: comes twice"),
    ],
)
def test_a_file_of_the_wrong_shape_is_explained(tmp_path, content, message):
    with pytest.raises(sentiforge.DataError, match=rf"mine\.yaml.*{message}"):
        build(tmp_path, content)
