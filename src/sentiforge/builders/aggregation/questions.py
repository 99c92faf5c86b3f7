"""Question templates, and questions: a template whose slots fill its wording, gold and SQL."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate
from string import Formatter

from sentiforge.builders.aggregation.expressions import (
    ExpressionError,
    Kind,
    Node,
    Slots,
    Tally,
    compute,
    parse,
    to_sql,
)
from sentiforge.builders.user_templates import OwnTemplates, fill
from sentiforge.core.seeding import Draws
from sentiforge.corpora.corpus import LabelSchema
from sentiforge.records import Row
from sentiforge.templates import load_yaml, quote

ANSWER_TYPES = {Kind.TRUTH: "yes_no", Kind.COUNT: "number", Kind.PERCENT: "percentage"}
SLOT_KINDS = {
    **dict.fromkeys("abc", Kind.LABEL),
    **dict.fromkeys("tuz", Kind.TARGET),
    **dict.fromkeys("kmpqgrjn", Kind.CONSTANT),
}
_FAMILIES = {
    None: ("single_label", "multi_label", "targeted"),
    "one_label": ("single_label", "targeted"),
    "multi_label": ("multi_label",),
    "targeted": ("targeted",),
}
_ENTRY_COUNTS = (2, 3, 5, 10, 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 300, 500)
_PERCENTAGES = (2, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 70, 75, 80, 90)
_GAPS = (2, 5, 10, 15, 20, 25, 30, 40, 50)
_FINE_STEPS = (1, 2, 3, 4, 5, 8, *range(10, 100, 5))


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    question_type: str
    wording: str
    expression: Node
    slots: frozenset[str]
    families: tuple[str, ...]
    counts_labels: bool
    source: OwnTemplates | None = field(default=None, repr=False)
    """The user's file, unless the template is ours."""

    @cached_property
    def answer_type(self) -> str:
        return ANSWER_TYPES[self.expression.kind]

    @cached_property
    def ignores_labels(self) -> bool:
        """Whether the targets alone, which the prompt shows, settle the answer."""
        return "z" in self.slots or not any(
            node.kind is Kind.LABEL or node.op.startswith("with_")
            for node in self.expression.walk()
        )


@dataclass(frozen=True, eq=False)
class Question:
    template: Template
    slots: Slots

    @property
    def text(self) -> str:
        shown = {name: quote(x) if isinstance(x, str) else x for name, x in self.slots.items()}
        return fill(self.template.wording, shown)

    @property
    def labels(self) -> list[str]:
        return [str(x) for name, x in self.slots.items() if SLOT_KINDS[name] is Kind.LABEL]

    def sql(self, labels: Sequence[str]) -> str:
        return to_sql(self.template.expression, self.slots, labels)

    def gold(self, tally: Tally) -> int | Fraction:
        value: int | Fraction = compute(self.template.expression, tally, self.slots)
        return value


def make_template(name: str, question_type: str, spec: Row) -> Template:
    """Refuses a template whose wording and expression do not use the very same slots."""
    expression = parse(spec["gold"], SLOT_KINDS)
    computed = frozenset(str(node.value) for node in expression.walk() if node.op == "slot")
    worded = {slot for _, slot, _, _ in Formatter().parse(spec["ask"]) if slot}
    if worded != computed:
        raise ExpressionError(
            f"{name}: the wording has the slots {sorted(worded)}, the gold {sorted(computed)}"
        )
    families = _FAMILIES[spec.get("for")]
    return Template(
        name, question_type, spec["ask"], expression, computed, families, "up_to" in spec
    )


@cache
def all_templates(edition: int = 1) -> tuple[Template, ...]:
    file = "questions.yaml" if edition == 1 else f"questions-{edition}.yaml"
    return tuple(
        make_template(name, question_type, spec)
        for question_type, specs in load_yaml(f"aggregation/{file}").items()
        for name, spec in specs.items()
    )


def draw_questions(
    template: Template,
    schema: LabelSchema,
    sizes: Sequence[int],
    tries: int,
    draws: Draws,
    edition: int = 1,
    label_counts: Mapping[str, int] | None = None,
) -> list[Question]:
    """Up to `tries` different fillings of a template; none if it does not suit the schema.

    With `label_counts`, a label is drawn as often as it occurs.
    """
    if schema.family not in template.families or (
        template.counts_labels and len(schema.labels) > min(sizes)
    ):
        return []
    # A range such as 2% to 80% would be even-handed, but nobody asks it.
    steps = range(10, 100, 5) if "q" in template.slots else _FINE_STEPS
    # Slots of one group take different values.
    groups: dict[str, Sequence[str | int]] = {
        "abc": schema.labels,
        "tu": schema.targets,
        "z": schema.absent_targets,
        "km": [count for count in _ENTRY_COUNTS if 2 * count <= max(sizes)],
        "pq": _PERCENTAGES if edition == 1 else steps,
        "g": _GAPS if edition == 1 else _FINE_STEPS,
        "r": (2, 3, 4, 5),
        "j": range(2, min(len(schema.labels), 4) + 1),
        "n": range(2, min(len(schema.labels), 15) + 1),
    }
    wanted = [
        (names, options)
        for group, options in groups.items()
        if (names := [name for name in group if name in template.slots])
    ]
    if any(len(names) > len(options) for names, options in wanted):
        return []
    fillings: dict[tuple[tuple[str, str | int], ...], None] = {}
    for _ in range(tries if wanted else 1):
        filling: list[tuple[str, str | int]] = []
        for names, options in wanted:
            if label_counts and SLOT_KINDS[names[0]] is Kind.LABEL:
                values = _draw_by_count(label_counts, len(names), draws)
            else:
                values = draws.sample(options, len(names))
            is_range = SLOT_KINDS[names[0]] is Kind.CONSTANT
            filling += zip(names, sorted(values) if is_range else values, strict=True)
        fillings[tuple(filling)] = None
    return [Question(template, dict(filling)) for filling in fillings]


def _draw_by_count(counts: Mapping[str, int], wanted: int, draws: Draws) -> list[str | int]:
    left = {label: count or 1 for label, count in counts.items()}
    drawn: list[str | int] = []
    for _ in range(wanted):
        edges = list(accumulate(left.values()))
        label = list(left)[bisect_right(edges, draws.below(edges[-1]))]
        drawn.append(label)
        del left[label]
    # Or the commoner label would nearly always be named first.
    return draws.shuffled(drawn)
