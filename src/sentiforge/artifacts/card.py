"""A release's README, written from its manifest and its declaration."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from sentiforge.artifacts import layout
from sentiforge.artifacts.withholding import recoverable
from sentiforge.core.errors import DataError
from sentiforge.core.release import Release
from sentiforge.records import Row
from sentiforge.templates import page_of, render

CARD_REMEDY = "Build the release again, or undo the edits to the top of its card"
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M")
_PARTS = re.compile(r"---\n(.*?)\n---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Card:
    header: Row
    body: str

    @property
    def text(self) -> str:
        header = yaml.safe_dump(self.header, sort_keys=False, allow_unicode=True)
        return f"---\n{header}---\n{self.body}"


def split_card(text: str) -> Card:
    parts = _PARTS.match(text)
    if not parts or not isinstance(header := yaml.safe_load(parts[1]), dict):
        raise ValueError("there are no keys between two lines of ---")
    return Card(header, parts[2])


def read_card(path: Path) -> Card:
    try:
        return split_card(path.read_text(encoding="utf-8"))
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise DataError(
            "is not UTF-8 text under a YAML header", path=layout.CARD, remedy=CARD_REMEDY
        ) from error


def write_card(release: Release) -> str:
    manifest, declaration = release.manifest, release.declaration
    repositories = {source["repository"]: source for source in manifest["sources"]}
    return render(
        "cards/withheld.md.j2" if release.withheld else f"{declaration.name}/card.md.j2",
        headlines=[] if release.withheld else declaration.rubric(release).headlines,
        pitch=page_of(release.benchmark)["pitch"],
        manifest=manifest,
        recoverable=recoverable(release) if release.withheld else [],
        front_matter=yaml.safe_dump(_front_matter(release), sort_keys=False),
        repositories=list(repositories.values()),
        unverified=sorted({s["repository"] for s in manifest["sources"] if not s["verified"]}),
        command=rebuild_command(manifest),
        unpacked={
            config: _megabytes(unpacked_bytes(getattr(release, config)))
            for config in layout.row_schemas(release)
        },
    )


def unpacked_bytes(rows: Sequence[Mapping[str, object]]) -> int:
    """The size of the rows in Arrow, where each has its own copy of a shared text."""
    text_bytes = cache(lambda text: 4 + len(text.encode(errors="replace")))

    def size(value: object) -> int:
        if isinstance(value, str):
            return text_bytes(value)
        if isinstance(value, list | tuple):
            return 4 + sum(map(size, value))
        return 4 if value is None else 8

    return sum(sum(map(size, row.values())) for row in rows)


def _megabytes(size: int) -> str:
    return f"about {size / 1e6:,.0f} MB" if size >= 1e6 else "under 1 MB"


def open_licence(manifest: Row) -> str | None:
    """The Hub's id of the open licence that every source is under, if there is one."""
    licences = {source.get("open_licence") for source in manifest["sources"]}
    return licences.pop() if len(licences) == 1 else None


def _front_matter(release: Release) -> Row:
    manifest = release.manifest
    return {
        "pretty_name": f"Sentiforge {release.benchmark}",
        "license": (open_licence(manifest) or "unknown") if manifest["sources"] else "mit",
        **({} if "corpus" in manifest["options"] else {"language": ["en"]}),
        "task_categories": ["text-classification"],
        "size_categories": [_SIZES[min(max(len(str(manifest["counts"]["items"])) - 3, 0), 4)]],
        "tags": [
            "sentiforge",
            "sentiment-analysis",
            *["synthetic"] * manifest["synthetic"],
        ],
        "configs": [
            {
                "config_name": config,
                **({"default": True} if config == "items" else {}),
                "data_files": [{"split": "test", "path": layout.data_file(config)}],
            }
            for config in layout.row_schemas(release)
        ],
    }


def rebuild_command(manifest: Row) -> str:
    seed = str(manifest["seed"]) if isinstance(manifest["seed"], int) else "SECRET_SEED"
    words = ["build-benchmark", manifest["benchmark"], "--seed", seed]
    if "imported" in manifest:
        words = ["sentiforge", "import", manifest["imported"]]
    for name, value in manifest["options"].items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        elif value is False and name == "disjoint":
            words.append("--no-disjoint")
        elif isinstance(value, dict):
            words += [flag, ",".join(f"{old}={new}" for old, new in value.items())]
        elif isinstance(value, list):
            words += [flag, ",".join(map(str, value))] if value else []
        elif value is not None and value is not False:
            words += [flag, str(value)]
    mirrored = any(source["revision"] == "local" for source in manifest["sources"])
    if mirrored and "corpus" not in manifest["options"]:
        words += ["--sources", "MIRROR"]
    return shlex.join(words)
