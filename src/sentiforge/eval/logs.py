"""Turns batch results and other harnesses' logs into a table of `id` and `prediction`."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sentiforge.core.errors import DataError
from sentiforge.eval.completions import dig
from sentiforge.tables import Table, read_table

COLUMNS = ("id", "prediction")
_FAILED = {"error": True}


def read_rows(path: Path, encoding: str | None) -> Table:
    if path.suffix == ".eval" and path.is_file():
        return _inspect_table(path, _read_eval_log(path))
    return as_predictions(read_table(path, expect=COLUMNS, encoding=encoding))


def as_predictions(table: Table) -> Table:
    """A table of no other program's layout is returned as it is."""
    columns = dict(zip(table.columns, table.values, strict=True))
    if table.columns in (("1", "2"), ("1", "2", "3")):
        return replace(table, columns=(*COLUMNS, "outcome")[: len(columns)])
    if table.columns == COLUMNS and all(key in columns["id"] for key in ("eval", "plan")):
        # Inspect's log is one object, which reads as a row for each of its keys.
        log = dict(zip(table.text("id"), columns["prediction"], strict=True))
        return _inspect_table(table.path, log.get("samples"))
    if table.find("prediction") is not None:
        return table
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    if "custom_id" in columns and columns.keys() & {"response", "result", "error"}:
        return _table(table.path, columns["custom_id"], [*map(_batch_reply, rows)], table.lines)
    if "doc" in columns and "filtered_resps" in columns:
        ids = [dig(doc, "id") for doc in columns["doc"]]
        replies = [x[0] if isinstance(x, list) and x else x for x in columns["filtered_resps"]]
        return _table(table.path, ids, replies, table.lines)
    return table


def _table(path: Path, ids: list[Any], replies: list[Any], lines: Sequence[int]) -> Table:
    return Table(path, COLUMNS, [ids, replies], lines)


def _batch_reply(row: dict[str, Any]) -> Any:
    if result := row.get("result"):
        succeeded = dig(result, "type") == "succeeded"
        message = dig(result, "message")
        return {"role": "assistant", **message} if succeeded and type(message) is dict else _FAILED
    response = row.get("response")
    if row.get("error") or not response or dig(response, "status_code") not in (200, "200", None):
        return _FAILED
    if not isinstance(response, dict):
        return response
    body = response.get("body", response)  # Older vLLM gives the completion with no envelope.
    return body if dig(body, "choices") or dig(body, "object") == "response" else _FAILED


def _inspect_table(path: Path, samples: Any) -> Table:
    """Messages give a sample's number as its line."""
    if not samples or not isinstance(samples, list):
        raise DataError("is an Inspect log with no samples", path=path, remedy="Log the samples")
    replies = [
        _FAILED if dig(x, "error") else {"choices": dig(x, "output", "choices") or []}
        for x in samples
    ]
    return _table(path, [dig(x, "id") for x in samples], replies, range(1, len(samples) + 1))


def _read_eval_log(path: Path) -> list[dict[str, Any]]:
    remedy = "Score the JSON log that `inspect log convert --to json` writes"
    if find_spec("inspect_ai") is None:
        raise DataError("only Inspect can open an .eval log", path=path, remedy=remedy)
    read = import_module("inspect_ai.log").read_eval_log
    try:
        samples = read(str(path.absolute()), resolve_attachments=True).samples or ()
    except Exception as error:  # Inspect passes on whatever its archive and parser raise.
        problem = f"Inspect cannot read this log ({type(error).__name__})"
        raise DataError(problem, path=path, remedy="Check that it was copied whole") from error
    return [each.model_dump(include={"id", "output", "error"}) for each in samples]
