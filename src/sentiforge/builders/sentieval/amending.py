"""Corrects the rows whose answer is a label."""

import re
from collections.abc import Iterator, Sequence

from sentiforge.builders.amending import Labelled, match_fixes, subject_of
from sentiforge.builders.sentieval.builder import describe_dataset
from sentiforge.builders.sentieval.tasks import Case, Dataset
from sentiforge.core.release import Release, grouped
from sentiforge.records import Amended, Item, Row, Subject
from sentiforge.tables import Table

_EXAMPLE = re.compile(r"^Text: (.*)\n((?:(?!Answer:)\w+: .*\n)*)Answer: ", re.MULTILINE)
_SHOWN = "is a few-shot example, so its label is shown in prompts, which have to stay as they are"
_TUPLES = "has tuples for its answer, and only labels can be corrected"


def amend_sentieval(release: Release, table: Table) -> Amended:
    fixes = match_fixes(table, release, _labelled(release))
    items: list[Item] = [
        {**item, "answer": fix.labels[0]} if (fix := fixes.get(_subject(item))) else item
        for item in release.items
    ]
    datasets, asked = dict(release.manifest["datasets"]), grouped(items, "dataset")
    for name in {subject.dataset for subject in fixes}:
        datasets[name] = _described_again(name, datasets[name], asked[name])
    return Amended(fixes, items, details={"datasets": datasets})


def _subject(item: Item) -> Subject:
    return subject_of(item["dataset"], item["text"], item["target"])


def _labelled(release: Release) -> Iterator[Labelled]:
    for item in release.items:
        barred = "" if item["answer_type"] == "label" else _TUPLES
        yield Labelled(_subject(item), (item["answer"],), barred)
    for dataset, context in dict.fromkeys((x["dataset"], x["context"]) for x in release.items):
        for text, fields in _EXAMPLE.findall(context):
            target = " vs. ".join(line.partition(": ")[2] for line in fields.splitlines())
            yield Labelled(subject_of(dataset, text, target or None), barred=_SHOWN)


def _described_again(name: str, about: Row, items: Sequence[Item]) -> Row:
    tests = list({x["row"]: Case(x["row"], x["text"], (), x["answer"]) for x in items}.values())
    dataset = Dataset(name, about["family"], about["task"], about["label_set"], (), tests, ())
    return about | describe_dataset(dataset)
