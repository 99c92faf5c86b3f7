"""Computes an expression with whole numbers and fractions. A set of entries is a bit mask."""

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from sentiforge.builders.aggregation.expressions.tree import Kind, Node, Slots

Cell = tuple[str | None, tuple[str, ...]]


class UndefinedError(ArithmeticError):
    """A share of nothing, or the largest or smallest of nothing."""


class Tally:
    """All that a question can see of a sample: how many entries have each target and label set."""

    def __init__(self, cells: Mapping[Cell, int], labels: Sequence[str]) -> None:
        self.labels = labels
        self.size = 0
        self.by_label: dict[str, int] = defaultdict(int)
        self.by_target: dict[str, int] = defaultdict(int)
        self.by_label_count: dict[int, int] = defaultdict(int)
        for (target, cell_labels), count in cells.items():
            mask = ((1 << count) - 1) << self.size
            self.size += count
            self.by_label_count[len(cell_labels)] |= mask
            for label in cell_labels:
                self.by_label[label] |= mask
            if target is not None and count:
                self.by_target[target] |= mask
        self.entries = (1 << self.size) - 1


def _percent(part: int, whole: int) -> Fraction:
    if not whole:
        raise UndefinedError("a share of no entries")
    return Fraction(100 * part, whole)


_PURE: dict[str, Callable[..., Any]] = {
    "&": operator.and_,
    "|": operator.or_,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": lambda left, right: int(Fraction(left, right)),  # toward zero, as SQLite divides
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "not": operator.not_,
    "abs": abs,
    "max": max,
    "min": min,
    "count": int.bit_count,
    "percent": _percent,
}
_ON_SAMPLE: dict[str, Callable[..., int]] = {
    "has label": lambda tally, label: tally.by_label.get(label, 0),
    "has target": lambda tally, target: tally.by_target.get(target, 0),
    "entries": lambda tally: tally.entries,
    "~": lambda tally, entries: tally.entries & ~entries,
    "with_exactly": lambda tally, number: tally.by_label_count.get(number, 0),
    "with_at_least": lambda tally, number: sum(
        mask for count, mask in tally.by_label_count.items() if count >= number
    ),
}
_FOLDS: dict[str, Callable[..., Any]] = {
    "any over": any,
    "all over": all,
    "sum over": sum,
    "max over": max,
    "min over": min,
}


def compute(node: Node, tally: Tally, slots: Slots) -> Any:
    """A truth value, whole number or `Fraction`, by the node's kind."""
    op, args = node.op, node.args
    if op in ("slot", "variable"):
        return slots[str(node.value)]
    if op in _PURE:
        return _PURE[op](*[compute(arg, tally, slots) for arg in args])
    if op in _ON_SAMPLE:
        return _ON_SAMPLE[op](tally, *[compute(arg, tally, slots) for arg in args])
    if op == "literal":
        return node.value
    if op in ("and", "or"):
        return (all if op == "and" else any)(compute(arg, tally, slots) for arg in args)
    if op == "if":
        return compute(args[1] if compute(args[0], tally, slots) else args[2], tally, slots)
    variable, body, condition = args
    names = tally.labels if variable.kind is Kind.LABEL else tally.by_target
    scopes = ({**slots, str(variable.value): name} for name in names)
    values = [compute(body, tally, scope) for scope in scopes if compute(condition, tally, scope)]
    if not values and op in ("max over", "min over"):
        raise UndefinedError("the largest or smallest of nothing")
    return _FOLDS[op](values)
