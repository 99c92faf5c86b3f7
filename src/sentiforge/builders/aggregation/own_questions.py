"""Users' question templates: merged with ours, and checked so that each mistake is named."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from sentiforge.builders.aggregation.expressions import ExpressionError, Kind, Node, Tally, parse
from sentiforge.builders.aggregation.questions import (
    ANSWER_TYPES,
    SLOT_KINDS,
    Question,
    Template,
    all_templates,
    make_template,
)
from sentiforge.builders.user_templates import OwnTemplates
from sentiforge.records import Row

log = logging.getLogger(__name__)

_SECTIONS = {
    Kind.TRUTH: ("existence", "comparison"),
    Kind.COUNT: ("count", "calculation"),
    Kind.PERCENT: ("calculation",),
}
_LARGEST_NUMBER = 10**6
_LANGUAGE = (
    "Write gold, such as count(a) > 0, in the expression language of docs/reference/aggregation.md"
)


def merge_templates(edition: int, own: OwnTemplates | None) -> tuple[Template, ...]:
    if own is None:
        return all_templates(edition)
    added: dict[str, Template] = {}
    for section, specs in own.templates.items():
        for name, spec in specs.items():
            if name in added:
                raise own.error([section, name], "comes twice", "Give each template its own name")
            added[name] = _read(own, section, name, spec)
    kept = () if own.only else all_templates(edition)
    return (*(template for template in kept if template.name not in added), *added.values())


def _read(own: OwnTemplates, section: str, name: str, spec: Row) -> Template:
    own.check_slots([section, name, "ask"], spec["ask"], list(SLOT_KINDS))
    spec = {**spec, "ask": " ".join(spec["ask"].split())}
    keys = [section, name, "gold"]
    try:
        expression = parse(spec["gold"], SLOT_KINDS)
        _check_limits(expression, spec.get("for") == "targeted")
    except (ValueError, RecursionError) as error:
        raise own.error(keys, str(error), _LANGUAGE) from None
    if expression.kind not in ANSWER_TYPES:
        problem = f"gives a {expression.kind.value}, which is no answer"
        raise own.error(keys, problem, "Make it a comparison, a count(...) or a share(...)")
    if section not in _SECTIONS[expression.kind]:
        problem = f"gives a {expression.kind.value}, which a {section} question cannot"
        raise own.error(keys, problem, f"Move it under {' or '.join(_SECTIONS[expression.kind])}")
    try:
        return replace(make_template(name, section, spec), source=own)
    except ExpressionError as error:
        problem = str(error).removeprefix(f"{name}: ")
        raise own.error([section, name], problem, "Use the same slots in ask and gold") from None


def _check_limits(node: Node, targeted: bool, loops: int = 0) -> None:
    """What the language can say, but its SQL could not follow, or not in good time."""
    loops += node.op.endswith(" over")
    if loops > 2:
        raise ExpressionError("loops nest two deep at most")
    if node.op == "literal" and int(node.value) > _LARGEST_NUMBER:
        raise ExpressionError(f"a number is at most {_LARGEST_NUMBER:,}")
    if node.op.startswith("with_") and node.args[0].args:
        raise ExpressionError(f"{node.op} takes a plain number or a slot")
    if node.op == "variable" and not re.fullmatch("[a-z]", str(node.value)):
        raise ExpressionError("a loop's name is one small letter, such as x")
    if node.op == "variable" and node.kind is Kind.TARGET and not targeted:
        raise ExpressionError("a loop over targets needs `for: targeted`")
    for arg in node.args:
        _check_limits(arg, targeted, loops)


def check_gold(question: Question, tallies: Sequence[Tally]) -> None:
    """Refuse a user's question whose answer on some sample is undefined or out of range."""
    template = question.template
    if (own := template.source) is None:
        return
    keys = [template.question_type, template.name, "gold"]
    for tally in tallies:
        try:
            gold = question.gold(tally)
        except ArithmeticError:
            raise own.error(
                keys,
                "can divide by zero, or take the largest or smallest of nothing",
                "Guard it, as in `share(b, a) if count(a) > 0 else 0`, and say so in the wording",
            ) from None
        most = max(tally.size, len(tally.labels) * template.counts_labels)
        most = 100 if template.answer_type == "percentage" else most
        if not 0 <= gold <= most:
            raise own.error(
                keys,
                f"can leave the range 0 to {most} on a sample of {tally.size}",
                "Bound it with abs, max or min. If it counts labels, add `up_to: labels`",
            )


def warn_of_unasked(templates: Sequence[Template], asked: Collection[Template]) -> None:
    for template in templates:
        if template.source and template not in asked:
            log.warning(
                "%s: %s is never asked. Check that its `for` and its slots suit these labels, "
                "targets and sizes, or raise --questions.",
                *(template.source.path, template.name),
            )
