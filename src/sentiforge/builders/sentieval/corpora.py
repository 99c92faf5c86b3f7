"""Reads the data sets of LLM-Sentiment, and derives the demo's from the synthetic reviews."""

import ast
from collections.abc import Iterator
from functools import cache
from typing import Any

from sentiforge.builders.demo import CATEGORIES, Review, generate_reviews
from sentiforge.builders.sentieval.tasks import (
    TUPLE_LENGTHS,
    Case,
    Dataset,
    Tuples,
    draw_example_sets,
)
from sentiforge.builders.sources import Sources
from sentiforge.core.seeding import Draws
from sentiforge.records import Row
from sentiforge.tables import Table, read_table
from sentiforge.templates import load_yaml

REPOSITORY = "DAMO-NLP-SG/LLM-Sentiment"
DEMO_ROWS = 200
_DEMO_REVIEWS = 2_000
_TRAIN_SEEDS = (0, 1, 42)
_MAX_LITERAL_CHARACTERS = 10_000
_REMEDY = f"Use the file as {REPOSITORY} publishes it"


def _settings() -> Any:
    return load_yaml("sentieval/datasets.yaml")


def catalogue(demo: bool) -> dict[str, Row]:
    return dict(_settings()["demo" if demo else "datasets"])


def load_real(name: str, about: Row, shots: int, sources: Sources) -> Dataset:
    def read(file: str) -> list[Case]:
        path = sources.fetch(REPOSITORY, f"data/{about['family']}/{name}/{file}")
        return list(_cases(read_table(path, expect=("text", "label_text")), about))

    files = [f"shot_{shots}/seed_{seed}/train.csv" for seed in _TRAIN_SEEDS] if shots else []
    return Dataset(
        name,
        **about,
        categories=_settings()["categories"],
        tests=read("test.csv"),
        example_sets=[read(file) for file in files],
    )


def _cases(table: Table, about: Row) -> Iterator[Case]:
    task = about["task"]
    for row, (text, gold) in enumerate(
        zip(table.text("text"), table.text("label_text"), strict=True)
    ):
        if task in TUPLE_LENGTHS:
            answer: str | Tuples = _gold_tuples(table, row, about)
        elif gold in about["labels"]:
            answer = gold
        else:
            raise table.error(row, f"{gold!r:.40} is not a label of this data set", _REMEDY)
        yield Case(row, text, _targets(table, row, task), answer)


def _targets(table: Table, row: int, task: str) -> tuple[str, ...]:
    if task in ("aspect", "implicit"):
        return (table.column("aspect")[row],)
    if task == "stance":
        if (key := table.column("domain")[row]) not in _settings()["stance_targets"]:
            raise table.error(row, f"{key!r:.40} is not a known stance target", _REMEDY)
        return (_settings()["stance_targets"][key],)
    if task == "comparative":
        match _literal_list(table, row, "tuple"):
            case [str(first), str(second), _]:  # the third part is the answer
                return first, second
        raise table.error(row, "tuple does not hold two objects and a label", _REMEDY)
    return ()


def _gold_tuples(table: Table, row: int, about: Row) -> Tuples:
    length = TUPLE_LENGTHS[about["task"]]
    golds = _literal_list(table, row, "label_text")
    for gold in golds:
        if not (
            isinstance(gold, tuple | list)
            and [type(part) for part in gold] == [str] * length
            and gold[-1] in about["labels"]
        ):
            problem = f"{gold!r:.80} is not {length} strings that end in a polarity"
            raise table.error(row, problem, _REMEDY)
    return tuple(dict.fromkeys(map(tuple, golds)))


def _literal_list(table: Table, row: int, column: str) -> list[Any]:
    text = table.column(column)[row]
    try:
        value = ast.literal_eval(text) if len(text) <= _MAX_LITERAL_CHARACTERS else None
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        value = None
    if not isinstance(value, list):
        raise table.error(row, f"{column} is not a list in Python's notation", _REMEDY)
    return value


@cache
def _demo_reviews() -> list[Review]:
    return generate_reviews(0, _DEMO_REVIEWS)


def load_demo(name: str, about: Row, shots: int, draws: Draws) -> Dataset:
    cases = [
        Case(row, review.text, *found)
        for row, review in enumerate(_demo_reviews())
        if (found := _demo_case(review, about["task"], row))
    ]
    cases = draws.shuffled(cases)
    return Dataset(
        name,
        **about,
        categories=CATEGORIES,
        tests=sorted(cases[:DEMO_ROWS], key=lambda case: case.row),
        example_sets=draw_example_sets(cases[DEMO_ROWS:], shots, draws),
    )


def _demo_case(review: Review, task: str, row: int) -> tuple[tuple[str, ...], str | Tuples] | None:
    """The targets and the answer, if the review suits the task."""
    if task in ("document", "sentence"):
        suits = (review.sentences == 1) == (task == "sentence")
        return ((), review.polarity) if suits and review.polarity else None
    if task == "aspect":
        opinion = review.opinions[row % len(review.opinions)]
        return (opinion.aspect,), opinion.polarity
    quads = [(o.category, o.aspect, o.opinion, o.polarity) for o in review.opinions]
    fields = {"uabsa": (1, 3), "aste": (1, 2, 3), "asqp": (0, 1, 2, 3)}[task]
    return (), tuple(tuple(quad[field] for field in fields) for quad in quads)
