"""Estimates an expression on many samples at once, in floats. Gold never comes from here."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentiforge.builders.aggregation.expressions.exact import Cell
from sentiforge.builders.aggregation.expressions.tree import Kind, Node, Slots


def _divide(part: Any, whole: Any) -> Any:
    """0 where undefined, since both branches of a choice are computed."""
    return part * (whole != 0) / (whole + (whole == 0))


_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_UNARY: dict[str, Callable[..., Any]] = {"~": np.logical_not, "not": np.logical_not, "abs": abs}
_BINARY: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("&", "and", "all over"), np.logical_and),
    **dict.fromkeys(("|", "or", "any over"), np.logical_or),
    **dict.fromkeys(("+", "sum over"), operator.add),
    **dict.fromkeys(("max", "max over"), np.maximum),
    **dict.fromkeys(("min", "min over"), np.minimum),
    "-": operator.sub,
    "*": operator.mul,
    "//": lambda left, right: np.trunc(_divide(left, right)),
    "percent": lambda part, whole: _divide(100 * part, whole),
}
_NEUTRAL = {"any over": 0, "all over": 1, "sum over": 0.0, "max over": -1e18, "min over": 1e18}
_NOISE = 1e-9


class Batch:
    """`counts[size][draw][cell]`: as many samples of each size. A set is a mask over the cells."""

    def __init__(
        self,
        cells: Sequence[Cell],
        counts: Sequence[Sequence[Sequence[int]]],
        labels: Sequence[str],
    ) -> None:
        self._counts = np.array(counts, dtype=np.int32).transpose(2, 0, 1).copy()
        self._label_counts = np.array([len(cell_labels) for _, cell_labels in cells])
        self._none = np.zeros(len(cells), dtype=bool)
        self._by_label = {label: self._none.copy() for label in labels}
        self._by_target = {target: self._none.copy() for target, _ in cells if target is not None}
        for place, (target, cell_labels) in enumerate(cells):
            for label in cell_labels:
                self._by_label[label][place] = True
            if target is not None:
                self._by_target[target][place] = True
        self._counted: dict[bytes, NDArray[np.float64]] = {}

    def answers(self, node: Node, slots: Slots) -> NDArray[Any]:
        """A row for each size and a column for each draw."""
        return np.broadcast_to(self._value(node, slots), self._counts.shape[1:])

    def _count(self, cells: NDArray[np.bool_]) -> NDArray[np.float64]:
        key = np.packbits(cells).tobytes()
        if key not in self._counted:
            self._counted[key] = self._counts[cells].sum(axis=0, dtype=np.int32).astype(float)
        return self._counted[key]

    def _value(self, node: Node, slots: Slots) -> Any:
        op = node.op
        if op in ("slot", "variable", "literal"):
            return node.value if op == "literal" else slots[str(node.value)]
        if op in _NEUTRAL:
            return self._loop(node, slots)
        values = [self._value(arg, slots) for arg in node.args]
        match op:
            case "count":
                return self._count(values[0])
            case "has label":
                return self._by_label[values[0]]
            case "has target":
                return self._by_target.get(values[0], self._none)
            case "entries":
                return ~self._none
            case "with_exactly":
                return self._label_counts == values[0]
            case "with_at_least":
                return self._label_counts >= values[0]
            case "if":
                return np.where(*values)
        if op in _COMPARISONS:
            if any(arg.kind is Kind.PERCENT for arg in node.args):
                gap = values[0] - values[1]
                values = [gap * (abs(gap) > _NOISE), 0]
            return _COMPARISONS[op](*values)
        return _UNARY[op](*values) if op in _UNARY else reduce(_BINARY[op], values)

    def _loop(self, node: Node, slots: Slots) -> Any:
        variable, body, condition = node.args
        total = neutral = _NEUTRAL[node.op]
        for name in self._by_label if variable.kind is Kind.LABEL else self._by_target:
            scope = {**slots, str(variable.value): name}
            counts = self._value(condition, scope)
            if variable.kind is Kind.TARGET:
                counts = np.logical_and(counts, self._count(self._by_target[name]))
            total = _BINARY[node.op](total, np.where(counts, self._value(body, scope), neutral))
        return total
