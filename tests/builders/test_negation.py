import re
from collections import Counter
from itertools import pairwise

import pytest

import sentiforge
from sentiforge.builders.negation.sentences import Template
from sentiforge.builders.negation.vocabulary import Word


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return sentiforge.build("negation", tmp_path_factory.mktemp("out"))


def share(flags):
    flags = list(flags)
    return sum(flags) / len(flags)


def test_coverage(release):
    assert 9_000 < len({item["text"] for item in release.items}) == len(release.items) < 11_000
    core = release.select({"subset": ["core"]})
    templates = {item["template_id"]: item["phenomenon"] for item in core}
    assert len(templates) >= 150
    assert min(Counter(templates.values()).values()) >= 6
    assert max(Counter(item["phenomenon"] for item in core).values()) <= 0.15 * len(core)
    assert len({item["domain"] for item in core}) >= 6
    cues = "not n't n’t cannot no never nobody nothing none hardly rarely few un- im- dis- -less"
    assert {item["cue"] for item in core} >= {*cues.split(), "neither", "without"}
    assert all(("NEG" in x["pattern"]) == (x["subset"] != "control") for x in release.items)


@pytest.mark.parametrize("options", [{}, {"seed": 1, "per_template": 10}])
def test_no_shortcut_wins(tmp_path, options):
    built = sentiforge.build("negation", tmp_path, **options)
    answers = {item["id"]: item["answer"] for item in built.items}
    core = built.select({"subset": ["core"]})
    positive = share(item["answer"] == "positive" for item in core)
    keeping = [item for item in core if item["answer"] == answers[item["control_id"]]]
    kept = len(keeping) / len(core)
    assert 0.45 <= positive <= 0.55
    assert 0.40 <= kept <= 0.60
    assert len({item["phenomenon"] for item in keeping}) >= 8
    expected = [positive, 1 - positive, kept, 1 - kept, 1 - positive]
    *simple, by_clause = built.manifest["shortcuts"].values()
    assert by_clause >= 0.69
    assert simple == pytest.approx(expected, abs=1e-4)
    assert f"| {kept:.3f} |" in (built.path / "README.md").read_text(encoding="utf-8")


def test_order_and_ids_say_nothing(release):
    core = release.select({"subset": ["core"]})
    assert 0.47 < share(a["answer"] == b["answer"] for a, b in pairwise(core)) < 0.53
    assert all(re.fullmatch(r"negation-\d{6}-[0-9a-f]{8}", item["id"]) for item in release.items)


def test_a_control_has_the_same_noun_and_sentiment_word(release):
    items = {item["id"]: item for item in release.items}
    frame = set("the this that is i me has have many about real than rest".split())  # noqa: SIM905
    for item in release.select({"subset": ["core"]}):
        control = items[item["control_id"]]
        for word in set(re.findall(r"\w+", control["text"].lower())) - frame:
            stem = re.sub("(ies|es|s|y|e)$", "", word)
            stem = {"good": "good|better", "bad": "bad|worse"}.get(word, stem)
            assert re.search(stem, item["text"].lower()), (item["text"], control["text"])


def test_litotes_accept_neutral_and_positive(release):
    golds = {(x["answer"], *x["accepted"]) for x in release.select({"subset": ["litotes"]})}
    assert golds == {("neutral", "neutral", "positive")}


def test_articles_and_agreement(release):
    for item in release.items:
        assert not re.search(r"\ba (?!use)[aeiou]|\ba hon|\ban (use|[^aeiouh])|[{}/]", item["text"])
        assert not re.match(r"(This|That) \w+ (are|were)|(These|Those) \w+s (is|was)", item["text"])


@pytest.mark.parametrize(
    ("text", "sentence", "pattern", "cue"),
    [
        ("{the} {noun} is not {good}.", "This agency is not honest.", "DT NN VB NEG JJ", "not"),
        (
            "{the} {noun.s} aren’t {good}.",
            "These agencies aren’t honest.",
            "DT NN VB NEG JJ",
            "n’t",
        ),
        ("what a dis{good} {noun}.", "What a dishonest agency.", "WP DT NEG JJ NN", "dis-"),
        (
            "I cannot find a {good} one.",
            "I cannot find an honest one.",
            "PRP MD NEG VB DT JJ DT",
            "cannot",
        ),
    ],
)
def test_worked_templates(text, sentence, pattern, cue):
    template = Template("t", "core", "p", "negative", text)
    words = {"the": Word("this"), "noun": Word("agency"), "good": Word("honest")}
    assert (template.fill(words), template.pattern, template.cue) == (sentence, pattern, cue)


def test_a_bare_demo_builds_all_three(cli, tmp_path):
    result = cli("build", "--demo", "--sizes", "10", "--per-template", "2", cwd=tmp_path)
    built = sorted(path.name for path in (tmp_path / "artifacts").iterdir())
    assert built == ["aggregation", "negation", "sentieval"]
    assert "document, sentence, aspect, uabsa, aste, asqp" in result.stderr
    assert "belongs to aggregation" in cli("build", "negation", "--sizes", "10", code=2).stderr
