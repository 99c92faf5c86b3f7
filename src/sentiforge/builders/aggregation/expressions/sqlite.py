"""Writes an expression as one SQLite SELECT over `entries(entry, target)` and `labels`."""

from collections.abc import Sequence
from dataclasses import dataclass

from sentiforge.builders.aggregation.expressions.tree import Kind, Node, Slots
from sentiforge.sql import literal

_INFIX = {
    "&": "AND",
    "|": "OR",
    "and": "AND",
    "or": "OR",
    "+": "+",
    "-": "-",
    "*": "*",
    "//": "/",
}
_COMPARISONS = {"==": "=", "!=": "<>", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_LABELS_OF_ENTRY = "FROM labels WHERE entry = entries.entry"
_FORMS = {
    "has label": "entry IN (SELECT entry FROM labels WHERE label = {})",
    "has target": "target = {}",
    "entries": "1",
    "~": "NOT {}",
    "not": "NOT {}",
    "with_exactly": f"(SELECT COUNT(*) {_LABELS_OF_ENTRY}) = {{}}",
    "with_at_least": f"(SELECT COUNT(*) {_LABELS_OF_ENTRY}) >= {{}}",
    "percent": "100.0 * {} / {}",
    "if": "CASE WHEN {} THEN {} ELSE {} END",
}
_FOLDS = {
    "any over": "COALESCE(MAX({}), 0)",
    "all over": "COALESCE(MIN({}), 1)",
    "sum over": "COALESCE(SUM({}), 0)",
    "max over": "MAX({})",
    "min over": "MIN({})",
}
_SELF_CONTAINED = {"slot", "variable", "literal", "count", "abs", "max", "min", "if", *_FOLDS}


def to_sql(node: Node, slots: Slots, labels: Sequence[str]) -> str:
    return f"SELECT {_Writer(slots, labels).write(node)}"


@dataclass(frozen=True)
class _Writer:
    slots: Slots
    labels: Sequence[str]

    def write(self, node: Node) -> str:
        op, args = node.op, node.args
        if op == "literal":
            return literal(node.value)
        if op == "slot":
            return literal(self.slots[str(node.value)])
        if op == "variable":
            return f"{node.value}.column1"
        if op == "count":
            return self._count(args[0])
        if op == "has label" and args[0].op == "variable":
            # SQLite would rebuild a correlated IN list for every entry.
            return f"EXISTS (SELECT 1 {_LABELS_OF_ENTRY} AND label = {self.write(args[0])})"
        if op in _COMPARISONS:
            return f" {_COMPARISONS[op]} ".join(self._compared(args))
        if op in _INFIX:
            return f" {_INFIX[op]} ".join(map(self._operand, args))
        if op in _FORMS:
            return _FORMS[op].format(*map(self._operand, args))
        if op in _FOLDS:
            return self._loop(node)
        return f"{op.upper()}({', '.join(map(self.write, args))})"

    def _operand(self, node: Node) -> str:
        return self.write(node) if node.op in _SELF_CONTAINED else f"({self.write(node)})"

    def _compared(self, sides: Sequence[Node]) -> list[str]:
        """Single quotients compare exactly as floats; their sums and multiples need rounding."""
        inexact = any(
            part.kind is Kind.PERCENT and part.op in ("+", "-", "*", "sum over")
            for side in sides
            for part in side.walk()
        )
        return [f"ROUND({self.write(s)}, 9)" if inexact else self._operand(s) for s in sides]

    def _count(self, entries: Node) -> str:
        if entries.op == "entries":
            return "(SELECT COUNT(*) FROM entries)"
        if entries.op == "has label":
            return f"(SELECT COUNT(*) FROM labels WHERE label = {self.write(entries.args[0])})"
        return f"(SELECT COUNT(*) FROM entries WHERE {self.write(entries)})"

    def _loop(self, node: Node) -> str:
        variable, body, condition = node.args
        if variable.kind is Kind.LABEL:
            names = "VALUES " + ", ".join(f"({literal(label)})" for label in self.labels)
        else:
            names = "SELECT DISTINCT target AS column1 FROM entries"
        where = "" if condition.op == "literal" else f" WHERE {self.write(condition)}"
        fold = _FOLDS[node.op].format(self.write(body))
        return f"(SELECT {fold} FROM ({names}) AS {variable.value}{where})"
