"""The checks that declarations share: of items about one text, and of items about a sample."""

from collections.abc import Iterator
from contextlib import closing

from sentiforge.entry_lines import BULLET, one_line
from sentiforge.records import Item
from sentiforge.release import Progress, Release, grouped
from sentiforge.sql import QueryError, SampleDatabase


def text_faults(release: Release) -> Iterator[str]:
    for item in release.items:
        if one_line(item["text"]) not in item["query"]:
            yield f"item {item['id']}: its query does not hold its text"


def sample_faults(release: Release, progress: Progress) -> Iterator[str]:
    """Each context must hold its sample, and each query must give its gold."""
    declaration, samples = release.declaration, release.samples()
    asked = grouped(release.items, "sample_id")
    for sample_id in sorted(samples.keys() - asked.keys()):
        yield f"sample {sample_id}: it has entries but no items"
    for done, (sample_id, items) in enumerate(asked.items(), 1):
        entries = samples.get(sample_id, [])
        if [entry["entry"] for entry in entries] != list(range(len(entries))):
            yield f"sample {sample_id}: its entries are not numbered from 0 in order"
        holds = {
            context: _holds(context, declaration.entry_block(entries, item))
            for context, (item, *_) in grouped(items, "context").items()
        }
        with closing(SampleDatabase(entries, declaration.entry_columns)) as database:
            for item in items:
                if item["size"] != len(entries):
                    fault = f"its size is {item['size']}, but its sample has {len(entries)} entries"
                elif not holds[item["context"]]:
                    fault = f"its context does not hold exactly the entries of {sample_id}"
                elif item["question"] not in item["query"]:
                    fault = "its query does not hold its question"
                else:
                    fault = "" if release.withheld else _gold_fault(item, database)
                if fault:
                    yield f"item {item['id']}: {fault}"
        progress("Recomputing gold", done, len(asked))


def _holds(context: str, block: str) -> bool:
    """Whether the context has the entries' lines in order, with no other entry beside them."""
    before, found, after = context.partition(f"\n{block}\n")
    return bool(found) and f"\n{BULLET}" not in f"\n{before}\n{after}"


def _gold_fault(item: Item, database: SampleDatabase) -> str:
    if item["sql"] is None:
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
