"""Classify, then count: label each distinct entry once, and run each question's SQL over those."""

import json
import logging
import re
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing

from sentiforge.errors import DataError
from sentiforge.eval.extract import extract
from sentiforge.eval.extract.decoration import unwrap
from sentiforge.models.base import Reply
from sentiforge.release import Release, Row
from sentiforge.seeding import digest
from sentiforge.sql import QueryError, SampleDatabase
from sentiforge.templates import render

log = logging.getLogger(__name__)


class EntryCounter:
    """`entry_items` are label items for the entries of the samples that `items` ask about."""

    def __init__(self, release: Release, items: Sequence[Row]) -> None:
        self._path = release.path
        datasets = {item["sample_id"]: item["dataset"] for item in items}
        about = release.manifest["datasets"]
        contexts = {x: render("aggregation/entry_context.j2", about=about[x]) for x in about}
        distinct: dict[str, Row] = {}
        self._samples: dict[str, list[Row]] = {}
        for entry in release.entries:
            if name := datasets.get(entry["sample_id"]):
                key = f"entry-{digest(name, entry['text'], entry['target'])[:16]}"
                if key not in distinct:
                    distinct[key] = _entry_item(key, entry, name, about[name], contexts[name])
                self._samples.setdefault(entry["sample_id"], []).append(distinct[key])
        self.entry_items = list(distinct.values())

    def replies(
        self, items: Sequence[Row], labelled: Mapping[str, Row]
    ) -> Generator[Reply, None, None]:
        """Each item's answer, from the latest row for each entry item."""
        labels = {x["id"]: _read_labels(x, labelled[x["id"]]) for x in self.entry_items}
        if unreadable := sum(found is None for found in labels.values()):
            log.warning(
                "%s of %s entries got no usable label, and count as having none.",
                *(f"{unreadable:,}", f"{len(labels):,}"),
            )
        asked: dict[str, list[Row]] = {}
        for item in items:
            asked.setdefault(item["sample_id"], []).append(item)
        for sample_id, questions in asked.items():
            entries = self._samples[sample_id]
            rows = (labelled[entry["id"]] for entry in entries)
            if failed := next((row for row in rows if row["outcome"] == "failed"), None):
                error = f"an entry failed: {failed.get('error')}"
                yield from (Reply(item["id"], None, "failed", error) for item in questions)
                continue
            table = [{"target": x["target"], "labels": labels[x["id"]]} for x in entries]
            with closing(SampleDatabase(table)) as database:
                yield from (self._reply(item, database) for item in questions)

    def _reply(self, item: Row, database: SampleDatabase) -> Reply:
        try:
            answer = database.answer(item["sql"], item["answer_type"])
        except QueryError as error:
            problem = f"the sql of {item['id']} {error}"
            raise DataError(problem, path=self._path, remedy="Validate the release") from error
        return Reply(item["id"], answer, "unparsed" if answer is None else "answered")


def _entry_item(key: str, entry: Row, dataset: str, about: Row, context: str) -> Row:
    target = "" if entry["target"] is None else f"Target: {entry['target']}\n"
    several, gold = about["family"] == "multi_label", entry.get("labels")
    return {
        "id": key,
        "context": context,
        "query": f"Text: {entry['text']}\n{target}Answer:",
        "answer_type": "labels" if several else "label",
        "answer": None if gold is None else json.dumps(gold) if several else gold[0],
        "choices": about["label_set"],
        "dataset": dataset,
        "text": entry["text"],
        "target": entry["target"],
    }


def _read_labels(item: Row, row: Row) -> list[str] | None:
    if (reply := row.get("prediction")) is None:
        return None
    parts = _split_list(reply, item["choices"]) if item["answer_type"] == "labels" else [reply]
    found = [extract(part, "label", item["choices"]) for part in parts]
    return None if None in found else [str(label) for label in found]


def _split_list(reply: str, choices: Sequence[str]) -> list[str]:
    text = unwrap(reply.strip())
    try:
        if isinstance(listed := json.loads(text), list):
            return [str(part) for part in listed]
    except (ValueError, RecursionError):
        pass
    if text in choices:
        return [text]
    return [] if text.lower() == "none" else re.split("[,;\n]+", text.strip("[]"))
