"""`chat:MODULE:FUNCTION`: the user's function replies to whole prompts."""

import inspect
import os
import re
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import redirect_stdout
from functools import partial

from sentiforge.core.errors import DataError, UsageError
from sentiforge.core.release import Release
from sentiforge.models.api.sizes import estimated_tokens
from sentiforge.models.base import (
    PROMPT_OPTIONS,
    ChatFunction,
    Model,
    Reply,
    Request,
    TokenCounts,
    public_columns,
    public_view,
    with_system,
)
from sentiforge.models.options import RunOptions
from sentiforge.models.user_code import check_function_name, load_function, parameters_of
from sentiforge.records import Row

MOST_LIKE_FAILURES = 10
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


class ChatModel(Model):
    takes = PROMPT_OPTIONS

    def __init__(
        self, name: str, options: RunOptions, function: ChatFunction | None = None
    ) -> None:
        check_function_name("chat", name)
        self._name, self._options, self._function = name, options, function

    def prepare(self, release: Release) -> None:
        self._columns = public_columns(release, self._options.per_entry)

    def settings(self) -> Row:
        return {}

    def count_tokens(self, requests: Sequence[Request]) -> TokenCounts:
        own = sum(estimated_tokens(request.query) for request in requests)
        starts = [(request.system or "", request.context) for request in requests]
        sizes = {start: sum(map(estimated_tokens, start)) for start in set(starts)}
        prompt = own + sum(sizes[start] for start in starts)
        return TokenCounts(prompt, own + sum(sizes.values()), (), exact=False)

    def answer(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        ask = self._caller()
        succeeded, last_kind, alike = False, "", 0
        for request in requests:
            reply, kind = _reply(ask, request)
            yield reply
            succeeded |= reply.outcome == "answered"
            last_kind, alike = kind, alike + 1 if kind == last_kind else 1
            if not succeeded and alike == MOST_LIKE_FAILURES:
                raise DataError(
                    f"chat:{self._name} failed {alike} times in a row, and never replied. "
                    f"{reply.error}",
                    remedy="Correct the function. The same command goes on",
                )

    def _caller(self) -> Callable[[Request], object]:
        with redirect_stdout(sys.stderr):  # stdout may be carrying the run's JSON
            function = self._function or load_function("chat", self._name)
        if inspect.iscoroutinefunction(function):
            raise UsageError(
                f"chat:{self._name} is async",
                remedy="Wrap it in a plain function that calls asyncio.run",
            )
        wanted = list(parameters_of(function))[1:]

        def ask(request: Request) -> object:
            offered = {
                "system": request.system,
                "max_tokens": request.max_tokens,
                "item": public_view(request.item, self._columns),
            }
            prompt = request.context + request.query
            if "system" not in wanted:
                prompt = with_system(request.system, prompt)
            with redirect_stdout(sys.stderr):
                return function(prompt, **{k: v for k, v in offered.items() if k in wanted})

        return ask


def function_name(function: ChatFunction) -> str:
    """The MODULE:FUNCTION that would name it on the command line."""
    while isinstance(function, partial):
        function = function.func
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', None) or 'builtins'}:{named.__qualname__}"


def _reply(ask: Callable[[Request], object], request: Request) -> tuple[Reply, str]:
    """With the kind of failure, since the messages of one kind often differ by item."""
    try:
        output = ask(request)
    except (Exception, SystemExit) as error:  # the user's code can raise anything
        kind = f"The function crashed: {type(error).__name__}"
        first_line = _without_secrets(str(error)).strip().partition("\n")[0]
        return Reply(request.id, outcome="failed", error=f"{kind}: {first_line[:300]}"), kind
    if isinstance(output, str):
        return Reply(request.id, output), ""
    kind = f"The function returned {type(output).__name__}. It must return the reply as a string"
    return Reply(request.id, outcome="failed", error=kind), kind


def _without_secrets(message: str) -> str:
    """A client's error can quote its key, and the message goes into the run's file."""
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_NAME.search(name):
            message = message.replace(value, "***")
    return message
