"""The files of a release, and the manifest fields that follow from its rows."""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from sentiforge.core.release import Release
from sentiforge.records import EntryRow, Item, Row

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
CARD = "README.md"
EVAL_YAML = "eval.yaml"
SUBMISSIONS = "submissions"


def data_file(config: str) -> str:
    return f"data/{config}/test.parquet"


def schema_file(schema: str) -> str:
    return f"schemas/{schema}.schema.json"


FILE_PATTERNS = (MANIFEST, CARD, data_file("items"), data_file("entries"), schema_file("*"))


def is_release_file(name: str) -> bool:
    """Whether a release of any benchmark could have a file at this path."""
    return any(fnmatchcase(name, pattern) for pattern in FILE_PATTERNS)


def read_any_manifest(path: Path) -> Row:
    """Empty unless the file is a release's manifest, of whatever format version."""
    try:
        manifest = json.loads(path.read_bytes()) if path.is_file() else None
    except (OSError, ValueError, RecursionError):
        return {}
    is_ours = isinstance(manifest, dict) and {"format_version", "fingerprint"} <= manifest.keys()
    return dict(manifest or {}) if is_ours else {}


def manifest_in(folder: Path) -> Row:
    return read_any_manifest(folder / MANIFEST)


def builds_of(manifest: Row) -> list[str]:
    """The fingerprints that a submission may name: the build with the answers, then its parents."""
    own = manifest.get("private_fingerprint") or manifest["fingerprint"]
    return [own, *manifest.get("ancestors", ())]


def canary(manifest: Row) -> str:
    """The same for a build, its amendments and its withheld copies, which all name that build."""
    build = manifest.get("ancestors", builds_of(manifest))[0]
    return f"sentiforge canary GUID {uuid.uuid5(uuid.NAMESPACE_OID, build)}"


def row_schemas(release: Release) -> dict[str, list[str]]:
    """The schemas that each config's rows satisfy."""
    name, withheld = release.benchmark, release.withheld
    schemas = {"items": ["withheld-item"] if withheld else ["item", f"{name}-item"]}
    if release.declaration.has_entries:
        schemas["entries"] = ["withheld-entry" if withheld else f"{name}-entry"]
    return schemas


def summarise(items: Sequence[Item], entries: Sequence[EntryRow]) -> Row:
    """The manifest's `counts`, `digests` and `fingerprint`."""
    counts, digests = {"items": len(items)}, {"items": digest_rows(items)}
    if entries:
        counts["entries"] = len(entries)
        counts["samples"] = len({item["sample_id"] for item in items})
        counts["questions"] = len({item["question_id"] for item in items})
        digests["entries"] = digest_rows(entries)
    return {"counts": counts, "digests": digests, "fingerprint": fingerprint(digests)}


def fingerprint(digests: Mapping[str, str]) -> str:
    """Made of one digest for each config, so that scoring need not read the entries."""
    return _sha256(digests["items"] + digests.get("entries", ""))


def digest_rows(rows: Sequence[Mapping[str, Any]]) -> str:
    """SHA-256 of the rows as one canonical JSON list, each `context` replaced by its SHA-256."""
    encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=repr).encode
    hashed = cache(_sha256)
    short = ({**r, "context": hashed(r["context"])} if "context" in r else r for r in rows)
    digest, separator = hashlib.sha256(b"["), ""
    while batch := list(islice(short, 1_000)):
        digest.update((separator + encode(batch)[1:-1]).encode())
        separator = ","
    digest.update(b"]")
    return digest.hexdigest()


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
