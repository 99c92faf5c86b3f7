"""A small typed language for questions. One tree gives both the exact answer and the SQL."""

from sentiforge.builders.aggregation.expressions.exact import Tally, UndefinedError, compute
from sentiforge.builders.aggregation.expressions.parser import ExpressionError, parse
from sentiforge.builders.aggregation.expressions.sqlite import to_sql
from sentiforge.builders.aggregation.expressions.tree import Kind, Node, Slots

__all__ = [
    "ExpressionError",
    "Kind",
    "Node",
    "Slots",
    "Tally",
    "UndefinedError",
    "compute",
    "parse",
    "to_sql",
]
