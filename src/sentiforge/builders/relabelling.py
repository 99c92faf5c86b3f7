"""Corrects the labels of entries, and gets each gold answer again from its item's sql."""

from collections.abc import Callable, Iterable
from contextlib import closing

from sentiforge.builders.fixes import Amended, Labelled, match_fixes, subject_of
from sentiforge.errors import DataError
from sentiforge.records import EntryRow, Item
from sentiforge.release import Release, grouped
from sentiforge.sql import QueryError, SampleDatabase
from sentiforge.tables import Table

Review = Callable[[Item, SampleDatabase], Item | None]
"""Finishes an item that has its new answer. None means that it has no single right answer."""


def relabel_entries(
    release: Release, table: Table, review: Review = lambda item, _: item
) -> Amended:
    asked = grouped(release.items, "sample_id")
    subjects = [
        subject_of(asked[entry["sample_id"]][0]["dataset"], entry["text"], entry["target"])
        for entry in release.entries
    ]
    pairs = list(zip(subjects, release.entries, strict=True))
    fixes = match_fixes(table, release, (Labelled(x, tuple(y["labels"] or ())) for x, y in pairs))
    entries: list[EntryRow] = []
    lines: dict[str, set[int]] = {}
    for subject, entry in pairs:
        if fix := fixes.get(subject):
            lines.setdefault(entry["sample_id"], set()).add(fix.line)
        entries.append({**entry, "labels": list(fix.labels)} if fix else entry)
    samples = grouped(entries, "sample_id")
    renewed: dict[str, Item] = {}
    for sample_id, touching in lines.items():
        columns = release.declaration.entry_columns
        with closing(SampleDatabase(samples[sample_id], columns)) as database:
            for item in asked[sample_id]:
                if (new := _answer_again(item, database, review)) is None:
                    raise DataError(
                        f"these fixes leave item {item['id']} with a tie or no answer",
                        path=table.path,
                        remedy=f"Its sample holds the texts of these lines: {_listed(touching)}. "
                        "Leave out those that it asks about, or build a new release",
                    )
                renewed[item["id"]] = new
    return Amended(fixes, [renewed.get(item["id"], item) for item in release.items], entries)


def _answer_again(item: Item, database: SampleDatabase, review: Review) -> Item | None:
    try:
        answer = database.answer(item["sql"] or "", item["answer_type"])
    except QueryError:
        return None
    return None if answer is None else review({**item, "answer": answer}, database)


def _listed(lines: Iterable[int], most: int = 30) -> str:
    ordered = sorted(lines)
    return ", ".join(map(str, ordered[:most])) + " and more" * (len(ordered) > most)
