"""Reads the file of `--templates`, which has the shape of a benchmark's own YAML."""

import hashlib
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

import yaml

from sentiforge.core.errors import DataError
from sentiforge.records import Row
from sentiforge.schemas import first_error

log = logging.getLogger(__name__)

MAX_BYTES = 2**20
MAX_DEPTH = 10
_NO_TEXT = re.compile("[\0\ud800-\udfff]")
_HASHTAG = re.compile(r" +#\w")


@cache
def _sandbox() -> Formatter:
    from jinja2.sandbox import SandboxedEnvironment, SandboxedFormatter

    return SandboxedFormatter(SandboxedEnvironment())


def fill(template: str, values: Mapping[str, object]) -> str:
    """`str.format` in Jinja's sandbox, where a slot reaches no private attribute."""
    return _sandbox().vformat(template, (), values)


@dataclass(frozen=True)
class TemplatesFile:
    path: Path
    templates: Row
    """As the file nests them. One with the name of one of ours takes its place."""
    only: bool
    """Whether the file says `only: true`, which leaves all of ours out."""
    sha256: str
    lines: dict[tuple[str, ...], int] = field(repr=False)
    """The line of each key, by the keys that lead to it."""

    @property
    def details(self) -> Row:
        """For the manifest: enough to write the file again."""
        return {"templates": {"sha256": self.sha256, "only": self.only, "content": self.templates}}

    def error(self, keys: Sequence[object], problem: str, remedy: str) -> DataError:
        """An error that names the template at these keys, and its line."""
        names = tuple(map(str, keys))
        known = (self.lines.get(names[:end]) for end in range(len(names), 0, -1))
        problem = f"{'/'.join(names):.200}: {problem}" if names else problem
        return DataError(
            problem, path=self.path, line=next(filter(None, known), None), remedy=remedy
        )

    def check_slots(self, keys: Sequence[object], template: str, known: Sequence[str]) -> None:
        """Refuse a stray brace, a format specification, and any slot but those `known`."""
        remedy = "Its slots are " + ", ".join(f"{{{name}}}" for name in known)
        remedy = f"{remedy if known else 'It takes no slot'}. Write a plain brace twice"
        try:
            parts = list(Formatter().parse(template))
        except ValueError as error:
            raise self.error(keys, "has a stray brace", remedy) from error
        for _, slot, specification, conversion in parts:
            if slot is not None and (slot not in known or specification or conversion):
                raise self.error(keys, f"cannot fill the slot {{{slot:.40}}}", remedy)


def read_templates_file(name: Path | str | None, benchmark: str) -> TemplatesFile | None:
    """None without a file. It must satisfy `schemas/BENCHMARK-templates.schema.json`."""
    if not name:
        return None
    path = Path(name)
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
        raise DataError(problem, path=path, remedy="Check the path") from None
    if len(content) > MAX_BYTES:
        raise DataError("is larger than 1 MiB", path=path, remedy="Keep fewer templates in it")
    file = TemplatesFile(path, {}, False, hashlib.sha256(content).hexdigest(), {})
    try:
        data = _plain(file, yaml.compose(content, yaml.BaseLoader), (), set())
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise DataError(
            f"is not valid YAML ({getattr(error, 'problem', None) or 'not UTF-8, or too deep'})",
            path=path,
            line=mark and mark.line + 1,
            remedy="Save it as UTF-8, indent with spaces, and quote a template that starts with "
            "a brace or holds a colon",
        ) from None
    only = data.pop("only", "false") if isinstance(data, dict) else "false"
    if str(only).lower() not in ("true", "false"):
        raise file.error(["only"], f"cannot be {only!r:.40}", "Write true or false")
    if fault := first_error(f"{benchmark}-templates", data):
        remedy = fault.schema.get("description") if isinstance(fault.schema, dict) else None
        keys, problem = list(fault.absolute_path), f"{fault.message:.200}"
        if "propertyNames" in fault.absolute_schema_path:
            keys, problem = [*keys, str(fault.instance)], "is no name that can stand here"
        raise file.error(keys, problem, remedy or "Follow the example in the manual")
    return replace(file, templates=data, only=only.lower() == "true")


def _plain(
    file: TemplatesFile, node: yaml.Node | None, keys: tuple[str, ...], seen: set[int]
) -> Any:
    """Every scalar as text, since YAML would read the wording `no` as false."""
    if node is None:
        return None
    if isinstance(node, yaml.ScalarNode):
        return _text(file, node, keys)
    if id(node) in seen or len(keys) > MAX_DEPTH:
        raise file.error(keys, "is an alias, or nested too deeply", "Write it out")
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        places = enumerate(node.value)
        return [_plain(file, each, (*keys, str(n)), seen) for n, each in places]
    found = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise file.error(keys, "has a key that is no name", "Quote the template")
        file.lines[*keys, key.value] = key.start_mark.line + 1
        if key.value in found:
            raise file.error((*keys, key.value), "comes twice", "Rename or merge them")
        found[key.value] = _plain(file, value, (*keys, key.value), seen)
    return found


def _text(file: TemplatesFile, node: yaml.ScalarNode, keys: tuple[str, ...]) -> str:
    # JSON writes an emoji as two escapes, which YAML leaves apart.
    text: str = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if _NO_TEXT.search(text):
        raise file.error(keys, "has an escape that is no character", "Delete it")
    end = node.end_mark
    if not node.style and _HASHTAG.match(end.buffer or "", end.pointer):
        log.warning("%s", file.error(keys, "ends at the #", "Quote it to keep the rest"))
    return text
