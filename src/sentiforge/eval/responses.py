"""Finds the replies in what other programs write: API responses, batch results and logs."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from sentiforge.core.errors import DataError
from sentiforge.eval.extract.decoration import without_reasoning
from sentiforge.records import Item
from sentiforge.tables import Cell, Table, as_text, read_table
from sentiforge.tables.table import mend_surrogates

CUT = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
BROKEN_OFF = ("content_filter", "refusal", "error", "abort", "failed", "cancelled")
MAX_LITERAL = 2**20

_WRITTEN_OUT = re.compile(r"""\s*(?:\[\s*){0,2}\{\s*["']""")
_RESPONSE_KEY = re.compile(r"""["'](?:generated_text|finish_reason|stop_reason|output_text)["']""")
# Qwen3.5's template opens the think block, so the reply shows no tag until the block closes.
_UNTAGGED_THINKING = re.compile(r"\s*(?:here(?:'s| is) a )?thinking process\b", re.I)
_TURN_MARK = (
    r"<\|(?:im_end|im_start|eot_id|start_header_id|end_header_id|end|start|assistant)\|>"
    r"|<(?:start|end)_of_turn>|\[/INST\]"
)
_NEXT_TURN = re.compile(
    rf"(?:\s|{_TURN_MARK})*+(?:(?:assistant|model)(?:<\|end_header_id\|>|(?=[\n<])))?"
)


class Content(NamedTuple):
    text: str = ""
    finish_reason: str = ""


FAILED = Content(finish_reason="error")


class SeveralRepliesError(ValueError):
    pass


def dig(value: Any, *path: str | int) -> Any:
    """None where the path leads nowhere: servers leave out or reshape any part."""
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def read_cell(cell: Cell, item: Item, *, delimited: bool) -> Content:
    """A cell of no known shape is the reply itself."""
    if type(cell) is bool and item.get("answer_type") == "yes_no":
        return Content("yes" if cell else "no")
    value = cell
    if isinstance(cell, str):
        if delimited and cell == "NA" and "na" not in map(str.lower, item.get("choices") or ()):
            return Content()
        # Elsewhere, text that looks like a classifier's output is what a language model wrote.
        if _WRITTEN_OUT.match(cell) and (
            _RESPONSE_KEY.search(cell) or (delimited and cell.lstrip().startswith("["))
        ):
            value = _literal(cell)
        else:
            return Content(_without_echo(cell, item))
    found = _content(value, item) if isinstance(value, list | dict) else None
    if found is None:
        return Content(_without_echo(as_text(cell), item))
    return found._replace(text=mend_surrogates(found.text))


def _literal(text: str) -> Any:
    """JSON, or the Python spelling in which pandas writes an object to CSV."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    if len(text) <= MAX_LITERAL:
        faults = ValueError, SyntaxError, TypeError, RecursionError, MemoryError
        with suppress(*faults), warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    return None


def _content(value: Any, item: Item) -> Content | None:
    if isinstance(value, list):
        return _of_list(value, item) if value else None
    if not isinstance(value, dict):
        return None
    if value.get("error"):
        return FAILED
    if "generated_text" in value:
        text = value["generated_text"]
        if isinstance(text, list):
            return _message(dig(text, -1))
        return Content(_without_echo(as_text(text), item))
    if isinstance(choices := value.get("choices"), list) and all(
        isinstance(choice, dict) for choice in choices
    ):
        return _only([_choice(choice, item) for choice in choices] or [FAILED])
    if value.get("object") == "response":
        messages = [x for x in _listed(value.get("output")) if dig(x, "type") == "message"]
        reason = dig(value, "incomplete_details", "reason") or value.get("status")
        return _message(messages[-1] if messages else {}, reason)
    if value.get("role") == "assistant":
        return _message(value, value.get("stop_reason"))
    if dig(value, "message", "role") == "assistant":
        return _message(value["message"], value.get("finish_reason") or value.get("done_reason"))
    if value.keys() == {"sequence", "labels", "scores"}:
        return _best(list(zip(_listed(value["labels"]), _listed(value["scores"]), strict=False)))
    return _of_list([value], item) if value.keys() == {"label", "score"} else None


def _of_list(values: list[Any], item: Item) -> Content | None:
    if len(values) == 1 and isinstance(dig(values, 0, 0), dict):
        values = values[0]
    if not all(isinstance(each, dict) for each in values):
        return None
    if all(each.keys() == {"label", "score"} for each in values):
        return _best([(each["label"], each["score"]) for each in values])
    if all("role" in each and "content" in each for each in values):
        return _message(values[-1])
    if all(each.get("type") in ("text", "thinking", "redacted_thinking") for each in values):
        return _message({"content": values})
    found = [_content(each, item) for each in values]
    return _only([each for each in found if each]) if all(found) else None


def _choice(choice: dict[str, Any], item: Item) -> Content:
    reason = choice.get("finish_reason") or choice.get("stop_reason")
    if choice.get("error"):
        return FAILED
    if "text" in choice:
        return Content(_without_echo(as_text(choice["text"]), item), as_text(reason))
    return _message(choice.get("message"), reason)


def _message(message: Any, reason: Any = None) -> Content:
    """Only the text blocks are the reply. Reasoning has blocks or keys of its own."""
    if not isinstance(message, dict) or message.get("role") in ("user", "system", "tool"):
        return FAILED
    content = message.get("content")
    blocks = _listed(content)
    if message.get("refusal") or any(dig(x, "type") == "refusal" for x in blocks):
        return FAILED
    if isinstance(content, list):
        texts = (dig(x, "text") for x in blocks if dig(x, "type") in ("text", "output_text"))
        content = "".join(map(as_text, texts))
    text, reason = as_text(content), as_text(reason)
    return Content("" if reason in CUT and spent_on_thinking(message, text) else text, reason)


def spent_on_thinking(message: dict[str, Any], text: str) -> bool:
    """Whether a reply that ended at its budget went on reasoning, and not on the answer."""
    answer = without_reasoning(text)
    apart = message.get("reasoning") or message.get("reasoning_content")
    outweighed = isinstance(apart, str) and len(apart.strip()) >= len(answer)
    reopened = "<think>" in text.rpartition("</think>")[2]
    return not answer or outweighed or reopened or bool(_UNTAGGED_THINKING.match(answer))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _only(replies: list[Content]) -> Content:
    if len(set(replies)) > 1:
        raise SeveralRepliesError
    return replies[0]


def _best(scored: list[tuple[Any, Any]]) -> Content | None:
    """The label with the highest score. A tie is no answer."""
    if not scored or not all(isinstance(score, int | float) for _, score in scored):
        return None
    top = max(score for _, score in scored)
    labels = {as_text(label) for label, score in scored if score == top}
    return Content(labels.pop() if len(labels) == 1 else "")


def _without_echo(text: str, item: Item) -> str:
    """What follows the item's own prompt, and the marks with which a chat template ends it."""
    query = item.get("query") or ""
    if not (asked := query.strip()) or asked not in text:
        return text
    _, echo, rest = text.partition((item.get("context", "") + query).strip())
    turn = _NEXT_TURN.match(rest)
    return rest[turn.end() :].lstrip() if echo and turn else text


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
