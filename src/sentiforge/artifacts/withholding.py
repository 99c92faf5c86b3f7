"""The public half of a release whose answers stay private."""

from sentiforge.artifacts import layout
from sentiforge.entry_lines import LABELS_SHOWN
from sentiforge.errors import UsageError
from sentiforge.release import Release, Row

# Lists of what may be seen, so that a column or field added later stays private until named here.
_EVERY_ITEM = ("id", "context", "query", "answer_type", "choices", "cluster")
_ITEM_COLUMNS = {
    "aggregation": (
        *("dataset", "family", "size", "sample", "sample_id", "question_id", "question_type"),
        *("question", "sql", "prompt_style"),
    ),
    "sentieval": ("dataset", "task", "family", "text", "target", "instruction_id", "shots"),
    "negation": ("text", "domain"),
}
_ENTRY_COLUMNS = ("sample_id", "entry", "text", "target")
_MANIFEST_FIELDS = (
    *("format_version", "benchmark", "version", "sentiforge_version"),
    *("options", "synthetic", "sources"),
)
_DATASET_FIELDS = ("family", "task", "credit", "description", "label_set", "meanings")


def withhold(release: Release) -> Release:
    """The prompts without anything that gives the gold away, under the same ids."""
    if release.withheld:
        return release
    private = release.manifest
    if not isinstance(private["seed"], str):
        raise UsageError(
            f"anyone can rebuild the answers from the seed {private['seed']}",
            path=release.path,
            remedy="Build with --seed random to withhold answers",
        )
    if release.benchmark == "aggregation" and private["options"].get("mix") != "varied":
        raise UsageError(
            "under --mix source the label counts are much the same whatever the seed",
            path=release.path,
            remedy="Build with --mix varied --seed random to withhold answers",
        )
    if LABELS_SHOWN in private["options"].get("prompt_style", ()):
        raise UsageError(
            f"{LABELS_SHOWN} prompts give the answers away",
            path=release.path,
            remedy="Build without that prompt style to withhold answers",
        )
    items = [_only(item, _EVERY_ITEM + _ITEM_COLUMNS[release.benchmark]) for item in release.items]
    if release.benchmark == "negation":
        # Even an opaque cluster groups a template's sentences, which mostly share one answer.
        items = [{**item, "cluster": item["id"]} for item in items]
    entries = [_only(entry, _ENTRY_COLUMNS) for entry in release.entries]
    manifest = {
        **_only(private, _MANIFEST_FIELDS),
        "seed": None,
        "withheld": True,
        **layout.summarise(items, entries),
        "datasets": {
            name: _only(about, _DATASET_FIELDS)
            for name, about in private.get("datasets", {}).items()
        },
        "private_fingerprint": release.fingerprint,
    }
    return Release(manifest, items, entries)


def _only(row: Row, names: tuple[str, ...]) -> Row:
    return {name: row[name] for name in names if name in row}
