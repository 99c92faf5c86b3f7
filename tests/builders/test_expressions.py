from collections import Counter
from contextlib import closing
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiforge.builders.aggregation.expressions import ExpressionError, Kind, Tally, parse
from sentiforge.builders.aggregation.questions import all_templates, draw_questions, make_template
from sentiforge.core.seeding import Draws
from sentiforge.core.sql import QueryError, SampleDatabase, format_answer
from sentiforge.corpora.corpus import LabelSchema

LABELS = ("it's", "{x}", 'a"); DROP TABLE labels; --', "NULL")
TARGETS = ("o'clock", "東京", "t")


@pytest.mark.parametrize("family", ["single_label", "multi_label", "targeted"])
@given(data=st.data(), seed=st.integers(0, 999))
def test_sql_and_exact_gold_agree_and_stay_in_range(family, data, seed):
    targets = TARGETS if family == "targeted" else ()
    schema = LabelSchema(family, LABELS, "", targets=targets, absent_targets=("gone",))
    fewest, most = (0, 4) if family == "multi_label" else (1, 1)
    labels = st.lists(st.sampled_from(LABELS), min_size=fewest, max_size=most, unique=True)
    cell = st.tuples(st.sampled_from(targets or [None]), labels.map(tuple))
    cells = data.draw(st.lists(cell, min_size=1, max_size=24))
    tally = Tally(Counter(cells), LABELS)
    with closing(SampleDatabase([{"target": t, "labels": x} for t, x in cells])) as database:
        for template in all_templates():
            for question in draw_questions(template, schema, [len(cells)], 1, Draws(seed)):
                kind, gold = template.answer_type, question.gold(tally)
                assert database.answer(question.sql(LABELS), kind) == format_answer(gold, kind)
                assert 0 <= gold <= {"yes_no": 1, "number": len(cells), "percentage": 100}[kind]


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


def test_wording_and_gold_must_share_their_slots():
    with pytest.raises(ExpressionError, match="slots"):
        make_template("drift", "count", {"ask": "How many are {a}?", "gold": "count(b)"})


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
