"""What labelling tools say about their own rows."""

import logging
from collections.abc import Iterator

from sentiforge.core.errors import UsageError
from sentiforge.corpora.columns import Columns, with_column, with_nested
from sentiforge.corpora.labels import listed, name_key
from sentiforge.corpora.options import CorpusOptions
from sentiforge.tables import Cell, Table, as_text

log = logging.getLogger(__name__)

_VERDICTS = {"accept", "reject", "ignore"}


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
                table = with_column(table, name, _agreed(table, control))
                defaults["label"] = [name]
        if not options.text:
            data = table.column("data")[0]
            fields = [key for key, value in data.items() if isinstance(value, str)]
            text = f"data.{fields[0] if len(fields) == 1 else 'text'}"
            table, defaults["text"] = with_nested(table, [text]), text
    elif not asked and _verdicts(table) and table.find("accept"):
        defaults["label"] = ["accept"]  # Prodigy's `label` is then only the question's title.
    return table, options.replace(**defaults)


def without_rejected(table: Table, columns: Columns) -> tuple[Table, set[int]]:
    """Blanks the labels that Prodigy's `answer` does not accept, and gives their rows."""
    verdicts = _verdicts(table)
    refused = {"reject", "ignore"}
    if table.find("answer") in columns.labels:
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
    for name in columns.labels:
        pairs = zip(verdicts, table.column(name), strict=True)
        table = with_column(table, name, [None if v in refused else cell for v, cell in pairs])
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
