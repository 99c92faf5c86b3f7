"""Writes a release as an lm-eval task, an Inspect task or plain prompts."""

import json
from collections.abc import Iterable
from pathlib import Path

from sentiforge.artifacts.reading import open_release
from sentiforge.artifacts.writing import FILE_MANAGER_LITTER, copy_release, staged, write_release
from sentiforge.errors import DataError, UsageError
from sentiforge.eval.harness import MAX_TOKENS, RECORD, RELEASE_FOLDER, Harness
from sentiforge.release import Release, Row, Where
from sentiforge.templates import render

MAIN_FILES = {"lm-eval": "task.yaml", "inspect": "task.py", "jsonl": "prompts.jsonl"}
_LITTER = {"__pycache__", *FILE_MANAGER_LITTER}


def export(
    release: str | Path | Release, to: str, out: str | Path, *, where: Where | None = None
) -> Path:
    """Export the items that `where` selects into the folder `out`, and return its main file.

    `to` is `lm-eval`, `inspect` or `jsonl`. Only an earlier export is ever replaced.
    """
    if to not in MAIN_FILES:
        raise UsageError(f"cannot export to {to!r}", remedy=f"Choose from: {', '.join(MAIN_FILES)}")
    out = Path(out)
    _check_replaceable(out)
    release = open_release(release)
    if to != "jsonl" and release.manifest.get("withheld"):
        raise DataError(
            f"its answers are withheld, so {to} could not score it",
            path=release.path,
            remedy="Export with --to jsonl, and send the predictions to its maintainer",
        )
    place = out.resolve()
    if release.path is not None and place.is_relative_to(release.path.resolve()):
        raise UsageError("lies inside the release", path=out, remedy="Choose another --out")
    filters = {
        column: [values] if isinstance(values, str) else sorted(map(str, values))
        for column, values in (where or {}).items()
    }
    items = release.select(filters)

    with staged(out) as new:
        if to == "jsonl":
            _write_prompts(items, new / MAIN_FILES[to])
        else:
            _write_task(Harness(release, filters), to, new)
        record = {
            "to": to,
            "benchmark": release.benchmark,
            "fingerprint": release.fingerprint,
            "where": filters,
            "items": len(items),
            "files": _files_in(new),
        }
        (new / RECORD).write_bytes(json.dumps(record, indent=2).encode() + b"\n")
    return out / MAIN_FILES[to]


def _files_in(folder: Path) -> list[str]:
    found = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
    return sorted(path.as_posix() for path in found if _LITTER.isdisjoint(path.parts))


def _check_replaceable(folder: Path) -> None:
    remedy = "Move it away, or choose another --out"
    if folder.exists() and not folder.is_dir():
        raise DataError("is a file, so it is not replaced", path=folder, remedy=remedy)
    if folder.resolve() == Path.cwd():
        raise UsageError(
            "is the working directory, which an export would replace",
            path=folder,
            remedy="Name a folder of its own with --out",
        )
    try:
        ours = {RECORD, *json.loads((folder / RECORD).read_bytes())["files"]}
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        ours = set()
    for name in _files_in(folder):
        if name not in ours:
            problem = "is no part of an earlier export, and replacing its folder would delete it"
            raise DataError(problem, path=folder / name, remedy=remedy)


def _write_prompts(items: Iterable[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for item in items:
            # ASCII escapes keep U+2028 and its like from splitting a line in other readers.
            row = {"id": item["id"], "prompt": item["context"] + item["query"]}
            file.write(json.dumps(row) + "\n")


def _write_task(harness: Harness, to: str, folder: Path) -> None:
    """The task reads its own copy of the release, which stores each context once."""
    if harness.release.path is None:
        write_release(harness.release, folder / RELEASE_FOLDER)
    else:
        copy_release(harness.release.path, folder / RELEASE_FOLDER)
    values: Row = {"name": f"sentiforge_{harness.release.benchmark}", "max_tokens": MAX_TOKENS}
    templates = {"task.py": "inspect.py.j2"}
    if to == "lm-eval":
        templates = {"task.yaml": "lm_eval.yaml.j2", "hooks.py": "lm_eval.py.j2"}
        values["metrics"] = harness.higher_is_better()
    for name, template in templates.items():
        (folder / name).write_bytes(render(f"exports/{template}", **values).encode())
