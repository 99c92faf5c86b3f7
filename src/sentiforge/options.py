"""Options are TypedDicts whose fields carry a `Flag`. One listing serves Python and the CLI."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple, get_args

from sentiforge.errors import UsageError
from sentiforge.records import Row

Names = Sequence[str] | str | None
Numbers = Sequence[int] | int | None
Pairs = Mapping[str, str] | None
JsonObject = Mapping[str, Any] | None


class Flag(NamedTuple):
    help: str
    metavar: str | None = None
    panel: str | None = None
    commas: bool = True
    """Whether one value of `Names` may join several with commas."""
    envvar: str | None = None


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def fields_of(options: type) -> dict[str, tuple[Any, Flag]]:
    return {name: get_args(hint) for name, hint in options.__annotations__.items()}


def given_options(options: Mapping[str, object], known: Collection[str]) -> Row:
    """The options that are set, with NumPy's and pandas's values as Python's own."""
    given = {}
    for name, value in options.items():
        if name not in known:
            close = get_close_matches(name, known, n=1)
            raise UsageError(
                f"there is no option {name!r}",
                remedy=f"The nearest is {close[0]}"
                if close
                else f"Choose from: {', '.join(known)}",
            )
        value = _plain(value)
        if value is not None and not (isinstance(value, list) and not value):
            given[name] = value
    return given


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | set | range):
        return [_plain(each) for each in value]
    # Asked of the type, since a DataFrame takes any attribute for a column.
    return value.tolist() if hasattr(type(value), "tolist") else value


def values_of(value: Any) -> list[Any]:
    """The values of `Names` or `Numbers`, of which a lone one needs no list."""
    if value is None:
        return []
    return [value] if isinstance(value, str | int | float) else list(value)


def or_default(value: int | None, default: int) -> int:
    return default if value is None else value


def require_range(flag: str, value: int | None, most: int) -> None:
    if value is not None and not (isinstance(value, int) and 1 <= value <= most):
        raise UsageError(f"{flag} must lie between 1 and {most:,}, and be a whole number")


def pick(flag: str, asked: Names, known: Collection[str]) -> list[str]:
    """The names asked for, once each and in the known order, so that their order has no effect."""
    asked = values_of(asked)
    for name in asked:
        if name not in known:
            raise UsageError(f"{flag} has no {name!r}", remedy=f"Choose from: {', '.join(known)}")
    return [name for name in known if name in asked]
