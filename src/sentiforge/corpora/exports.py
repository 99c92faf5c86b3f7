"""Nested fields, and annotators' answers and the exports of labelling tools, as plain columns."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from sentiforge.core.errors import UsageError
from sentiforge.corpora.labels import BITS, as_list, gaps_among, listed, name_key
from sentiforge.corpora.options import CorpusOptions
from sentiforge.tables import Cell, Table, as_text
from sentiforge.tables.table import fold, mend_surrogates

log = logging.getLogger(__name__)

_VERDICTS = {"accept", "reject", "ignore"}
_UNSENT = {"discarded", "draft", "skipped", "pending", "rejected", "cancelled"}
_BY_ANNOTATOR = re.compile(r"responses|annotator|rater|votes|judge?ments|workers", re.IGNORECASE)


def _with_column(table: Table, name: str, cells: list[Cell]) -> Table:
    """Adds the column, or replaces its cells."""
    if found := table.find(name):
        pairs = zip(table.columns, table.values, strict=True)
        return replace(table, values=[cells if each == found else old for each, old in pairs])
    return replace(table, columns=(*table.columns, name), values=[*table.values, cells])


def with_nested(table: Table, names: Iterable[str]) -> Table:
    """A column whose own name has the dots comes first. A field that no row has is not added."""
    for name in names:
        parts = name.split(".")
        if len(parts) == 1 or table.find(name):
            continue
        for depth in range(len(parts) - 1, 0, -1):
            if parent := table.find(".".join(parts[:depth])):
                cells = [_field(cell, parts[depth:]) for cell in table.column(parent)]
                if any(cell is not None for cell in cells):
                    table = _with_column(table, name.strip(), cells)
                break
    return table


def all_names(table: Table) -> Iterator[str]:
    """The columns, and then the fields of the first row's objects, for a message."""
    yield from table.columns
    for name, cells in zip(table.columns, table.values, strict=True):
        if cells and isinstance(cells[0], dict):
            yield from (f"{name}.{key}" for key in cells[0])


def _field(cell: Cell, keys: Sequence[str]) -> Cell:
    for depth, key in enumerate(keys):
        if isinstance(cell, str) and cell.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                cell = json.loads(cell)
        if isinstance(cell, dict):
            alike = (value for name, value in cell.items() if fold(str(name)) == fold(key))
            cell = cell[key] if key in cell else next(alike, None)
        elif isinstance(cell, list) and key.isdecimal() and int(key) < len(cell):
            cell = cell[int(key)]
        elif not key.isdecimal() and (objects := _objects(cell)):
            sent = (each for each in objects if fold(as_text(each.get("status"))) not in _UNSENT)
            return [x for each in sent if (x := _field(each, keys[depth:])) is not None] or None
        else:
            return None
    return mend_surrogates(cell) if isinstance(cell, str) else cell


def unpack_export(table: Table, options: CorpusOptions) -> tuple[Table, CorpusOptions]:
    """The table with a tool's labels as columns, and options that name them by default."""
    defaults: dict[str, object] = {}
    asked = options.label
    if questions := _label_studio_answers(table):
        if not asked and len(questions) > 1:
            remedy = f"Give --label one of {listed(sorted(questions))}"
            raise UsageError("answers several questions", path=table.path, remedy=remedy)
        for name, answers in questions.items():
            if not asked or name_key(name) in map(name_key, asked):
                agreed = _agreed(answers[row] for row in range(len(table)))
                table, defaults["label"] = _with_column(table, name, agreed), [name]
        if not options.text:
            data = table.column("data")[0]
            fields = [key for key, value in data.items() if isinstance(value, str)]
            text = f"data.{fields[0] if len(fields) == 1 else 'text'}"
            table, defaults["text"] = with_nested(table, [text]), text
    elif not asked and _verdicts(table) and table.find("accept"):
        defaults["label"] = ["accept"]  # Prodigy's `label` is then only the question's title.
    return table, options.replace(**defaults)


def without_rejected(table: Table, labels: Sequence[str]) -> tuple[Table, set[int]]:
    """Blanks the labels that Prodigy's `answer` does not accept, and gives their rows."""
    verdicts = _verdicts(table)
    refused = {"reject", "ignore"}
    if table.find("answer") in labels:
        refused = {"ignore"} if table.find("_task_hash") else set()
    elif odd := sorted(set(verdicts) - _VERDICTS - {""}):
        problem = f"the verdict {listed(odd[:1])} in 'answer' is not accept, reject or ignore"
        raise table.error(verdicts.index(odd[0]), problem, "Correct it, or rename the column")
    rows = {row for row, verdict in enumerate(verdicts) if verdict in refused}
    for name in labels if rows else ():
        pairs = zip(verdicts, table.column(name), strict=True)
        table = _with_column(table, name, [None if v in refused else cell for v, cell in pairs])
    return table, rows


def _verdicts(table: Table) -> list[str]:
    if not table.find("answer"):
        return []
    written = table.text("answer")
    keys = {cell: name_key(cell).rstrip(".") for cell in set(written)}
    cells = [keys[cell] for cell in written]
    # One mistyped verdict must not turn every rejected row into gold.
    return cells if sum(cell in _VERDICTS for cell in cells) * 2 > sum(map(bool, cells)) else []


def _label_studio_answers(table: Table) -> dict[str, dict[int, list[Cell]]]:
    """By question and row, each annotator's choices or rating of the whole text."""
    found: dict[str, dict[int, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    is_export = table.find("data") and table.find("annotations")
    if not is_export or set(map(type, table.column("data"))) != {dict}:
        return found
    for row, cell in enumerate(table.column("annotations")):
        sent = (each for each in _objects(cell) if not each.get("was_cancelled"))
        for result in (result for each in sent for result in _objects(each.get("result"))):
            value = result.get("value")
            if isinstance(value, dict) and value.get("start") is None:  # Else it is about a span.
                chosen = value.get("choices") or value.get("rating")
                if chosen is not None:
                    names = sorted(map(as_text, chosen if isinstance(chosen, list) else [chosen]))
                    found[f"annotations.{as_text(result.get('from_name'))}"][row].append(names)
    return found


def _objects(cell: Cell) -> list[dict[str, Cell]]:
    return [each for each in cell if isinstance(each, dict)] if isinstance(cell, list) else []


def with_agreed(table: Table, column: str, separator: str | None) -> Table:
    """Where a list has an answer for each annotator, the label that they all gave.

    Its name shows that, or its repeats do, since a set of labels has none.
    """
    cells = table.text(column)
    lists = {x: as_list(x) or (x.split(separator) if separator else []) for x in set(cells)}
    long = {cell: [*map(as_text, items)] for cell, items in lists.items() if len(items) > 1}
    if not any(lists.values()) or any(map(_objects, lists.values())):
        return table
    if not _BY_ANNOTATOR.search(column):
        repeats = [len(set(long[cell])) < len(long[cell]) for cell in cells if cell in long]
        flags = all(name_key(item) in BITS for items in long.values() for item in items)
        if flags or sum(repeats) < max(2, len(repeats) / 4):
            return table
    found = table.find(f"{column}.status")
    states = map(as_list, table.text(found)) if found else [None] * len(cells)
    gaps = gaps_among({as_text(item) for items in lists.values() for item in items})
    answers = (
        [
            item
            for item, state in zip_longest(lists[cell] or [cell], said or ())
            if fold(as_text(state)) not in _UNSENT and as_text(item) not in {"", "[]", *gaps}
        ]
        for cell, said in zip(cells, states, strict=True)
    )
    return _with_column(table, column, _agreed(answers))


def _agreed(rows: Iterable[list[Cell]]) -> list[Cell]:
    """An answer is a label or a list of them. A row with two different ones gets None."""
    agreed: list[Cell] = []
    disputed = 0
    for answers in rows:
        sets = [answer if isinstance(answer, list) else [answer] for answer in answers]
        different = {frozenset(name_key(as_text(name)) for name in names) for names in sets}
        agreed.append(sets[0] if len(different) == 1 else None)
        disputed += len(different) > 1
    if disputed:
        log.info("Rows whose annotators disagree count as unlabelled: %s.", f"{disputed:,}")
    return agreed
