"""Traces an item in any prompt style to the same question in the standard style."""

from collections.abc import Callable
from functools import cache

from sentiforge.builders.aggregation.prompts import write_context, write_query
from sentiforge.core.release import Release
from sentiforge.core.seeding import prompt_hash
from sentiforge.corpora.corpus import LabelSchema
from sentiforge.records import Item


def question_key(item: Item) -> str:
    """The id without its style and hash."""
    return item["id"].rpartition("-")[0].removesuffix(f"-{item['prompt_style']}")


def standard_ids(release: Release) -> Callable[[Item], str]:
    """Gives the id that an item has in a standard build, which ends with that prompt's hash."""
    samples = release.samples()

    @cache
    def context(dataset: str, sample_id: str) -> str:
        about = release.manifest["datasets"][dataset]
        schema = LabelSchema(
            family=about["family"],
            description=about["description"],
            labels=tuple(about["label_set"]),
            meanings=about["meanings"],
        )
        return write_context(schema, samples[sample_id], "standard")

    def standard_id(item: Item) -> str:
        query = write_query(item["question"], item["answer_type"], "standard")
        ending = prompt_hash(context(item["dataset"], item["sample_id"]), query)
        return f"{question_key(item)}-{ending}"

    return standard_id
