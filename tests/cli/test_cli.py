import json
import socket
import subprocess
import sys

import pytest

import sentiforge

DEMO_FINGERPRINT = "fc0416cf7947f390"


@pytest.mark.parametrize("hash_seed", ["1", "2"])
@pytest.mark.slow
def test_the_demo_has_one_fingerprint(cli, tmp_path, hash_seed):
    result = cli("build", "aggregation", "--demo", cwd=tmp_path, env={"PYTHONHASHSEED": hash_seed})
    assert DEMO_FINGERPRINT in result.stdout
    assert "**Synthetic.**" in (tmp_path / "artifacts/aggregation/README.md").read_text("utf-8")


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "sentiforge", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    heavy = {
        "numpy",
        "pyarrow",
        "pandas",
        "datasets",
        "huggingface_hub",
        "jinja2",
        "pydantic",
        "torch",
    }
    assert not imported & heavy


def test_validate_show_and_score(cli, small_release, tmp_path):
    item = small_release.items[0]
    assert "1,110 gold answers recomputed" in cli("validate", small_release.path).stdout
    assert item["id"] in cli("show", small_release.path).stdout
    shown = cli("show", small_release.path, item["id"][:-9]).stdout
    assert shown.startswith(item["context"] + item["query"])
    path = tmp_path / "système.jsonl"
    path.write_text(json.dumps({"id": item["id"], "prediction": item["answer"]}))
    result = cli("score", small_release.path, path, "--format", "json", env={"LC_ALL": "C"})
    values = {row["metric"]: row["value"] for row in json.loads(result.stdout)}
    assert values["coverage"] == pytest.approx(1 / 1110)
    assert "Warning" in result.stderr


def test_prompt_styles_share_their_gold(tmp_path):
    styles = ["standard", "no-instruction", "one-shot", "explain"]
    release = sentiforge.build(
        "aggregation", tmp_path, demo=True, sizes=[10], samples=1, prompt_style=styles
    )
    asked = {x["prompt_style"]: x for x in release.select({"question_id": ["demo-topics-q01"]})}
    assert list(asked) == styles
    assert len({item["answer"] for item in asked.values()}) == 1
    assert '* "drinks"' in asked["standard"]["context"]
    assert "label" not in asked["no-instruction"]["context"]
    assert "worked example" in asked["one-shot"]["context"]
    assert "reason" in asked["explain"]["query"]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["build", "agregation"], 2, "Choose from: aggregation"),
        (["build", "aggregation", "--demo", "--sizes", "ten"], 2, "whole numbers"),
        (["build", "aggregation", "--demo", "--sizes", "9000"], 2, "too few for a sample"),
        (["build", "aggregation", "--demo", "--datasets", "te-hate"], 2, "demo-sentiment"),
        (["build", "aggregation", "--sources", "nowhere"], 1, "the mirror has no such file"),
        (["validate", "nowhere"], 1, "nowhere: there is no such folder"),
    ],
)
def test_mistakes_get_a_message_and_write_nothing(cli, tmp_path, arguments, code, message):
    assert message in cli(*arguments, code=code, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_failed_download_offers_the_mirror_and_the_demo(cli, tmp_path):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{unserved.getsockname()[1]}"
        env = {"HF_ENDPOINT": endpoint, "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
        result = cli("build", "aggregation", code=1, cwd=tmp_path, env=env)
    assert "--sources" in result.stderr
    assert "--demo" in result.stderr
