"""An expression's exact gold, SQL, simulation and bounds agree with each other and its wording."""

import random
import re
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentiforge.builders.aggregation.estimates import Simulation
from sentiforge.builders.aggregation.expressions import (
    ExpressionError,
    Kind,
    SampleLabels,
    UndefinedError,
    parse,
)
from sentiforge.builders.aggregation.questions import (
    Question,
    draw_questions,
    make_template,
    shipped_templates,
)
from sentiforge.builders.text_analytics.checking import PartialLabels, bounds
from sentiforge.core.seeding import Draws
from sentiforge.core.sql import QueryError, SampleDatabase, format_answer
from sentiforge.corpora.corpus import LabelSchema

LABELS = ("it's", "{x}", 'a"); DROP TABLE labels; --', "NULL")
TARGETS = ("o'clock", "東京", "t")
FAMILIES = ["single_label", "multi_label", "targeted"]
# What users' templates can say and ours do not, each with its answer on WORKED_SAMPLE.
WORKED = {
    "count(a) // 2": "2",
    "(count(b) - count(a)) // 2 + 1": "1",
    "min(count(a), count(b), count(c))": "2",
    "min(count(x) for x in labels)": "2",
    "sum(count(y & a) for y in targets if y != t)": "2",
    "max(count(y) for y in targets)": "4",
    "count(z | t & ~a)": "1",
    "count(entries & with_at_least(2))": "2",
    "k <= count(a) <= m": "yes",
    "(count(a) > 0) != (count(z) > 0)": "yes",
    "not count(b) == 3 or count(z) > 0": "no",
    "all(count(y & a) > 0 for y in targets)": "no",
    "percent(count(c), size)": "25.00",
    "share(a) - share(a & b)": "37.50",
}
WORKED_SAMPLE = ["Tx", "Txy", "Ty", "Ux", "Uxw", "Uw", "U", "Vy"]
WORKED_SLOTS = {"a": "x", "b": "y", "c": "w", "t": "T", "z": "Z", "k": 2, "m": 4}


def template_of(gold):
    ask = "".join(f"{{{slot}}}" for slot in re.findall(r"\b[abctzkm]\b", gold))
    return make_template(gold, "calculation", {"ask": ask, "gold": gold, "for": "targeted"})


TEMPLATES = [*shipped_templates(), *map(template_of, WORKED)]


@pytest.mark.parametrize(("gold", "answer"), WORKED.items())
def test_gold_and_sql_give_the_worked_answer(gold, answer):
    question = Question(template := template_of(gold), WORKED_SLOTS)
    cells = [(word[0], tuple(word[1:])) for word in WORKED_SAMPLE]
    exact = question.gold(SampleLabels(Counter(cells), "xyw"))
    assert format_answer(exact, template.answer_type) == answer
    with closing(SampleDatabase([{"target": t, "labels": x} for t, x in cells])) as database:
        assert database.answer(question.sql("xyw"), template.answer_type) == answer


@pytest.mark.parametrize("family", FAMILIES)
@given(data=st.data(), seed=st.integers(0, 999))
def test_sql_and_exact_gold_agree_and_stay_in_range(family, data, seed):
    targets = TARGETS if family == "targeted" else ()
    schema = LabelSchema(family, LABELS, "", targets=targets, absent_targets=("gone",))
    fewest, most = (0, 4) if family == "multi_label" else (1, 1)
    labels = st.lists(st.sampled_from(LABELS), min_size=fewest, max_size=most, unique=True)
    cell = st.tuples(st.sampled_from(targets or [None]), labels.map(tuple))
    cells = data.draw(st.lists(cell, min_size=1, max_size=24))
    tally = SampleLabels(Counter(cells), LABELS)
    with closing(SampleDatabase([{"target": t, "labels": x} for t, x in cells])) as database:
        for template in TEMPLATES:
            for question in draw_questions(template, schema, [len(cells)], 1, Draws(seed)):
                kind, gold = template.answer_type, question.gold(tally)
                assert database.answer(question.sql(LABELS), kind) == format_answer(gold, kind)
                most = {"yes_no": 1, "number": len(cells), "percentage": 100}[kind]
                assert template.name in WORKED or 0 <= gold <= most


@pytest.mark.parametrize(
    ("value", "text"),
    [(Fraction(97, 8), "12.13"), (Fraction(200, 3), "66.67"), (Fraction(201, 200), "1.01")],
)
def test_percentages_round_half_up(value, text):
    assert format_answer(value, "percentage") == text
    sql = f"SELECT 1.0 * {value.numerator} / {value.denominator}"
    assert SampleDatabase([]).answer(sql, "percentage") == text


@pytest.mark.parametrize(
    "text",
    ["count(a) > share(a)", "a + 1", "count(3)", "not a", "open(a)", "a.b", "count(a", "q > 1"],
)
def test_ill_typed_expressions_are_refused(text):
    with pytest.raises(ExpressionError):
        parse(text, {"a": Kind.LABEL})


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("DELETE FROM labels", "read-only"),
        ("ATTACH ':memory:' AS other", "read-only"),
        ("SELECT 1; SELECT 2", "read-only"),
        ("SELECT length(randomblob(1e9))", "read-only"),
        (
            "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 1 FROM r) SELECT 1 FROM r",
            "read-only",
        ),
        ("SELECT COUNT(*) FROM " + ", ".join(f"entries e{n}" for n in range(12)), "steps"),
        ("SELECT entry FROM entries", "one row"),
        ("SELECT 1.5", "not a number"),
        ("SELECT 'ten'", "not a number"),
    ],
)
def test_a_strangers_sql_is_fenced_in(sql, message):
    database = SampleDatabase([{"target": None, "labels": ["a"]}] * 10)
    with pytest.raises(QueryError, match=message):
        database.answer(sql, "number")
    assert database.answer("SELECT COUNT(*) FROM labels", "number") == "10"


PLAIN_LABELS, PLAIN_TARGETS = ("x", "y", "w", "v"), ("T", "U", "V")
# A model wrote these queries from each template's wording alone, without its gold.
LINES = Path(__file__).with_name("question_queries.tsv").read_text("utf-8").splitlines()[1:]
BLIND = {name: rest for name, *rest in (line.split("\t") for line in LINES)}


def small_sample(family, rng):
    """Few entries and few labels, so that ties, empty sets and exact thresholds are common."""
    labels = rng.sample(PLAIN_LABELS, rng.randint(1, 4))
    targets = rng.sample(PLAIN_TARGETS, rng.randint(1, 3)) if family == "targeted" else [None]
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
    db.executemany("INSERT INTO label_set VALUES (?)", zip(PLAIN_LABELS))
    for entry, (target, labels) in enumerate(sample):
        db.execute("INSERT INTO entries VALUES (?, ?)", (entry, target))
        db.executemany("INSERT INTO labels VALUES (?, ?)", [(entry, x) for x in labels])
    return db


def test_every_template_was_read_blind_in_its_present_wording():
    read = {name: wording for name, (_, wording, _) in BLIND.items()}
    assert read == {template.name: template.wording for template in shipped_templates()}


@pytest.mark.parametrize("family", FAMILIES)
def test_gold_agrees_with_the_blind_queries(family):
    rng, seen = random.Random(0), {}
    for _ in range(300):
        sample = small_sample(family, rng)
        tally = SampleLabels(Counter(sample), PLAIN_LABELS)
        slots = dict(zip("abc", rng.sample(PLAIN_LABELS, 3), strict=True))
        slots |= zip("tu", rng.sample(PLAIN_TARGETS, 2), strict=True)
        slots |= zip("pq", sorted(rng.sample([10, 20, 25, 40, 50, 75], 2)), strict=True)
        slots |= {"g": rng.choice([10, 20, 25, 50])} | {x: rng.randint(2, 3) for x in "rjn"}
        with closing(database_of(sample)) as db:
            for template in shipped_templates():
                if family in template.families:
                    gold = Question(template, slots).gold(tally)
                    (queried,) = db.execute(BLIND[template.name][2], slots).fetchone()
                    assert queried == pytest.approx(float(gold)), (template.name, slots, sample)
                    seen.setdefault(template.name, set()).add(gold)
    assert all(len(answers) > 1 for answers in seen.values())


@pytest.mark.parametrize("family", FAMILIES)
def test_a_simulation_agrees_with_exact_gold(family):
    rng = random.Random(1)
    samples = [Counter(small_sample(family, rng)) for _ in range(60)]
    cells = sorted(set().union(*samples))
    simulation = Simulation(
        cells, [[[sample[cell] for cell in cells] for sample in samples]], PLAIN_LABELS
    )
    schema = LabelSchema(family, PLAIN_LABELS, "", targets=PLAIN_TARGETS, absent_targets=("Z",))
    for template in TEMPLATES:
        for question in draw_questions(template, schema, [20], 3, Draws(0, template.name)):
            exact = [float(question.gold(SampleLabels(sample, PLAIN_LABELS))) for sample in samples]
            (estimates,) = simulation.answers(template.expression, question.slots).astype(float)
            assert estimates.tolist() == pytest.approx(exact), question.text


@settings(max_examples=25)
@given(st.sampled_from(["targeted", "multi_label"]), st.data(), st.integers(0, 99))
def test_bounds_hold_whatever_the_missing_labels_are(family, data, seed):
    schema = LabelSchema(family, ("a", "b", "c"), "", targets=("t", "u"), absent_targets=("z",))
    label_sets = [("a",), ("b",), ("c",)] + [(), ("a", "b", "c")] * (family == "multi_label")
    cell = st.tuples(st.sampled_from("tu"), st.sampled_from(label_sets))
    known = data.draw(st.lists(cell, min_size=1, max_size=8))
    doubtful = data.draw(st.lists(st.sampled_from("tu"), max_size=2))
    partial = PartialLabels(known, [(target, "abc") for target in doubtful], "abc")
    worlds = [
        SampleLabels(Counter([*known, *zip(doubtful, labels, strict=True)]), "abc")
        for labels in product(label_sets, repeat=len(doubtful))
    ]
    for template in TEMPLATES:
        for question in draw_questions(template, schema, [10], 1, Draws(seed)):
            with suppress(*[UndefinedError] * bool(doubtful)):
                low, high = bounds(template.expression, partial, question.slots)
                assert all(low <= question.gold(world) <= high for world in worlds)
                assert doubtful or low == high
