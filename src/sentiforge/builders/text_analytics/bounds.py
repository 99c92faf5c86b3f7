"""Computes an expression on a sample where some entries' labels are not known for sure.

Every value is a pair, the least and the most that it could be. Bounds may be wider than need be,
never narrower, so a pair of equal values is the answer whatever the missing labels are.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from sentiforge.builders.aggregation.expressions import (
    Cell,
    Kind,
    Node,
    Slots,
    Tally,
    UndefinedError,
)

Bounds = tuple[Any, Any]


class PartialTally:
    """`known` entries, then `doubtful` ones, each with the labels that it might have."""

    def __init__(
        self,
        known: Sequence[Cell],
        doubtful: Sequence[tuple[str | None, Collection[str]]],
        labels: Sequence[str],
    ) -> None:
        self.sure = Tally(Counter(known), labels)
        self.labels = labels
        self.by_target = dict(self.sure.by_target)
        self.maybe = dict.fromkeys(labels, 0)
        for place, (target, possible) in enumerate(doubtful, len(known)):
            for label in possible:
                self.maybe[label] |= 1 << place
            if target is not None:
                self.by_target[target] = self.by_target.get(target, 0) | 1 << place
        self.entries = (1 << len(known) + len(doubtful)) - 1


def bounds(node: Node, tally: PartialTally, slots: Slots) -> Bounds:
    """Raises `UndefinedError` if the value might be undefined."""
    op, args = node.op, node.args
    if op in ("slot", "variable", "literal"):
        value = node.value if op == "literal" else slots[str(node.value)]
        return value, value
    if op.endswith(" over"):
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


def _entries(op: str, values: list[Bounds], tally: PartialTally) -> Bounds:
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


def _loop(node: Node, tally: PartialTally, slots: Slots) -> Bounds:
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
    combine = {"any over": any, "all over": all, "max over": max, "min over": min}[node.op]
    fewest, most = _fold(combine, sure), _fold(combine, sure + maybe)
    return min(fewest[0], most[0]), max(fewest[1], most[1])
