"""Checks a released gold cell against our readings of its question.

Some entries' labels are not known for sure, so every value is a pair: the least and the most that
it could be. Bounds may be wider than need be, never narrower, so a pair of equal values is the
answer whatever the missing labels are.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

from sentiforge.builders.aggregation.expressions import (
    FOLDS,
    Kind,
    Node,
    SampleLabels,
    Slots,
    Stratum,
    UndefinedError,
    parse,
    to_sql,
)
from sentiforge.builders.text_analytics.published import PublishedQuestion
from sentiforge.core.errors import DataError
from sentiforge.core.seeding import digest
from sentiforge.core.sql import format_answer
from sentiforge.corpora.corpus import LabelSchema
from sentiforge.templates import load_yaml

Bounds = tuple[Any, Any]


class PartialLabels:
    """`known` entries, then `doubtful` ones, each with the labels that it might have."""

    def __init__(
        self,
        known: Sequence[Stratum],
        doubtful: Sequence[tuple[str | None, Collection[str]]],
        labels: Sequence[str],
    ) -> None:
        self.sure = SampleLabels(Counter(known), labels)
        self.labels = labels
        self.by_target = dict(self.sure.by_target)
        self.maybe = dict.fromkeys(labels, 0)
        for place, (target, possible) in enumerate(doubtful, len(known)):
            for label in possible:
                self.maybe[label] |= 1 << place
            if target is not None:
                self.by_target[target] = self.by_target.get(target, 0) | 1 << place
        self.entries = (1 << len(known) + len(doubtful)) - 1


def bounds(node: Node, tally: PartialLabels, slots: Slots) -> Bounds:
    """Raises `UndefinedError` if the value might be undefined."""
    op, args = node.op, node.args
    if op in ("slot", "variable", "literal"):
        value = node.value if op == "literal" else slots[str(node.value)]
        return value, value
    if node.is_loop:
        return _loop(node, tally, slots)
    if op == "if":
        low, high = bounds(args[0], tally, slots)
        branches = [bounds(args[1 if truth else 2], tally, slots) for truth in {low, high}]
        return min(low for low, _ in branches), max(high for _, high in branches)
    if op in ("and", "or"):
        found = []
        for arg in args:
            found.append(bounds(arg, tally, slots))
            if found[-1] == (op == "or",) * 2:
                break  # what follows may be undefined
        return _fold(all if op == "and" else any, found)
    values = [bounds(arg, tally, slots) for arg in args]
    if node.kind is Kind.ENTRIES:
        return _entries(op, values, tally)
    return _comparison(op, *values) if node.kind is Kind.TRUTH else _number(op, values)


def _fold(combine: Any, values: Sequence[Bounds]) -> Bounds:
    return combine([low for low, _ in values]), combine([high for _, high in values])


def _entries(op: str, values: list[Bounds], tally: PartialLabels) -> Bounds:
    """The entries that are surely in the set, and those that may be."""
    match op, values:
        case "has label", [(label, _)]:
            sure = tally.sure.by_label.get(label, 0)
            return sure, sure | tally.maybe[label]
        case "has target", [(target, _)]:
            return (tally.by_target.get(target, 0),) * 2
        case "~", [(low, high)]:
            return tally.entries & ~high, tally.entries & ~low
        case "&", [left, right]:
            return left[0] & right[0], left[1] & right[1]
        case "|", [left, right]:
            return left[0] | right[0], left[1] | right[1]
        case (("with_exactly" | "with_at_least"), [(number, _)]):
            sure = sum(
                mask
                for count, mask in tally.sure.by_label_count.items()
                if count == number or (op == "with_at_least" and count > number)
            )
            return sure, sure | (tally.entries & ~tally.sure.entries)
    return tally.entries, tally.entries


def _number(op: str, values: list[Bounds]) -> Bounds:
    match op, values:
        case "count", [(low, high)]:
            return low.bit_count(), high.bit_count()
        case "abs", [(low, high)]:
            return max(low, -high, 0), max(-low, high)
        case "-", [left, right]:
            return left[0] - right[1], left[1] - right[0]
        case "*", [left, right]:
            corners = [a * b for a, b in product(left, right)]
        case (("percent" | "//"), [left, right]):
            if right[0] <= 0 <= right[1]:
                raise UndefinedError("a share of what may be no entries")
            quotients = [Fraction(a, b) for a, b in product(left, right)]
            corners = [100 * x if op == "percent" else int(x) for x in quotients]
        case _:
            return _fold({"+": sum, "max": max, "min": min}[op], values)
    return min(corners), max(corners)


def _comparison(op: str, left: Bounds, right: Bounds = (None, None)) -> Bounds:
    if op == "not":
        return not left[1], not left[0]
    if op == "!=":
        return _comparison("not", _comparison("==", left, right))
    if op == "==":
        return len({*left, *right}) == 1, left[0] <= right[1] and right[0] <= left[1]
    if op in ("<", "<="):
        left, right = right, left
    if op in ("<", ">"):
        return left[0] > right[1], left[1] > right[0]
    return left[0] >= right[1], left[1] >= right[0]


def _loop(node: Node, tally: PartialLabels, slots: Slots) -> Bounds:
    variable, body, condition = node.args
    sure: list[Bounds] = []
    maybe: list[Bounds] = []
    for name in tally.labels if variable.kind is Kind.LABEL else tally.by_target:
        scope = {**slots, str(variable.value): name}
        surely, possibly = bounds(condition, tally, scope)
        if possibly:
            (sure if surely else maybe).append(bounds(body, tally, scope))
    if node.op == "sum over":
        return _fold(sum, sure + [(min(low, 0), max(high, 0)) for low, high in maybe])
    if not sure and node.op in ("max over", "min over"):
        raise UndefinedError("the largest or smallest of what may be nothing")
    combine = FOLDS[node.op]
    fewest, most = _fold(combine, sure), _fold(combine, sure + maybe)
    return min(fewest[0], most[0]), max(fewest[1], most[1])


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


def check_cell(cell: str, answer_type: str, readings: Readings, tally: PartialLabels) -> Finding:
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
