"""What the first release promised. The values here were taken from it, and never change."""

import hashlib
import importlib
import json
import shutil
from pathlib import Path

import pytest
from chat_server import ChatServer

import sentiforge

FORMAT_1 = Path(__file__).parent / "formats/1"
# A build's options, its fingerprint, a hash of its ids, and one of the ids under each limit.
BUILDS = {
    "aggregation": ({}, "58ac4cc2c82a9366", "ab331e9ef7217636", "55150b08a12848d8"),
    "aggregation varied": (
        {"mix": "varied"},
        "ef03c9f6ef9ca236",
        "ca69e67b561fdf6c",
        "384ab20a81911cc8",
    ),
    "sentieval": ({}, "e0b00046c573d3e8", "37a9fdb26c75de2e", "131eeed8d222c750"),
    "negation": ({}, "f2e3d5b1513de4b7", "47298ddf71cadb87", "8e98f833a7267404"),
    "aggregation demo": (
        {"demo": True},
        "2f1c80c047a0ce63",
        "6e06fa85a9921513",
        "3103366d1aeca100",
    ),
    "sentieval demo": ({"demo": True}, "ae369243705f78a1", "da46d108af583d99", "eaf6959c921f2f63"),
}
LIMITS = (1, 7, 100, 1000)


def hash_of_ids(items):
    return hashlib.sha256(" ".join(item["id"] for item in items).encode()).hexdigest()[:16]


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILDS)
def test_a_build_keeps_its_fingerprint_ids_and_limits(name, request, tmp_path):
    options, *fixed = BUILDS[name]
    if name == "aggregation":
        release = request.getfixturevalue("real_release")
    else:
        mirror = (
            None if "demo" in name or name == "negation" else request.getfixturevalue("sources")
        )
        release = sentiforge.build(name.split()[0], tmp_path, sources=mirror, **options)
    limited = [item for limit in LIMITS for item in release.select(limit=limit)]
    assert [release.fingerprint[:16], hash_of_ids(release.items), hash_of_ids(limited)] == fixed


@pytest.mark.parametrize("name", ["aggregation", "sentieval", "negation"])
def test_an_old_run_file_resumes(name, tmp_path):
    whole = (FORMAT_1 / f"{name}.jsonl").read_text().splitlines(keepends=True)
    path = tmp_path / "gold.jsonl"
    path.write_text("".join(whole[:5]))
    sentiforge.run(FORMAT_1 / name, "baseline:gold", path)
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert [(row["id"], row["prediction"], row["run"]) for row in rows] == [
        (row["id"], row["prediction"], row["run"]) for row in map(json.loads, whole)
    ]


@pytest.mark.parametrize(
    ("model", "needs", "run"),
    [
        ("baseline:random", "sentiforge", "d6f54c1d5365"),
        ("baseline:constant", "sentiforge", "2d7280bc989d"),
        ("python:builtins:list", "sentiforge", "003aa819d0dd"),
        ("lexicon:vader", "vaderSentiment", "723a4403b908"),
    ],
)
def test_a_run_keeps_its_settings_hash(model, needs, run, tmp_path):
    pytest.importorskip(needs)
    summary = sentiforge.run(FORMAT_1 / "negation", model, tmp_path / "run.jsonl", limit=1)
    assert json.loads(summary.path.read_text())["run"] == run


def test_an_api_run_keeps_its_settings(tmp_path):
    with ChatServer(lambda body: "positive") as server:
        out = tmp_path / "run.jsonl"
        sentiforge.run(FORMAT_1 / "negation", "openai:m", out, limit=1, base_url=server.url)
    settings = json.loads(out.read_text().replace(server.url, "URL"))["settings"]
    assert settings == {
        "release": "552ca62512c7b73b017ac4fa986c3057f33cc4f95698b6b1d9333d76b88d6121",
        "temperature": 0.0,
        "seed": 0,
        "model": "openai:m",
        "base_url": "URL",
        "max_tokens": None,
        "token_field": None,
        "context_window": None,
        "per_entry": False,
    }


@pytest.mark.parametrize(
    "name",
    [
        "sentiforge.eval.extract:extract",
        "sentiforge.eval.harness:open_export",
        "sentiforge.eval.predictions:read_predictions",
        "sentiforge.tables:read_table",
        *(
            f"sentiforge:{name}"
            for name in (
                *("build", "import_benchmark", "open_release", "validate", "run", "estimate_run"),
                *("score", "compare", "report", "publish", "export"),
                *("Release", "SentiforgeError", "DataError", "UsageError"),
            )
        ),
    ],
)
def test_a_documented_import_works(name):
    module, attribute = name.split(":")
    assert callable(getattr(importlib.import_module(module), attribute))


def test_an_old_export_opens(tmp_path):
    from sentiforge.eval.harness import open_export

    release = sentiforge.open_release(FORMAT_1 / "negation")
    shutil.copytree(release.path, tmp_path / "release")
    record = {"fingerprint": release.fingerprint, "where": {"subset": ["core"]}}
    (tmp_path / "sentiforge-export.json").write_text(json.dumps(record))
    task = open_export(tmp_path)
    key, item = next(iter(task.items.items()))
    assert task.prompt(key) == item["context"] + item["query"]
    assert task.is_correct(key, item["answer"])
    assert task.scores([(key, item["answer"])])["accuracy"] == 1


def test_a_bare_build_makes_the_same_three_benchmarks(cli, tmp_path):
    cli("build", "--demo", "--sizes", "10", "--per-template", "1", "--out", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "aggregation",
        "negation",
        "sentieval",
    ]
