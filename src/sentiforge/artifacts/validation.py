"""Checks everything that a release claims, and recomputes its gold."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

from sentiforge.answers import read_tuples
from sentiforge.artifacts import layout
from sentiforge.artifacts.reading import integrity_faults, read_release, refuse_faults
from sentiforge.entry_lines import BULLET, entry_block, one_line
from sentiforge.release import Progress, Release, Row, no_progress
from sentiforge.seeding import prompt_hash
from sentiforge.sql import QueryError, SampleDatabase


def validate(release: str | Path, *, progress: Progress = no_progress) -> Release:
    """Return the release if it is valid; else raise a `DataError` that names the items at fault."""
    opened = read_release(release)
    faults = chain(
        _file_faults(opened),
        _item_faults(opened),
        _sample_faults(opened, progress) if opened.entries else (),
        _negation_faults(opened) if "control_id" in opened.items[0] else (),
        # Last, since any changed row breaks the fingerprint, and the others say which.
        integrity_faults(opened),
    )
    refuse_faults(opened, faults)
    return opened


def _file_faults(release: Release) -> Iterator[str]:
    schemas = chain.from_iterable(layout.row_schemas(release.manifest).values())
    for name in (layout.CARD, *map(layout.schema_file, schemas)):
        if release.path and not (release.path / name).is_file():
            yield f"{name} is missing"


def _item_faults(release: Release) -> Iterator[str]:
    for item in release.items:
        if not item["id"].endswith(prompt_hash(item["context"], item["query"])):
            yield f"item {item['id']}: its id does not end with the hash of its prompt"
        if "text" in item and one_line(item["text"]) not in item["query"]:
            yield f"item {item['id']}: its query does not hold its text"
        if release.withheld:
            continue
        if item["answer_type"] == "label" and item["answer"] not in item["choices"]:
            yield f"item {item['id']}: its answer is not one of its choices"
        if item["answer_type"] == "tuples" and not _is_tuples(item["answer"]):
            yield f"item {item['id']}: its answer is not a JSON list of lists of strings"


def _negation_faults(release: Release) -> Iterator[str]:
    controls = {item["id"] for item in release.items if item["subset"] == "control"}
    for item in release.items:
        if item["answer"] not in item["accepted"]:
            yield f"item {item['id']}: its answer is not among those accepted"
        if item["subset"] == "core" and item["control_id"] not in controls:
            yield f"item {item['id']}: its control_id names no control"


def _is_tuples(answer: str) -> bool:
    tuples = read_tuples(answer)
    return tuples is not None and all(tuples)


def _sample_faults(release: Release, progress: Progress) -> Iterator[str]:
    samples = release.samples()
    asked: dict[str, list[Row]] = {}
    for item in release.items:
        asked.setdefault(item["sample_id"], []).append(item)
    for sample_id in sorted(samples.keys() - asked.keys()):
        yield f"sample {sample_id}: it has entries but no items"
    for done, (sample_id, items) in enumerate(asked.items(), 1):
        entries = samples.get(sample_id, [])
        if [entry["entry"] for entry in entries] != list(range(len(entries))):
            yield f"sample {sample_id}: its entries are not numbered from 0 in order"
        contexts = {(item["context"], item["prompt_style"]) for item in items}
        holds = {pair: _holds(*pair, entries) for pair in contexts}
        with closing(SampleDatabase(entries)) as database:
            for item in items:
                if item["size"] != len(entries):
                    fault = f"its size is {item['size']}, but its sample has {len(entries)} entries"
                elif not holds[item["context"], item["prompt_style"]]:
                    fault = f"its context does not hold exactly the entries of {sample_id}"
                elif item["question"] not in item["query"]:
                    fault = "its query does not hold its question"
                else:
                    fault = "" if release.withheld else _gold_fault(item, database)
                if fault:
                    yield f"item {item['id']}: {fault}"
        progress("Recomputing gold", done, len(asked))


def _holds(context: str, style: str, entries: Sequence[Row]) -> bool:
    """Whether the context has the entries' lines in order, with no other entry beside them."""
    before, found, after = context.partition(f"\n{entry_block(entries, style)}\n")
    return bool(found) and f"\n{BULLET}" not in f"\n{before}\n{after}"


def _gold_fault(item: Row, database: SampleDatabase) -> str:
    if item["gold_status"] == "unchecked":
        return ""
    try:
        recomputed = database.answer(item["sql"], item["answer_type"])
    except QueryError as error:
        return f"its sql {error}"
    if recomputed != item["answer"]:
        return f"its answer is {item['answer']}, but its sql gives {recomputed or 'NULL'}"
    if item["answer_type"] == "number" and int(item["answer"]) > item["size"]:
        return f"its answer, {item['answer']}, is larger than its sample"
    return ""
