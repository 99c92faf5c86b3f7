"""Nested fields, and the exports of Label Studio and Prodigy, as plain columns."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sentiforge.core.errors import UsageError
from sentiforge.corpora.labels import listed, name_key
from sentiforge.corpora.options import CorpusOptions
from sentiforge.tables import Cell, Table, as_text
from sentiforge.tables.table import fold, mend_surrogates

log = logging.getLogger(__name__)

_VERDICTS = {"accept", "reject", "ignore"}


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


def nested_names(table: Table) -> list[str]:
    """The fields of the first row's objects, for a message."""
    return [
        f"{name}.{key}"
        for name, cells in zip(table.columns, table.values, strict=True)
        if cells and isinstance(cells[0], dict)
        for key in cells[0]
    ]


def _field(cell: Cell, keys: Sequence[str]) -> Cell:
    for key in keys:
        if isinstance(cell, str) and cell.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                cell = json.loads(cell)
        if isinstance(cell, dict):
            alike = (value for name, value in cell.items() if fold(str(name)) == fold(key))
            cell = cell[key] if key in cell else next(alike, None)
        elif isinstance(cell, list) and key.isdecimal() and int(key) < len(cell):
            cell = cell[int(key)]
        else:
            return None
    return mend_surrogates(cell) if isinstance(cell, str) else cell


def unpack_export(table: Table, options: CorpusOptions) -> tuple[Table, CorpusOptions]:
    """The table with a tool's labels as columns, and options that name them by default."""
    defaults: dict[str, object] = {}
    asked = options.label
    if controls := _label_studio_controls(table):
        if not asked and len(controls) > 1:
            raise UsageError(
                "its annotations answer several questions",
                path=table.path,
                remedy=f"Give --label one of {listed(f'annotations.{name}' for name in controls)}",
            )
        for control in controls:
            name = f"annotations.{control}"
            if not asked or name_key(name) in map(name_key, asked):
                table = _with_column(table, name, _agreed(table, control))
                defaults["label"] = [name]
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
        log.warning("Rows whose 'answer' is %s are kept, as if it were accept.", listed(odd))
    if not (rows := {row for row, verdict in enumerate(verdicts) if verdict in refused}):
        return table, rows
    log.warning(
        "Rows whose 'answer' is %s are left out: %s. If that column is no verdict on the label, "
        "rename it.",
        " or ".join(sorted(refused)),
        f"{len(rows):,}",
    )
    for name in labels:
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


def _label_studio_controls(table: Table) -> list[str]:
    if not (table.find("data") and table.find("annotations")):
        return []
    if set(map(type, table.column("data"))) != {dict}:
        return []
    annotations = (each for cell in table.column("annotations") for each in _objects(cell))
    return sorted({control for each in annotations for control, _ in _answers(each)})


def _objects(cell: Cell) -> list[dict[str, Cell]]:
    return [each for each in cell if isinstance(each, dict)] if isinstance(cell, list) else []


def _answers(annotation: dict[str, Cell]) -> Iterator[tuple[str, list[str]]]:
    """Choices and ratings of the whole text. One with a `start` is about a span."""
    for result in [] if annotation.get("was_cancelled") else _objects(annotation.get("result")):
        value = result.get("value")
        if isinstance(value, dict) and value.get("start") is None:
            chosen = value.get("choices") or value.get("rating")
            if chosen is not None:
                names = map(as_text, chosen if isinstance(chosen, list) else [chosen])
                yield as_text(result.get("from_name")), sorted(names)


def _agreed(table: Table, control: str) -> list[Cell]:
    answers = [
        {
            tuple(names)
            for annotation in _objects(cell)
            for name, names in _answers(annotation)
            if name == control and names
        }
        for cell in table.column("annotations")
    ]
    if split := sum(len(found) > 1 for found in answers):
        log.warning("Tasks whose annotations disagree count as unlabelled: %s.", f"{split:,}")
    agreed: list[Cell] = [list(*found) if len(found) == 1 else None for found in answers]
    if any(len(names) > 1 for names in agreed if names):
        return agreed
    return [names[0] if names else None for names in agreed]
