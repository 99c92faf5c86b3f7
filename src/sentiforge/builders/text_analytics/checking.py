"""Checks a released gold cell against our readings of its question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from sentiforge.builders.aggregation.expressions import (
    Kind,
    Node,
    Slots,
    UndefinedError,
    parse,
    to_sql,
)
from sentiforge.builders.text_analytics.bounds import PartialTally, bounds
from sentiforge.builders.text_analytics.published import PublishedQuestion
from sentiforge.core.errors import DataError
from sentiforge.core.seeding import digest
from sentiforge.core.sql import format_answer
from sentiforge.corpora.corpus import LabelSchema
from sentiforge.templates import load_yaml


class Finding(NamedTuple):
    """`detail` is `confirmed`, `corrected`, or why the cell stays unchecked."""

    status: str
    detail: str
    answer: str
    sql: str | None = None


@dataclass(frozen=True)
class Readings:
    expressions: Sequence[Node]
    sql: Sequence[str]
    names: Slots


def reading_key(question: PublishedQuestion) -> str:
    return f"{question.row}-{digest(question.dataset, question.text)[:8]}"


def readings_of(question: PublishedQuestion, schema: LabelSchema) -> Readings:
    texts = load_yaml("text-analytics/readings.yaml").get(reading_key(question))
    if texts is None:
        raise DataError(
            f"row {question.row} of questions.csv is not the question that we have a reading of",
            remedy="Use the file at its pinned commit",
        )
    kinds = dict.fromkeys(schema.labels, Kind.LABEL)
    kinds |= dict.fromkeys((*schema.targets, *schema.absent_targets), Kind.TARGET)
    names = {re.sub(r"[\W_]+", "_", name): name for name in kinds}
    expressions = [parse(text, {key: kinds[name] for key, name in names.items()}) for text in texts]
    return Readings(expressions, [to_sql(x, names, schema.labels) for x in expressions], names)


def released_value(cell: str) -> Fraction:
    words = {"yes": 1, "yss": 1, "no": 0}
    return Fraction(words.get(cell, cell.removesuffix("%")))


def check_cell(cell: str, answer_type: str, readings: Readings, tally: PartialTally) -> Finding:
    """Confirmed if it fits any reading; corrected only if every reading gives one other value."""
    released = released_value(cell)
    shown_places = len(cell.removesuffix("%").partition(".")[2])
    slack = Fraction(1, 2 * 10**shown_places) if answer_type == "percentage" else 0
    highest = 100 if answer_type == "percentage" else tally.entries.bit_count()
    values: list[Fraction | None] = []
    open_to_doubt = False
    for expression, sql in zip(readings.expressions, readings.sql, strict=True):
        try:
            low, high = bounds(expression, tally, readings.names)
        except UndefinedError:
            values.append(None)
            open_to_doubt |= tally.entries != tally.sure.entries
            continue
        if low == high and abs(low - released) <= slack and 0 <= low <= highest:
            return Finding("confirmed", "confirmed", format_answer(low, answer_type), sql)
        values.append(low)
        open_to_doubt |= low != high
    if open_to_doubt:
        detail = "labels_missing"
    elif None in values:
        detail = "undefined"
    elif len(set(values)) > 1 or not 0 <= (right := values[0] or 0) <= highest:
        detail = "fits_no_reading"
    else:
        return Finding("corrected", "corrected", format_answer(right, answer_type), readings.sql[0])
    return Finding("unchecked", detail, format_answer(released, answer_type))
