"""Every template's wording, gold and SQL against the worked rows in question_templates.txt."""

from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import pytest

from sentiforge.builders.aggregation.expressions import Tally
from sentiforge.builders.aggregation.questions import Question, all_templates
from sentiforge.core.sql import SampleDatabase, format_answer

LABELS = ("x", "y", "w")
NAMED_SLOTS = {"a": "x", "b": "y", "c": "w", "t": "T", "u": "U", "z": "Z"}
TEMPLATES = {template.name: template for template in all_templates()}

# One word an entry: its target in upper case, then its labels; "-" has neither.
SAMPLES = {
    # Single-label.
    "A": "x x x x x y y y w w",
    "B": "x x x x y y y y w w",
    "C": "x x x x x x x x x x",
    "D": "y y y y y y y y y w",
    "E": "w w w w w w w w w w",
    "F": "x x x x x x y y y w",
    "G": "x y w",
    # Multi-label.
    "M": "x x xy xy xyw xw y yw w -",
    "N": "y y y y w w w w yw yw",
    "O": "xy xy xy xy xy xy xy xy xyw y",
    "P": "x x x x xy xy xw xw - -",
    # Targeted.
    "H": "Ux Ux Ux Uy Uy Uy Vw Vw Vw Vw",
    "I": "Tx Tx Tx Tx Tx Tx Uy Uy Uy Uw",
    "J": "Ty Ty Ty Ty Ty Uy Uy Uw Uw Uw",
    "K": "Tx Ty Ty",
    "L": "Tx Tx Tx Ty Ux Ux Zx Zy Zy Zw",
    "R": "Tx Tx Ty Tw Ux Uy Uy Uy Vx Vx",
    "S": "Tx Tx Ty Ty Ux Ux Uy Uy Vx Vw",
}


def entries_of(sample):
    return [
        {
            "target": word[0] if word[0].isupper() else None,
            "labels": [letter for letter in word if letter in LABELS],
        }
        for word in SAMPLES[sample].split()
    ]


def read_rows():
    table = Path(__file__).with_name("question_templates.txt").read_text(encoding="utf-8")
    for line in table.splitlines()[1:]:
        head, answers, wording = line.split(" | ")
        name, *numbers = head.split()
        slots = {slot: int(value) for slot, value in (pair.split("=") for pair in numbers)}
        yield name, slots, dict(pair.split("=") for pair in answers.split()), wording


ROWS = list(read_rows())


@pytest.mark.parametrize(("name", "numbers", "answers", "wording"), ROWS, ids=[r[0] for r in ROWS])
def test_wording_gold_and_sql_match_the_worked_row(name, numbers, answers, wording):
    template = TEMPLATES[name]
    slots = NAMED_SLOTS | numbers
    question = Question(template, {slot: slots[slot] for slot in template.slots})
    assert question.text == wording

    gold, queried = {}, {}
    for sample in answers:
        entries = entries_of(sample)
        cells = Counter((entry["target"], tuple(entry["labels"])) for entry in entries)
        gold[sample] = format_answer(question.gold(Tally(cells, LABELS)), template.answer_type)
        with closing(SampleDatabase(entries)) as database:
            queried[sample] = database.answer(question.sql(LABELS), template.answer_type)
    assert gold == answers
    assert queried == answers


def test_every_template_is_worked_to_two_different_answers():
    seen = defaultdict(set)
    for name, _, answers, _ in ROWS:
        seen[name].update(answers.values())
    assert {name for name, answers in seen.items() if len(answers) > 1} == set(TEMPLATES)
