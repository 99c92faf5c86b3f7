"""The tree that the parser builds and both interpreters read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum

Slots = Mapping[str, str | int]


class Kind(Enum):
    LABEL = "label"
    TARGET = "target"
    ENTRIES = "set of entries"
    CONSTANT = "constant"  # a number that may stand beside a count or a percentage
    COUNT = "count"
    PERCENT = "percentage"
    TRUTH = "truth value"


@dataclass(frozen=True, eq=False)
class Node:
    """`value` holds a literal, or the name of a slot or loop variable.

    A loop (`op` is `max over`, `sum over`, ...) has the arguments variable, body and condition.
    """

    op: str
    kind: Kind
    args: tuple["Node", ...] = ()
    value: str | int = ""

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()
