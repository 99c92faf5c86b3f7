"""Reads a user's YAML within limits, and knows the line of each key."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import yaml

from sentiforge.core.errors import SentiforgeError
from sentiforge.core.text import printable
from sentiforge.records import Row

Keys = tuple[str, ...]
_NO_TEXT = re.compile("[\0\ud800-\udfff]")


class YamlFile:
    """Values stay text, as flags are, since YAML would read the label `no` as false."""

    fault: ClassVar[type[SentiforgeError]]
    max_bytes: ClassVar[int]
    max_depth: ClassVar[int]
    max_values: ClassVar[int]
    """With each alias written out."""

    def __init__(self, path: Path) -> None:
        self.path, self.lines, self._values = path, dict[Keys, int](), 0

    def error(self, keys: Sequence[object], problem: str, remedy: str = "") -> SentiforgeError:
        """An error that names these keys, and their line."""
        names = tuple(map(str, keys))
        known = (self.lines.get(names[:end]) for end in range(len(names), 0, -1))
        place = f"{printable('/'.join(names)):.200}: " if names else ""
        line = next(filter(None, known), None)
        return self.fault(place + problem, path=self.path, line=line, remedy=remedy)

    def read(self, path: Path) -> bytes:
        try:
            with path.open("rb") as stream:
                content = stream.read(self.max_bytes + 1)
        except OSError as error:
            raise self.error((), f"cannot be read ({error.strerror})", "Check the path") from None
        if len(content) > (most := self.max_bytes):
            size = f"{most // 2**20} MiB" if most >= 2**20 else f"{most // 2**10} KiB"
            raise self.error((), f"is larger than {size}", "Check the path, or keep less in it")
        return content

    def parse(self, content: bytes) -> Any:
        try:
            root = yaml.compose(content, yaml.BaseLoader)
            return root and self.value(root, ())
        except RecursionError:
            problem = f"is too deep: nested more than {self.max_depth} levels"
            raise self.error((), problem, "Flatten it") from None
        except yaml.reader.ReaderError as error:
            line = content.count(b"\n", 0, error.position) + 1
            problem, remedy = "is not UTF-8, or has a control character", "Save it as plain UTF-8"
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            problem = f"is not valid YAML ({error.problem})"
            remedy = (
                "Indent with plain spaces, and quote a value that holds a colon, comma or brace"
            )
        raise self.fault(problem, path=self.path, line=line, remedy=remedy)

    def value(self, node: yaml.Node, keys: Keys) -> Any:
        self._values += 1
        if len(keys) > self.max_depth:
            raise self.error(keys[:3], f"is too deep: over {self.max_depth} levels", "Flatten it")
        if self._values > self.max_values:
            problem = f"has over {self.max_values:,} values, with aliases written out"
            raise self.error(keys[:3], problem, "Use fewer aliases within aliases")
        if isinstance(node, yaml.SequenceNode):
            return [self.value(each, (*keys, str(at))) for at, each in enumerate(node.value)]
        is_mapping = isinstance(node, yaml.MappingNode)
        return self._pairs(node, keys) if is_mapping else self._text(node, keys)

    def _pairs(self, node: yaml.Node, keys: Keys) -> Row:
        found: Row = {}
        merged: Row = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or not key.value.strip():
                raise self.error(keys, "has a key that is no name", "Put its line's text in quotes")
            if key.value == "<<" and not key.style:
                for other in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(other, yaml.MappingNode):
                        raise self.error(keys, "merges no keys and values", "Write <<: *NAME")
                    merged = self.value(other, keys) | merged
                continue
            name = self._text(key, keys)
            self.lines[*keys, name] = key.start_mark.line + 1
            if name in found:
                raise self.error((*keys, name), "comes twice", "Rename or merge them")
            found[name] = self.value(value, (*keys, name))
        return merged | found

    def _text(self, node: yaml.Node, keys: Keys) -> str:
        # JSON writes an emoji as two escapes, which YAML leaves apart.
        text: str = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        if _NO_TEXT.search(text):
            raise self.error(keys, "has an escape that is no character", "Delete it")
        return text
