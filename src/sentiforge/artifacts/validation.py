"""Checks everything that a release claims, and recomputes its gold."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from sentiforge.artifacts import layout
from sentiforge.artifacts.reading import integrity_faults, read_release, refuse_faults, row_faults
from sentiforge.core.release import Progress, Release, no_progress
from sentiforge.core.seeding import prompt_hash
from sentiforge.core.sql import read_tuples


def validate(release: str | Path | Release, *, progress: Progress = no_progress) -> Release:
    """Return the release if it is valid; else raise a `DataError` that names the items at fault."""
    if isinstance(release, Release):
        opened = release
        for config, schemas in layout.row_schemas(opened).items():
            refuse_faults(opened, row_faults(config, getattr(opened, config), schemas))
    else:
        opened = read_release(release)
    faults = chain(
        _file_faults(opened),
        _item_faults(opened),
        opened.declaration.check(opened, progress),
        # Last, since any changed row breaks the fingerprint, and the others say which.
        integrity_faults(opened),
    )
    refuse_faults(opened, faults)
    return opened


def _file_faults(release: Release) -> Iterator[str]:
    schemas = chain.from_iterable(layout.row_schemas(release).values())
    for name in (layout.CARD, *map(layout.schema_file, schemas)):
        if release.path and not (release.path / name).is_file():
            yield f"{name} is missing"


def _item_faults(release: Release) -> Iterator[str]:
    for item in release.items:
        if not item["id"].endswith(prompt_hash(item["context"], item["query"])):
            yield f"item {item['id']}: its id does not end with the hash of its prompt"
        if release.withheld:
            continue
        if item["answer_type"] == "label" and item["answer"] not in item["choices"]:
            yield f"item {item['id']}: its answer is not one of its choices"
        if item["answer_type"] == "tuples" and not _is_tuples(item["answer"]):
            yield f"item {item['id']}: its answer is not a JSON list of lists of strings"


def _is_tuples(answer: str) -> bool:
    tuples = read_tuples(answer)
    return tuples is not None and all(tuples)
