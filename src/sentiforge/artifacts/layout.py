"""The files of a release, and the manifest fields that follow from its rows."""

import hashlib
import json
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import chain, islice

from sentiforge.release import Row

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
CARD = "README.md"


def data_file(config: str) -> str:
    return f"data/{config}/test.parquet"


def schema_file(schema: str) -> str:
    return f"schemas/{schema}.schema.json"


def is_release_file(name: str) -> bool:
    """Whether a release of any benchmark could have a file at this path."""
    ours = (MANIFEST, CARD, data_file("items"), data_file("entries"))
    return name in ours or fnmatchcase(name, schema_file("*"))


def row_schemas(benchmark: str) -> dict[str, list[str]]:
    """The schemas that each config's rows satisfy."""
    schemas = {"items": ["item", f"{benchmark}-item"]}
    if benchmark == "aggregation":
        schemas["entries"] = ["aggregation-entry"]
    return schemas


def count_rows(items: Sequence[Row], entries: Sequence[Row]) -> dict[str, int]:
    counts = {"items": len(items)}
    if entries:
        counts["entries"] = len(entries)
        counts["samples"] = len({item["sample_id"] for item in items})
        counts["questions"] = len({item["question_id"] for item in items})
    return counts


def fingerprint(items: Sequence[Row], entries: Sequence[Row]) -> str:
    """SHA-256 of all rows as one canonical JSON list, each `context` replaced by its SHA-256."""
    encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=repr).encode
    contexts = {
        context: hashlib.sha256(str(context).encode()).hexdigest()
        for context in {item["context"] for item in items}
    }
    rows = chain(({**item, "context": contexts[item["context"]]} for item in items), entries)
    digest, opening = hashlib.sha256(), "["
    while batch := list(islice(rows, 1_000)):
        digest.update((opening + encode(batch)[1:-1]).encode())
        opening = ","
    digest.update(b"]")
    return digest.hexdigest()
