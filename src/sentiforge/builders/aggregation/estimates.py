"""What a question's answer is usually like, estimated over many draws. Never gold."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import tee
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentiforge.builders.aggregation.expressions import Cell, Kind, Node, Slots
from sentiforge.builders.aggregation.questions import Question
from sentiforge.builders.aggregation.sampling import Strata
from sentiforge.builders.aggregation.varied import varied_counts, weightings
from sentiforge.core.seeding import Draws, apportion
from sentiforge.core.sql import format_answer
from sentiforge.corpora.corpus import LabelSchema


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


_FEWEST_DRAWS = 25
_MOST_DRAWS = 301
_CELLS_DRAWN = 40_000  # at each size: a pool of many label sets gets fewer draws


def draw_fresh(
    strata: Strata,
    schema: LabelSchema,
    sizes: Sequence[int],
    varied: bool,
    draws: Draws,
    lots: Mapping[int, int] | None = None,
) -> Batch:
    """`lots` gives, by size, the entries that a sample may choose from, if not the whole pool."""
    room = [len(stratum) for stratum in strata.values()]
    count = min(max(_CELLS_DRAWN // len(room), _FEWEST_DRAWS), _MOST_DRAWS)
    if varied:
        # Weights are slow to draw and do not depend on the size, so the sizes share them.
        streams = tee(weightings(strata, schema, draws), len(sizes))
        rooms = [apportion(room, lots[size], draws) if lots else room for size in sizes]
        counts = [
            [varied_counts(space, stream, size, draws) for _ in range(count)]
            for size, stream, space in zip(sizes, streams, rooms, strict=True)
        ]
    else:
        counts = [[apportion(room, size, draws) for _ in range(count)] for size in sizes]
    return Batch(list(strata), counts, schema.labels)


def leans(question: Question, fresh: Batch) -> list[int]:
    """At each size, by how many points in a thousand the commoner answer passes a half."""
    answers = fresh.answers(question.template.expression, question.slots)
    drawn = answers.shape[1]
    return [500 * abs(2 * yes - drawn) // drawn for yes in answers.sum(axis=1).tolist()]


def priors(question: Question, fresh: Batch, sizes: Sequence[int]) -> dict[str, str]:
    """The best blind reply at each size: the majority, or the mean, which has the least error."""
    answer_type = question.template.answer_type
    answers = fresh.answers(question.template.expression, question.slots).tolist()
    means = [math.fsum(row) / len(row) for row in answers]
    return {
        str(size): f"{mean:.2f}"
        if answer_type == "percentage"
        else format_answer(round(mean), answer_type)
        for size, mean in zip(sizes, means, strict=True)
    }
