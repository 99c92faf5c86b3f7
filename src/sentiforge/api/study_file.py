"""Reads a study's YAML, and checks all that it can without building or sending anything."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from sentiforge.api.running import prices_of
from sentiforge.builders.text_analytics import TEXT_ANALYTICS
from sentiforge.core.errors import DataError, SentiforgeError, UsageError
from sentiforge.core.options import Options, flag, given_options
from sentiforge.core.release import Benchmark, benchmarks
from sentiforge.core.text import printable
from sentiforge.eval.options import ScoringOptions, SelectionOptions
from sentiforge.models import KINDS, LANGUAGE_MODELS, load_model
from sentiforge.models.options import RunOptions
from sentiforge.models.plan import refuse_unheeded
from sentiforge.records import Row

MAX_BYTES = 2**18
MAX_DEPTH = 20
MAX_VALUES = 50_000
"""With each alias written out."""
MAX_RUNS = 5_000
_NULLS = ("", "~", "null", "Null", "NULL")
_NO_TEXT = re.compile("[\0\ud800-\udfff]")
_SELECTION = SelectionOptions.model_fields

Keys = tuple[str, ...]


class Build(NamedTuple):
    benchmark: Benchmark
    options: Row


class Model(NamedTuple):
    spec: str
    options: dict[str | None, RunOptions]
    """By the prompt's name, which is None where prompts do not apply."""


class Files(NamedTuple):
    paths: dict[str, Path]
    """By the release's name."""
    options: ScoringOptions


class System(NamedTuple):
    group: str
    selection: SelectionOptions
    source: Model | Files


@dataclass
class StudyFile:
    """Its paths are relative to the working directory, which the caller sets to its folder."""

    shown: Path
    """Its path in messages."""
    title: str = ""
    limit: int | None = None
    where: dict[str, Row] = field(default_factory=dict)
    """By release, the filters that hold for every system."""
    releases: dict[str, Build | str] = field(default_factory=dict)
    systems: dict[str, System] = field(default_factory=dict)
    lines: dict[Keys, int] = field(default_factory=dict)
    values: int = 0

    def error(self, keys: Keys, problem: str, remedy: str | None = None) -> UsageError:
        known = (self.lines.get(keys[:end]) for end in range(len(keys), 0, -1))
        place = f"{printable('/'.join(keys)):.200}: " if keys else ""
        line = next(filter(None, known), None)
        return UsageError(place + problem, path=self.shown, line=line, remedy=remedy)

    @contextmanager
    def at(self, keys: Keys, kind: type[SentiforgeError] = UsageError) -> Iterator[None]:
        """Gives a wrong argument the line of the key that it names, or else of these keys."""
        try:
            yield
        except kind as error:
            if error.path == self.shown:
                raise
            named = (x.replace("-", "_") for x in re.findall(r"--([a-z-]+)", error.problem))
            keys = next(((*keys, x) for x in named if (*keys, x) in self.lines), keys)
            problem = SentiforgeError(error.problem, path=error.path, line=error.line).args[0]
            raise self.error(keys, as_keys(problem), as_keys(error.remedy or "")) from None

    def mapping(self, keys: Keys, value: Any, known: Collection[str] | None = None) -> Row:
        if not isinstance(value, dict | None):
            raise self.error(keys, "takes keys and values", "Write each as KEY: VALUE")
        for key in (value or ()) if known is not None else ():
            with self.at((*keys, key)):
                given_options({key: None}, known or ())
        return {k: v for k, v in (value or {}).items() if v is not None or known is None}

    def text(self, keys: Keys, value: Any) -> str:
        if not (isinstance(value, str) and value.strip()):
            raise self.error(keys, "takes text", "Write one value, in quotes if it has a colon")
        return value

    def existing(self, keys: Keys, value: Any) -> Path:
        if not os.path.exists(path := Path(self.text(keys, value)).expanduser()):  # noqa: PTH110
            raise self.error(keys, f"{value:.200} does not exist", "Paths start from this file")
        return path

    def options(self, keys: Keys, model: type[Options], values: Row) -> Row:
        """Checked, with each path one that exists."""
        values = dict(values)
        for name, value in values.items():
            if model.model_fields[name].annotation == Path | None:
                values[name] = self.existing((*keys, name), value)
        with self.at(keys):
            model.read(values)
        return values


def as_keys(text: str) -> str:
    """A message about flags, in the words of the file."""
    models = [each.options for each in benchmarks().values()]
    models += [RunOptions, ScoringOptions]
    names = {flag(name): name for model in models for name in model.model_fields}
    return re.sub(r"--[a-z-]+", lambda found: names.get(found[0], found[0]), text)


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
        raise DataError(problem, path=path, remedy="Name a study's YAML file") from None
    if len(content) > MAX_BYTES:
        raise UsageError("is larger than 256 KiB", path=path, remedy="Name a study's YAML file")
    return content


def read_study(path: Path, shown: Path, sources: Path | None) -> StudyFile:
    """`sources` is the mirror for a release that names none."""
    file = StudyFile(shown)
    known = ("title", "releases", "systems", "prompts", "limit")
    top = file.mapping((), _parse(file, _read_bytes(path)), known)
    file.title = file.text(("title",), top.get("title", shown.stem))
    releases, systems, prompts = (file.mapping((x,), top.get(x)) for x in known[1:4])
    for key, found in (("releases", releases), ("systems", systems)):
        if not found:
            raise file.error((key,), "names none", "Add one, as in the manual's page on studies")
    if len(releases) * len(systems) * max(len(prompts), 1) > MAX_RUNS:
        raise file.error((), f"asks for more than {MAX_RUNS:,} runs", "Split the study")
    file.limit = _selection(file, (), top).limit
    for name, value in releases.items():
        where = value.pop("where", None) if isinstance(value, dict) else None
        file.where[name] = _selection(file, ("releases", name), {"where": where}).where
    file.releases = {x: _release(file, ("releases", x), releases[x], sources) for x in releases}
    for name, value in prompts.items():
        # Every prompt is asked the same items, so that they can be compared.
        known_here = [x for x in RunOptions.model_fields if x not in _SELECTION]
        values = file.mapping(("prompts", name), value, known_here)
        prompts[name] = file.options(("prompts", name), RunOptions, values)
    file.systems = {x: _system(file, ("systems", x), systems[x], prompts) for x in systems}
    return file


def _selection(file: StudyFile, keys: Keys, values: Row) -> SelectionOptions:
    with file.at(keys):
        chosen = SelectionOptions.read({name: values.get(name) for name in _SELECTION})
        if chosen.limit is not None and chosen.limit < 1:
            raise UsageError("--limit must be 1 or more")
    return chosen


def _release(file: StudyFile, keys: Keys, value: Any, sources: Path | None) -> Build | str:
    if not isinstance(value, dict):
        return os.path.expanduser(file.text(keys, value))  # noqa: PTH111
    verb = "import" if "import" in value else "build"
    known = {x: each for x, each in benchmarks().items() if not each.imports_into}
    if verb == "import":
        known = {TEXT_ANALYTICS.name: TEXT_ANALYTICS}
    if verb not in value:
        file.mapping(
            keys, value, [verb, *(x for y in known.values() for x in y.options.model_fields)]
        )
        raise file.error(keys, "names no benchmark", f"Add build: with one of {', '.join(known)}")
    if (name := file.text((*keys, verb), value[verb])) not in known:
        raise file.error(
            (*keys, verb), f"cannot be {name!r:.60}", f"Choose from: {', '.join(known)}"
        )
    model = known[name].options
    values = file.mapping(keys, value, [verb, "where", *model.model_fields])
    del values[verb]
    if "corpus" in values:
        file.text((*keys, "corpus"), values["corpus"])
    values = file.options(keys, model, values)
    if sources and "sources" in model.model_fields:
        values.setdefault("sources", sources)
    return Build(known[name], values)


def _system(file: StudyFile, keys: Keys, value: Any, prompts: Row) -> System:
    value = {"model": value} if isinstance(value, str) else value
    is_read = isinstance(value, dict) and "predictions" in value
    if is_read and "model" in value:
        raise file.error(keys, "has both a model and predictions", "Make two systems of it")
    own = ScoringOptions.model_fields if is_read else RunOptions.model_fields
    values = file.mapping(keys, value, ["model", "predictions", "group", *own])
    group = file.text((*keys, "group"), values.pop("group")) if "group" in values else ""
    selection = _selection(file, keys, values)
    limits = filter(None, (file.limit, selection.limit))  # No more than the study scores.
    selection = selection.replace(limit=min(limits, default=None))
    values = {name: x for name, x in values.items() if name not in _SELECTION}
    if "predictions" in values:
        return System(group, selection, _files(file, keys, values))
    if "model" not in values:
        raise file.error(
            keys, "has no model or predictions", 'Add one, as in model: "lexicon:vader"'
        )
    return System(group, selection, _model(file, keys, values, prompts))


def _files(file: StudyFile, keys: Keys, values: Row) -> Files:
    at = (*keys, "predictions")
    named = values.pop("predictions")
    if not (named and isinstance(named, dict)):
        raise file.error(at, "takes a file for each release", "Write {RELEASE: FILE}")
    paths = {x: file.existing((*at, x), named[x]) for x in file.mapping(at, named, file.releases)}
    return Files(paths, ScoringOptions.read(file.options(keys, ScoringOptions, values)))


def _model(file: StudyFile, keys: Keys, values: Row, prompts: Row) -> Model:
    spec = file.text((*keys, "model"), values.pop("model"))
    kind, _, name = spec.partition(":")
    if kind not in KINDS or not name:
        remedy = f"Start it with one of: {', '.join(f'{known}:' for known in KINDS)}"
        raise file.error((*keys, "model"), f"takes KIND:NAME, not {spec!r:.60}", remedy)
    values = file.options(keys, RunOptions, values)
    own = RunOptions.read(values)
    crossed: dict[str | None, RunOptions] = {}
    for prompt, added in prompts.items() if kind in LANGUAGE_MODELS else ():
        with file.at(("prompts", prompt)):
            crossed[prompt] = RunOptions.read({**values, **added})
    with file.at(keys):
        prices_of(own)
    try:
        model = load_model(spec, own)
    except SentiforgeError:  # What this machine lacks fails this system alone, when it runs.
        return Model(spec, crossed or {None: own})
    for at, options in ((keys, own), *((("prompts", str(x)), crossed[x]) for x in crossed)):
        with file.at(at):
            refuse_unheeded(options, spec, model)
    return Model(spec, crossed or {None: own})


def _parse(file: StudyFile, content: bytes) -> Any:
    try:
        return _plain(file, yaml.compose(content, yaml.BaseLoader), (), 0)
    except RecursionError:
        raise file.error((), f"is nested more than {MAX_DEPTH} deep", "Flatten it") from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        problem, remedy = "is not UTF-8, or has a control character", "Save it as plain UTF-8"
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = f"is not valid YAML ({error.problem})"
        remedy = (
            "Use plain spaces, not tabs or no-break ones, and quote a value with a colon or comma"
        )
    raise UsageError(problem, path=file.shown, line=line, remedy=remedy)


def _plain(file: StudyFile, node: yaml.Node | None, keys: Keys, depth: int) -> Any:
    """Values stay text, as flags are, since YAML would read the label `no` as false."""
    file.values += 1
    if depth > MAX_DEPTH or file.values > MAX_VALUES:
        problem = f"has over {MAX_VALUES:,} values or {MAX_DEPTH} levels, with aliases written out"
        raise file.error(keys[:3], problem, "Use fewer aliases within aliases")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(file, each, keys, depth + 1) for each in node.value]
    if isinstance(node, yaml.MappingNode):
        return _pairs(file, node, keys, depth + 1)
    if node is None or (not getattr(node, "style", None) and node.value in _NULLS):
        return None
    if "extra_body" in keys[2:3] and len(keys) > 3 and not getattr(node, "style", None):
        with suppress(ValueError):  # A server tells 1 from "1".
            return json.loads(node.value.lower())
    return _text(file, node, keys)


def _pairs(file: StudyFile, node: yaml.MappingNode, keys: Keys, depth: int) -> Row:
    found: Row = {}
    merged: Row = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or not key.value.strip():
            raise file.error(keys, "has a key that is no name", "Write a name, in quotes")
        if key.value == "<<" and not key.style:
            others = _plain(file, value, keys, depth)
            for other in others if isinstance(others, list) else [others]:
                merged = file.mapping(keys, other) | merged
            continue
        name = _text(file, key, keys)
        file.lines[*keys, name] = key.start_mark.line + 1
        if name in found:
            raise file.error((*keys, name), "comes twice", "Rename or merge them")
        found[name] = _plain(file, value, (*keys, name), depth)
    return merged | found


def _text(file: StudyFile, node: yaml.Node, keys: Keys) -> str:
    # JSON writes an emoji as two escapes, which YAML leaves apart.
    text: str = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if _NO_TEXT.search(text):
        raise file.error(keys, "has an escape that is no character", "Delete it")
    return text
