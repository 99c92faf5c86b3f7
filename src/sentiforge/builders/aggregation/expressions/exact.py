"""Computes an expression with whole numbers and fractions. A set of entries is a bit mask."""

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial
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


Scope = dict[str, str | int]
Program = Callable[[Tally, Scope], Any]


def compute(node: Node, tally: Tally, slots: Slots) -> Any:
    """A truth value, whole number or `Fraction`, by the node's kind."""
    return _compile(node)(tally, dict(slots))


@lru_cache(maxsize=16_384)
def _compile(node: Node) -> Program:
    """Closures, since choosing questions runs each expression some thousand times."""
    op, name, parts = node.op, str(node.value), [_compile(arg) for arg in node.args]
    match parts:
        case [] if op in ("slot", "variable"):
            return lambda tally, scope: scope[name]
        case [] if op == "entries":
            return lambda tally, scope: tally.entries
        case []:
            return lambda tally, scope: node.value
        case [only] if op in _ON_SAMPLE:
            look_up = _ON_SAMPLE[op]
            return lambda tally, scope: look_up(tally, only(tally, scope))
        case [test, yes, no] if op == "if":
            return lambda tally, scope: (yes if test(tally, scope) else no)(tally, scope)
        case [_, body, condition] if op in _FOLDS:
            return partial(_loop, node, body, condition)
        case _ if op in ("and", "or"):
            fold = all if op == "and" else any
            return lambda tally, scope: fold(part(tally, scope) for part in parts)
    apply = _PURE[op]
    match parts:
        case [only]:
            return lambda tally, scope: apply(only(tally, scope))
        case [left, right]:
            return lambda tally, scope: apply(left(tally, scope), right(tally, scope))
    return lambda tally, scope: apply(*[part(tally, scope) for part in parts])


def _loop(node: Node, body: Program, condition: Program, tally: Tally, scope: Scope) -> Any:
    variable = node.args[0]
    name, values = str(variable.value), []
    for value in tally.labels if variable.kind is Kind.LABEL else tally.by_target:
        scope[name] = value
        if condition(tally, scope):
            values.append(body(tally, scope))
    if not values and node.op in ("max over", "min over"):
        raise UndefinedError("the largest or smallest of nothing")
    return _FOLDS[node.op](values)
