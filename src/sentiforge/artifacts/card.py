"""A release's README, written from its manifest alone."""

import shlex

import yaml

from sentiforge.artifacts import layout
from sentiforge.release import Row
from sentiforge.templates import render


def write_card(manifest: Row) -> str:
    repositories = {source["repository"]: source for source in manifest["sources"]}
    return render(
        f"cards/{manifest['benchmark']}.md.j2",
        manifest=manifest,
        front_matter=yaml.safe_dump(_front_matter(manifest), sort_keys=False),
        repositories=list(repositories.values()),
        unverified=sorted({s["repository"] for s in manifest["sources"] if not s["verified"]}),
        command=rebuild_command(manifest),
    )


def _front_matter(manifest: Row) -> Row:
    benchmark = manifest["benchmark"]
    return {
        "pretty_name": f"Sentiforge {benchmark}",
        "license": "unknown" if manifest["sources"] else "mit",
        "language": ["en"],
        "task_categories": ["text-classification"],
        "tags": ["sentiforge", "sentiment-analysis", *["synthetic"] * manifest["synthetic"]],
        "configs": [
            {
                "config_name": config,
                **({"default": True} if config == "items" else {}),
                "data_files": [{"split": "test", "path": layout.data_file(config)}],
            }
            for config in layout.row_schemas(benchmark)
        ],
    }


def rebuild_command(manifest: Row) -> str:
    words = ["build-benchmark", manifest["benchmark"], "--seed", str(manifest["seed"])]
    for name, value in manifest["options"].items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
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
