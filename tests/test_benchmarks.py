"""A benchmark lives in its own folders, and shared code needs no edit for a new one."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sentiforge

SOURCE = Path(sentiforge.__file__).parent
# In a process of its own, since a registered benchmark stays.
USE_THE_TOY = """
import json, sentiforge, toy_benchmark
release = sentiforge.validate(sentiforge.build("toy", "out", texts=20).path)
sentiforge.run(release, lambda prompt: "shouted", "loud.jsonl")
sentiforge.run(release, "baseline:gold", "gold.jsonl", limit=5)
sentiforge.report(release, ["loud.jsonl"], "report.html")
print(json.dumps(sentiforge.score(release, "loud.jsonl").rows[0]))
"""


def test_a_benchmark_from_outside_is_built_run_scored_and_reported(tmp_path):
    path = [str(Path(__file__).with_name("toy")), str(SOURCE.parent)]
    code = f"import sys; sys.path[:0] = {path}{USE_THE_TOY}"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    row = json.loads(done.stdout)
    assert (row["metric"], row["value"], row["n"]) == ("accuracy", 15 / 20, 20)
    assert "a shouted text" in (tmp_path / "out/toy/README.md").read_text("utf-8")
    assert all(x in (tmp_path / "report.html").read_text("utf-8") for x in ("loud", "0.750"))


@pytest.mark.parametrize("name", ["aggregation", "sentieval", "negation", "trends"])
def test_shared_code_names_no_benchmark(name):
    naming = [
        path.relative_to(SOURCE).as_posix()
        for path in SOURCE.rglob("*.py")
        if re.search(rf"""["'.]{name}\b""", path.read_text("utf-8"))
    ]
    own = (f"builders/{name}/", "builders/__init__", "builders/text_analytics/")
    assert [path for path in naming if not path.startswith(own)] == []
