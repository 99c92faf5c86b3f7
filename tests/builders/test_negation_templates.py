import pytest

import sentiforge
from sentiforge import DataError


def block(text, subset="core", phenomenon="mine", answer="negative"):
    return f"{subset}:\n  {phenomenon}:\n    {answer}: |\n      {text}\n"


def build(tmp_path, content, **options):
    path = tmp_path / "mine.yaml"
    path.write_text(content, encoding="utf-8")
    return sentiforge.build("negation", tmp_path, templates=path, per_template=3, **options)


def test_a_new_phenomenon_adds_and_one_of_ours_replaces(tmp_path):
    content = block("Zounds, {the} {noun} is NOT {good}.")
    content += "  analytic:\n    negative: alas, {the} {noun} is not {good}.\n"
    built = build(tmp_path, content)
    added = built.select({"phenomenon": ["mine"]})
    assert [(x["pattern"], x["cue"]) for x in added] == [("X DT NN VB NEG JJ", "not")] * 3
    replaced = built.select({"phenomenon": ["analytic"], "subset": ["core"]})
    assert [item["text"][:5] for item in replaced] == ["Alas,"] * 3
    assert "double" in built.manifest["phenomena"]
    assert built.manifest["options"]["templates"] == "mine.yaml"
    card = (built.path / "README.md").read_text(encoding="utf-8")
    assert "Some of the templates" in card
    assert "model-labelled" not in card


def test_only_leaves_ours_out_and_text_stays_text(tmp_path):
    content = "only: true\n" + block("{{the}} A/B {{{noun}}} is nae/NEG {good}.")
    built = build(tmp_path, content)
    assert built.manifest["templates"] == 1
    assert built.manifest["own_templates"]["only"] is True
    for item in built.select({"subset": ["core"]}):
        assert item["text"].startswith("{the} A/B {")
        assert "} is nae " in item["text"]
        assert item["cue"] == "nae"


def test_a_template_that_the_vocabulary_cannot_fill_is_refused(tmp_path):
    words = tmp_path / "tools.csv"
    words.write_text("noun,positive,negative\nspade,sturdy,rusty\n")
    with pytest.raises(DataError, match=r"mine\.yaml.*suits no noun"):
        build(tmp_path, block("{the} {noun} and {part} aren't {good}."), vocabulary=words)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (block("{the} {noun} is not {god}."), "cannot fill the slot {god}"),
        (block("{noun.__class__} is not {good}."), "cannot fill the slot"),
        (block("{the} {noun is not good."), "stray brace"),
        (block("{the} {noun}s are not {good}."), "joins letters"),
        (block("this is not {good}."), "has no {noun}"),
        (block("{the} {noun} is not nice."), "has no sentiment word"),
        (block("{the} {noun} is not {adj}."), "fixed answer"),
        (block("{the} {noun} is not {good}!!", answer="same"), "has no {adj}"),
        (block("{the} {noun} is not {bad}.", "neutral", answer="neutral"), "has a sentiment word"),
        (block("{the} {noun} is {good}.", answer="positive"), "which control-good gives"),
        (block("{the} {noun} is not {good}.", answer="neutral"), "positive, negative or same"),
        (block("{the} {noun} is not {good}.", phenomenon="litotes"), "not as a subset is named"),
        (block("{the} {noun} is not {good}.", "main"), "Start with a subset"),
        ("core:\n  mine:\n    negative: [one, two]\n", "one template a line"),
        ("only: true\n" + block("no {noun}.", "neutral", answer="neutral"), "no core template"),
        ("", "Start with a subset"),
    ],
)
def test_a_mistake_names_the_file_and_the_remedy(tmp_path, content, problem):
    with pytest.raises(DataError) as caught:
        build(tmp_path, content)
    assert "mine.yaml" in str(caught.value)
    assert problem in str(caught.value)
