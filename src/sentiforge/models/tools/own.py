"""`python:module:function` and `cmd:COMMAND`: the user's own tool."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import redirect_stdout
from functools import cached_property
from typing import Any

from sentiforge.core.errors import UsageError
from sentiforge.core.release import Release
from sentiforge.eval.diagnosis import warn_of_class_numbers
from sentiforge.eval.label_map import LabelMap
from sentiforge.models.base import Reply, Request
from sentiforge.models.options import RunOptions
from sentiforge.models.tools.base import BatchError, Tool
from sentiforge.models.tools.outputs import plain, signed_score, write_own
from sentiforge.models.tools.process import run_program
from sentiforge.models.user_code import (
    check_function_name,
    load_function,
    parameters_of,
    split_command,
)
from sentiforge.records import Item, Row


class OwnTool(Tool):
    _labels_entries = False

    def prepare(self, release: Release) -> None:
        self._labels_entries = release.declaration.has_entries

    def can_answer(self, item: Item) -> bool:
        return True

    def settings(self) -> Row:
        return {"label_map": dict(self.options.label_map or {})}

    def write(self, output: Any, request: Request) -> str:
        return write_own(output, request, self._label_map)

    def answer(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        numbers = []
        for reply in super().answer(requests):
            if reply.tool_output:
                numbers.append(reply.tool_output)
            yield reply
        # Scoring gives this warning elsewhere, but sees only the counts made from entries.
        if self._labels_entries:
            labels = {label for request in requests for label in request.item["choices"]}
            warn_of_class_numbers(self.name, numbers, labels, "to a run with a new --out")

    def _reply(self, request: Request, output: Any) -> Reply:
        reply = super()._reply(request, output)
        if reply.outcome != "answered" or request.keeps_score:
            return reply
        number = signed_score(output, request, self._label_map)
        return reply if number is None else reply._replace(tool_output=repr(number))

    @cached_property
    def _label_map(self) -> LabelMap:
        return LabelMap(self.options.label_map)


class PythonTool(OwnTool):
    takes = ("batch_size", "label_map")

    def __init__(self, name: str, options: RunOptions) -> None:
        super().__init__(name, options)
        check_function_name("python", name)

    def read(self, requests: Sequence[Request]) -> list[Any]:
        texts = [request.item["text"] for request in requests]
        targets = [request.item.get("target") for request in requests]
        with redirect_stdout(sys.stderr):  # stdout may be carrying the run's JSON
            extra = {"targets": targets} if "targets" in parameters_of(self._function) else {}
            outputs = plain(self._function(texts, **extra))
            if not isinstance(outputs, list | Iterator):
                raise BatchError(
                    f"The function returned a {type(outputs).__name__}. "
                    "It must take a list of texts and return a list"
                )
            return list(outputs)

    @cached_property
    def _function(self) -> Callable[..., Any]:
        return load_function("python", self.name)


class CommandTool(OwnTool):
    takes = ("batch_size", "label_map", "timeout")
    batch_size = 2000  # the program starts once for each batch

    def __init__(self, name: str, options: RunOptions) -> None:
        super().__init__(name, options)
        self.arguments = split_command(name, windows=os.name == "nt")
        program = self.arguments[0] if self.arguments else ""
        if shutil.which(program) is None:
            raise UsageError(
                f"cmd: cannot find a program called {program!r}",
                remedy="Install it, or give the path of an executable file, as in cmd:./mytool",
            )

    def read(self, requests: Sequence[Request]) -> list[Any]:
        # ASCII JSON has no character that any reader takes for a line break.
        lines = [
            json.dumps({"text": request.item["text"], "target": request.item.get("target")}) + "\n"
            for request in requests
        ]
        printed = run_program(self.arguments, self.options.timeout, "".join(lines).encode())
        return [_read_line(line.decode("utf-8-sig", "replace")) for line in printed.splitlines()]


def _read_line(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return line
