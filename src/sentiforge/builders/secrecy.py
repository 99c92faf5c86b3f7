"""Builds that nobody else can repeat: a secret seed, and ids that say nothing."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sentiforge.builders.items import Draft
from sentiforge.errors import UsageError
from sentiforge.records import value_of
from sentiforge.seeding import digest


def resolve_seed(seed: int | str) -> int | str:
    """A whole number, or a secret: a new one for `random`, else one that `random` made before."""
    if seed == "random":
        return f"secret-{secrets.token_hex(32)}"
    if isinstance(seed, int) or re.fullmatch("secret-[0-9a-f]{64}", str(seed)):
        return seed
    if re.fullmatch("-?[0-9]{1,100}", str(seed)):
        return int(seed)
    raise UsageError("--seed takes a whole number, `random`, or the secret seed in a manifest")


def make_opaque(draft: Draft, seed: str, link_columns: Sequence[str]) -> Draft:
    """Hide ids, clusters and row order, which could each lead back to a source row or template."""

    def new_id(item_id: str) -> str:
        return f"item-{digest(seed, 'id', item_id)[:16]}-{item_id.rpartition('-')[2]}"

    items: list[Any] = []
    for item in draft.items:
        cluster = f"cluster-{digest(seed, 'cluster', item['cluster'])[:16]}"
        items.append({**item, "id": new_id(item["id"]), "cluster": cluster})
        for column in link_columns:
            items[-1][column] = (linked := value_of(item, column)) and new_id(linked)
    # A sample's items stay together, since they share a context.
    items.sort(key=lambda item: (item["sample_id"] if draft.entries else "", item["id"]))
    return replace(draft, items=items)
