from collections import Counter

import pytest

import sentiforge


def build_with(tmp_path, text, **options):
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
    options = {"demo": True, "datasets": ["demo_sentence", "demo_asqp"], **options}
    return sentiforge.build("sentieval", tmp_path, templates=tmp_path / "mine.yaml", **options)


def test_a_users_instructions_replace_and_add(tmp_path):
    text = "sentence:\n  terse: Mood {{x}}? {labels}\n  my_style: no\n"
    built = build_with(tmp_path, text)
    contexts = {item["instruction_id"]: item["context"] for item in built.items}
    assert len(contexts) == 9 + 8
    assert contexts["sentence-terse"].startswith('Mood {x}? "negative", "neutral" or "positive"\n')
    assert contexts["sentence-my_style"].startswith("no\n")
    assert "conventions" in contexts["sentence-my_style"]
    assert built.manifest["options"]["templates"] == "mine.yaml"
    assert built.manifest["templates"]["content"]["sentence"]["my_style"] == "no"
    card = (built.path / "README.md").read_text(encoding="utf-8")
    assert "| sentence | 9 | 2 |\n| asqp | 8 | 0 |" in card
    assert "eight" not in card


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
