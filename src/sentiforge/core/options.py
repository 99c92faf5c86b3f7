"""A command's options are one validated model, from which its flags, keywords and help come."""

import json
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import chain
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from sentiforge.core.errors import UsageError


class Flag(NamedTuple):
    """How an option shows in `--help`."""

    help: str
    metavar: str | None = None
    panel: str | None = None
    envvar: str | None = None


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def values_of(value: Any) -> list[Any]:
    """The values of a list, where a lone one needs no list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def split_commas(values: Any) -> list[Any]:
    """The values of a repeatable option, which may also be joined by commas."""
    parts = (map(str.strip, x.split(",")) if isinstance(x, str) else [x] for x in values_of(values))
    return [part for each in parts for part in each if part != ""]


def read_pairs(pairs: Any) -> Any:
    if isinstance(pairs, Mapping):
        return {str(old): "" if new is None else str(new) for old, new in pairs.items()}
    names: dict[str, str] = {}
    # In a lone pair, a comma is part of a name.
    split = (
        [x.strip(",")] if str(x).count("=") == 1 else split_commas(x) for x in values_of(pairs)
    )
    for pair in chain.from_iterable(split):
        old, equals, new = map(str.strip, str(pair).partition("="))
        if not (old and equals) or names.setdefault(old, new) != new:
            raise ValueError(f"cannot use {pair!r}. Name each value once, as in 1=bad,5=good")
    return names


def _filters(filters: Any) -> dict[str, list[str]]:
    """Each column's wanted values as text, sorted and once each."""
    if not isinstance(filters, Mapping):
        texts, filters = values_of(filters), {}
        for text in texts:
            column, _, values = str(text).partition("=")
            if not split_commas(values):
                raise ValueError(f"{text} has no values. Write COLUMN=A,B")
            filters.setdefault(column.strip(), []).extend(split_commas(values))
    return {column: sorted(set(map(str, values_of(each)))) for column, each in filters.items()}


def _json_object(value: Any) -> Any:
    try:
        value = json.loads(value or "{}") if isinstance(value, str) else value
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, Mapping):
        raise ValueError("""takes a JSON object. Write '{"top_k": 1}'""")
    return value


# Each of these takes both what a flag gives and what Python or YAML would.
Names = Annotated[list[str], BeforeValidator(split_commas)]
Texts = Annotated[list[str], BeforeValidator(values_of)]
"""Like `Names`, but a comma is part of a value."""
Numbers = Annotated[list[int], BeforeValidator(split_commas)]
Pairs = Annotated[dict[str, str], BeforeValidator(read_pairs)]
Filters = Annotated[dict[str, list[str]], BeforeValidator(_filters)]
JsonObject = Annotated[Mapping[str, Any], BeforeValidator(_json_object)]


class Options(BaseModel):
    """A field is `name: Annotated[TYPE, Flag(...)] = DEFAULT`, with any limits as `Field(...)`.

    A validator raises `UsageError`, or a `ValueError` whose words follow the flag's name.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True
    )

    @classmethod
    def read(cls, values: Mapping[str, object]) -> Self:
        """None, or an empty list, means the default."""
        try:
            return cls.model_validate(given_options(values, cls.model_fields))
        except ValidationError as error:
            fault = error.errors()[0]
            problem = fault["msg"].removeprefix("Value error, ")
            if fault["type"].startswith("int_"):
                problem = "Input takes whole numbers"
            if problem.startswith("Input "):
                problem = f"{problem.removeprefix('Input ')}, not {fault['input']!r:.60}"
            raise UsageError(f"{flag(str(fault['loc'][0]))} {problem}") from None

    def given(self, name: str) -> bool:
        return name in self.model_fields_set

    def replace(self, **values: object) -> Self:
        return self.model_copy(update=values)


def given_options(options: Mapping[str, object], known: Collection[str]) -> dict[str, Any]:
    """The options that are set, with NumPy's and pandas's values as Python's own."""
    for name in options:
        if name not in known:
            close = get_close_matches(name, known, n=1)
            remedy = f"The nearest is {close[0]}" if close else f"Choose from: {', '.join(known)}"
            raise UsageError(f"there is no option {name!r}", remedy=remedy)
    plain = {name: _plain(value) for name, value in options.items() if value is not None}
    return {name: x for name, x in plain.items() if not (isinstance(x, list) and not x)}


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | set | range):
        return [_plain(each) for each in value]
    # Asked of the type, since a DataFrame takes any attribute for a column.
    return value.tolist() if hasattr(type(value), "tolist") else value


def pick(flag: str, asked: Iterable[str] | str | None, known: Collection[str]) -> list[str]:
    """The names asked for, once each and in the known order, so that their order has no effect."""
    asked = values_of(asked)
    for name in asked:
        if name not in known:
            raise UsageError(f"{flag} has no {name!r}", remedy=f"Choose from: {', '.join(known)}")
    return [name for name in known if name in asked]
