"""Builds that nobody else can repeat: a secret seed, and ids that say nothing."""

import re
import secrets
from dataclasses import replace

from sentiforge.builders.items import Draft
from sentiforge.errors import UsageError
from sentiforge.seeding import digest


def resolve_seed(seed: int | str) -> int | str:
    """A whole number, or a secret: a new one for `random`, else one that `random` made before."""
    if seed == "random":
        return f"secret-{secrets.token_hex(32)}"
    if isinstance(seed, int) or re.fullmatch("secret-[0-9a-f]{64}", seed):
        return seed
    if re.fullmatch("-?[0-9]{1,100}", seed):
        return int(seed)
    raise UsageError("--seed takes a whole number, `random`, or the secret seed in a manifest")


def make_opaque(draft: Draft, seed: str) -> Draft:
    """Hide ids, clusters and row order, which could each lead back to a source row or template."""

    def new_id(item_id: str) -> str:
        return f"item-{digest(seed, 'id', item_id)[:16]}-{item_id.rpartition('-')[2]}"

    items = []
    for item in draft.items:
        cluster = f"cluster-{digest(seed, 'cluster', item['cluster'])[:16]}"
        items.append({**item, "id": new_id(item["id"]), "cluster": cluster})
        if item.get("control_id"):
            items[-1]["control_id"] = new_id(item["control_id"])
    # A sample's items stay together, since they share a context.
    items.sort(key=lambda item: (item.get("sample_id", ""), item["id"]))
    return replace(draft, items=items)
