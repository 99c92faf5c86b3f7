"""What every builder shares: the columns that all items have, and the draft of a release."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

from sentiforge.records import EntryRow, Item, Row
from sentiforge.seeding import prompt_hash


@dataclass(frozen=True)
class Draft:
    """A builder's rows, and its part of the manifest."""

    version: str
    options: Row
    details: Row
    items: list[Item] = field(repr=False)
    entries: list[EntryRow] = field(default_factory=list, repr=False)
    sources: list[Row] = field(default_factory=list)
    synthetic: bool = False


def make_item(
    key: str,
    *,
    context: str,
    query: str,
    answer_type: str,
    answer: str,
    cluster: str,
    choices: Sequence[str] = (),
    **columns: object,
) -> Item:
    item = {
        "id": f"{key}-{prompt_hash(context, query)}",
        "context": context,
        "query": query,
        "answer_type": answer_type,
        "answer": answer,
        "choices": list(choices),
        "cluster": cluster,
        **columns,
    }
    return cast(Item, item)
