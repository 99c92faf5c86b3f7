"""Turns the fields of an options TypedDict into a command's flags."""

import inspect
import json
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Annotated, Any

import typer

from sentiforge.errors import UsageError
from sentiforge.options import Flag, JsonObject, Names, Numbers, Pairs, fields_of, flag

Command = Callable[..., None]
_AS_TYPED = {hint: kind for kind in (bool, int, float) for hint in (kind, kind | None)}


def with_flags(options: Iterable[type]) -> Callable[[Command], Command]:
    """Give a command that ends in `**options` a flag for each field. It gets those that are set."""
    fields = {name: field for each in options for name, field in fields_of(each).items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def read_flags(**values: Any) -> None:
            typed = {name: values.pop(name) for name in fields}
            given = {k: _read(k, v, *fields[k]) for k, v in typed.items() if v is not None}
            command(**values, **given)

        signature = inspect.signature(command)
        own = [x for x in signature.parameters.values() if x.kind is not x.VAR_KEYWORD]
        added = [_parameter(name, *field) for name, field in fields.items()]
        vars(read_flags)["__signature__"] = signature.replace(parameters=own + added)
        return read_flags

    return decorate


def _parameter(name: str, hint: Any, about: Flag) -> inspect.Parameter:
    typed: Any = list[str] if hint in (Names, Numbers, Pairs) else _AS_TYPED.get(hint, str)
    option = typer.Option(
        # A switch whose default depends on other options can also be turned off.
        f"{flag(name)}/{flag(f'no_{name}')}" if hint == bool | None else flag(name),
        help=about.help,
        metavar=about.metavar,
        rich_help_panel=about.panel,
        envvar=about.envvar,
        show_default=False,
    )
    annotation: Any = Annotated[typed | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _read(name: str, value: Any, hint: Any, about: Flag) -> Any:
    if hint == Names and about.commas:
        return split_commas(value)
    readers: dict[Any, Callable[[str, Any], Any]] = {
        Numbers: _whole_numbers,
        Pairs: read_pairs,
        JsonObject: _json_object,
    }
    return readers[hint](flag(name), value) if hint in readers else value


def split_commas(values: list[str] | None) -> list[str]:
    """Read a repeatable option whose values may also be joined by commas."""
    return [part.strip() for value in values or [] for part in value.split(",") if part.strip()]


def _whole_numbers(name: str, texts: list[str]) -> list[int]:
    try:
        return [int(text) for text in split_commas(texts)]
    except ValueError:
        raise UsageError(
            f"{name} takes whole numbers, not {','.join(texts)}", remedy=f"Write {name} 10,50,1000"
        ) from None


def read_pairs(name: str, pairs: list[str] | None) -> dict[str, str] | None:
    names: dict[str, str] = {}
    for pair in split_commas(pairs):
        old, equals, new = map(str.strip, pair.partition("="))
        if not (old and equals) or names.setdefault(old, new) != new:
            raise UsageError(
                f"{name} cannot use {pair!r}",
                remedy=f"Name each value once, as in {name} 1=negative,5=positive",
            )
    return names or None


def _json_object(name: str, text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text or "null")
    except (ValueError, RecursionError):
        value = text
    if not isinstance(value, dict | None):
        raise UsageError(f"{name} takes a JSON object", remedy="""Write '{"top_k": 1}'""")
    return value
