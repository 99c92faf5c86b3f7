"""Reads Shi et al.'s result files: a row for each question, a column for each sample and model."""

import re

from sentiforge.builders.text_analytics.published import DATASETS
from sentiforge.core.errors import DataError
from sentiforge.core.release import Release
from sentiforge.tables import Table

_RESULT = re.compile(r"res_(\d{1,6})_(\d{1,6})_(.+)", re.IGNORECASE)


def is_wide(table: Table) -> bool:
    return table.find("id") is None and any(_RESULT.fullmatch(x.strip()) for x in table.columns)


def read_wide(table: Table, release: Release) -> dict[str, dict[str, str]]:
    """Each model's replies by id. Rows join by data set and wording, never by position alone."""
    if release.manifest.get("imported") != "text-analytics":
        raise DataError(
            "answers the questions of Shi et al., which this release does not ask",
            path=table.path,
            remedy="Score it against what `sentiforge import text-analytics` writes",
        )
    if not len(table):
        raise DataError("has no predictions", path=table.path, remedy="Add a row for each question")
    ids = {(item["row"], item["size"], item["sample"]): item["id"] for item in release.items}
    rows = _question_rows(table, release)
    systems: dict[str, dict[str, str]] = {}
    for column in table.columns:
        if not (found := _RESULT.fullmatch(column.strip())):
            continue
        size, sample = int(found[1]), int(found[2])
        if (release.items[0]["row"], size, sample) not in ids:
            problem = f"the column {column!r} names a sample that the release lacks"
            raise DataError(problem, path=table.path, remedy="Rename or delete it")
        replies = zip(rows, table.text(column), strict=True)
        systems.setdefault(found[3], {}).update(
            (ids[row, size, sample], reply) for row, reply in replies
        )
    return systems


def _question_rows(table: Table, release: Release) -> list[int]:
    """The `row` of each line's question. Where a question is asked twice, its lines go in order."""
    waiting: dict[tuple[str, str], list[int]] = {}
    for row, item in sorted({item["row"]: item for item in release.items}.items()):
        waiting.setdefault((item["dataset"], " ".join(item["question"].split())), []).append(row)
    rows = []
    asked = zip(table.text("Dataset"), table.text("Question"), strict=True)
    for line, (dataset, question) in enumerate(asked):
        key = DATASETS.get(dataset.strip(), dataset.strip()), " ".join(question.split())
        if not waiting.get(key):
            problem = "is repeated" if key in waiting else "is not one of the release's"
            remedy = "Keep Dataset and Question as questions.csv has them"
            raise table.error(line, f"this question {problem}", remedy)
        rows.append(waiting[key].pop(0))
    return rows
