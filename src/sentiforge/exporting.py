"""Writes a release as an lm-eval task, an Inspect task or plain prompts."""

import json
from collections.abc import Iterable
from pathlib import Path

from sentiforge.artifacts.exports import add_release, new_export
from sentiforge.artifacts.reading import open_release
from sentiforge.errors import DataError, UsageError
from sentiforge.eval.harness import MAX_TOKENS, Harness
from sentiforge.records import Item, Row
from sentiforge.release import Release, Where, filters_of
from sentiforge.templates import render

MAIN_FILES = {"lm-eval": "task.yaml", "inspect": "task.py", "jsonl": "prompts.jsonl"}


def export(
    release: str | Path | Release, to: str, out: str | Path, *, where: Where | None = None
) -> Path:
    """Export the items that `where` selects into the folder `out`, and return its main file.

    `to` is `lm-eval`, `inspect` or `jsonl`. Only an earlier export is ever replaced.
    """
    if to not in MAIN_FILES:
        raise UsageError(f"cannot export to {to!r}", remedy=f"Choose from: {', '.join(MAIN_FILES)}")
    release = open_release(release)
    if to != "jsonl" and release.withheld:
        raise DataError(
            f"its answers are withheld, so {to} could not score it",
            path=release.path,
            remedy="Export with --to jsonl, and send the predictions to its maintainer",
        )
    filters = filters_of(where)
    items = release.select(filters)
    with new_export(Path(out), release, {"to": to, "where": filters, "items": len(items)}) as new:
        if to == "jsonl":
            _write_prompts(items, new / MAIN_FILES[to])
        else:
            _write_task(Harness(release, filters), to, new)
    return Path(out) / MAIN_FILES[to]


def _write_prompts(items: Iterable[Item], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for item in items:
            # ASCII escapes keep U+2028 and its like from splitting a line in other readers.
            row = {"id": item["id"], "prompt": item["context"] + item["query"]}
            file.write(json.dumps(row) + "\n")


def _write_task(harness: Harness, to: str, folder: Path) -> None:
    add_release(harness.release, folder)
    values: Row = {"name": f"sentiforge_{harness.release.benchmark}", "max_tokens": MAX_TOKENS}
    templates = {"task.py": "inspect.py.j2"}
    if to == "lm-eval":
        templates = {"task.yaml": "lm_eval.yaml.j2", "hooks.py": "lm_eval.py.j2"}
        values["metrics"] = harness.higher_is_better()
    for name, template in templates.items():
        (folder / name).write_bytes(render(f"exports/{template}", **values).encode())
