"""Finds the function or the program that a SPEC names."""

import inspect
import re
import shlex
import sys
from collections.abc import Callable, Collection
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from sentiforge.core.errors import UsageError

# A single quote counts only around a whole word, since a folder may be called O'Brien.
_WINDOWS_WORD = re.compile(r"""'([^']*)'(?!\S)|((?:"[^"]*"|[^\s"])+)|(")""")


def check_function_name(kind: str, name: str) -> None:
    module, _, attribute = name.partition(":")
    if not module or not attribute:
        raise UsageError(f"{kind}: takes MODULE:FUNCTION, as in mytool:score, not {name!r}")


def load_function(kind: str, name: str) -> Callable[..., Any]:
    # Last on the path, so that a stray file cannot stand in for an installed package.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    module, _, attribute = name.partition(":")
    try:
        found: Any = reduce(getattr, attribute.split("."), import_module(module))
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise UsageError(
            f"Cannot load {kind}:{name}: {describe(error)}",
            remedy="Name a function of a module that is installed or in the working directory",
        ) from error
    if not callable(found):
        raise UsageError(f"{kind}:{name} is not a function")
    function: Callable[..., Any] = found
    return function


def parameters_of(function: Callable[..., Any]) -> Collection[str]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # some compiled functions have no signature
        return ()


def split_command(command: str, *, windows: bool) -> list[str]:
    """On Windows a backslash is part of a path, and escapes nothing."""
    try:
        if not windows:
            return shlex.split(command)
        words = _WINDOWS_WORD.findall(command)
        if any(unclosed for _, _, unclosed in words):
            raise ValueError("No closing quotation")
    except ValueError as error:
        raise UsageError(f"Cannot read the command after cmd: ({error})") from error
    return [single or other.replace('"', "") for single, other, _ in words]


def describe(error: BaseException) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:300]}"
