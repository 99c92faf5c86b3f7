"""Turns text in Python's expression syntax into a typed tree. Nothing is ever evaluated."""

import ast
from collections.abc import Mapping

from sentiforge.builders.aggregation.expressions.tree import Kind, Node

_SET_OPS: dict[type, str] = {ast.BitAnd: "&", ast.BitOr: "|"}
_ARITHMETIC: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//"}
_COMPARISONS: dict[type, str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_LOOP_KINDS = {"labels": Kind.LABEL, "targets": Kind.TARGET}
_SIZE = Node("count", Kind.COUNT, (Node("entries", Kind.ENTRIES),))
_ALWAYS = Node("literal", Kind.TRUTH, value=1)

Scope = Mapping[str, Node]


class ExpressionError(ValueError):
    """An expression outside the language, or one whose kinds do not fit."""


def parse(text: str, slot_kinds: Mapping[str, Kind]) -> Node:
    scope = {name: Node("slot", kind, value=name) for name, kind in slot_kinds.items()}
    try:
        syntax = ast.parse(f"({text})", mode="eval").body
        return _node(syntax, {**scope, "size": _SIZE, "entries": _SIZE.args[0]})
    except (SyntaxError, ExpressionError) as error:
        raise ExpressionError(f"{text}: {error}") from error


def _node(syntax: ast.expr, scope: Scope) -> Node:
    match syntax:
        case ast.Name(id=name) if name in scope:
            return scope[name]
        case ast.Constant(value=int(number)) if not isinstance(number, bool):
            return Node("literal", Kind.CONSTANT, value=number)
        case ast.UnaryOp(op=ast.Invert(), operand=operand):
            return Node("~", Kind.ENTRIES, (_entries(_node(operand, scope)),))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return Node("not", Kind.TRUTH, (_expect(_node(operand, scope), Kind.TRUTH),))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _SET_OPS:
            sets = (_entries(_node(left, scope)), _entries(_node(right, scope)))
            return Node(_SET_OPS[type(op)], Kind.ENTRIES, sets)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            args = (_node(left, scope), _node(right, scope))
            node = Node(_ARITHMETIC[type(op)], _common_number(*args), args)
            return _expect(node, Kind.COUNT) if node.op == "//" else node
        case ast.BoolOp(op=op, values=values):
            truths = tuple(_expect(_node(value, scope), Kind.TRUTH) for value in values)
            return Node("and" if isinstance(op, ast.And) else "or", Kind.TRUTH, truths)
        case ast.Compare(left=left, ops=ops, comparators=others) if all(
            type(op) in _COMPARISONS for op in ops
        ):
            sides = [_node(side, scope) for side in (left, *others)]
            links = tuple(
                map(_comparison, (_COMPARISONS[type(op)] for op in ops), sides, sides[1:])
            )
            return links[0] if len(links) == 1 else Node("and", Kind.TRUTH, links)
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            branches = (_node(body, scope), _node(otherwise, scope))
            condition = _expect(_node(test, scope), Kind.TRUTH)
            return Node("if", _common_number(*branches), (condition, *branches))
        case ast.Call(func=ast.Name(id=name), args=[ast.GeneratorExp() as loop], keywords=[]):
            return _loop(name, loop, scope)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            return _call(name, [_node(argument, scope) for argument in arguments])
    raise ExpressionError(f"{ast.unparse(syntax)} is not part of the language")


def _call(name: str, args: list[Node]) -> Node:
    match name, args:
        case "count", [entries]:
            return Node("count", Kind.COUNT, (_entries(entries),))
        case "percent", [part, whole]:
            counts = (_expect(part, Kind.COUNT), _expect(whole, Kind.COUNT))
            return Node("percent", Kind.PERCENT, counts)
        case "share", [entries]:
            return _call("percent", [_call("count", [entries]), _SIZE])
        case "share", [entries, within]:
            both = Node("&", Kind.ENTRIES, (_entries(within), _entries(entries)))
            return _call("percent", [_call("count", [both]), _call("count", [within])])
        case "with_exactly" | "with_at_least", [number]:
            return Node(name, Kind.ENTRIES, (_expect(number, Kind.CONSTANT),))
        case ("abs", [_]) | ("max" | "min", [_, _, *_]):
            return Node(name, _common_number(*args), tuple(args))
    raise ExpressionError(f"there is no function {name} of {len(args)} arguments")


def _loop(name: str, loop: ast.GeneratorExp, scope: Scope) -> Node:
    match loop.generators:
        case [
            ast.comprehension(target=ast.Name(id=variable), iter=ast.Name(id=over), ifs=tests)
        ] if over in _LOOP_KINDS and variable not in scope and len(tests) <= 1:
            bound = Node("variable", _LOOP_KINDS[over], value=variable)
        case _:
            raise ExpressionError("a loop reads `for NEW_NAME in labels` or `in targets`")
    scope = {**scope, variable: bound}
    body = _node(loop.elt, scope)
    condition = _expect(_node(tests[0], scope), Kind.TRUTH) if tests else _ALWAYS
    if name in ("any", "all"):
        kind = _expect(body, Kind.TRUTH).kind
    elif name == "sum" and body.kind is Kind.TRUTH:
        kind = Kind.COUNT
    elif name in ("sum", "max", "min"):
        kind = _common_number(body)
    else:
        raise ExpressionError(f"{name} does not take a loop")
    return Node(f"{name} over", kind, (bound, body, condition))


def _comparison(op: str, left: Node, right: Node) -> Node:
    alike = left.kind is right.kind and left.kind in (Kind.LABEL, Kind.TARGET, Kind.TRUTH)
    if not (alike and op in ("==", "!=")):
        _common_number(left, right)
    return Node(op, Kind.TRUTH, (left, right))


def _entries(node: Node) -> Node:
    """Where a set is wanted, a label or target stands for the entries that have it."""
    if node.kind in (Kind.LABEL, Kind.TARGET):
        return Node(f"has {node.kind.value}", Kind.ENTRIES, (node,))
    return _expect(node, Kind.ENTRIES)


def _common_number(*nodes: Node) -> Kind:
    kinds = {node.kind for node in nodes} - {Kind.CONSTANT} or {Kind.CONSTANT}
    if len(kinds) > 1 or not kinds <= {Kind.CONSTANT, Kind.COUNT, Kind.PERCENT}:
        found = " and a ".join(node.kind.value for node in nodes)
        raise ExpressionError(f"expected numbers of one kind, found a {found}")
    return kinds.pop()


def _expect(node: Node, kind: Kind) -> Node:
    if node.kind is not kind:
        raise ExpressionError(f"expected a {kind.value}, found a {node.kind.value}")
    return node
