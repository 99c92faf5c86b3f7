"""A run never goes on with the replies of another version of the user's code."""

import json
import sys
from functools import partial
from pathlib import Path

import pytest
from helpers import read_jsonl, write_jsonl
from runs import release_of

import sentiforge
from sentiforge import DataError
from sentiforge.core.seeding import digest

TOOL = """
import sys
from edited_words import LABEL
def score(texts): return [LABEL for _ in texts]
def reply(prompt): return LABEL
if __name__ == "__main__": print(*score(list(sys.stdin)), sep="\\n")
"""
SPECS = [
    "python:edited_tool:score",
    "chat:edited_tool:reply",
    f"cmd:{Path(sys.executable).as_posix()} -S edited_tool.py",
]
OUT = Path("run.jsonl")


@pytest.fixture(autouse=True)
def tool(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("edited_tool.py").write_text(TOOL)
    set_label("negative")
    yield
    for name in ("edited_tool", "edited_words"):
        sys.modules.pop(name, None)


@pytest.fixture
def release():
    return release_of({"text": text} for text in "abcd")


def set_label(label):
    Path("edited_words.py").write_text(f"LABEL = {label!r}\n")


def replies(path=OUT):
    return [row["prediction"] for row in read_jsonl(path)]


@pytest.mark.parametrize("spec", SPECS)
def test_an_edit_to_what_a_tool_imports_needs_a_new_file(spec, release):
    sentiforge.run(release, spec, OUT, limit=1)
    sentiforge.run(release, spec, OUT, limit=2)
    set_label("positive")  # as long as before, and most likely within the same second
    with pytest.raises(DataError, match="tool has changed"):
        sentiforge.run(release, spec, OUT)
    assert replies() == ["negative"] * 2
    OUT.unlink()
    sentiforge.run(release, spec, OUT)
    assert replies() == ["positive"] * 4


def test_a_tool_that_only_failed_may_be_corrected(release):
    set_label(None)
    assert sentiforge.run(release, SPECS[0], OUT).outcomes == {"failed": 4}
    set_label("positive")
    sentiforge.run(release, SPECS[0], OUT)
    assert replies() == ["positive"] * 4


def test_entries_do_not_outlive_their_run(small_release):
    run = partial(sentiforge.run, small_release, SPECS[0], OUT, where={"dataset": "demo-sentiment"})
    run(limit=3)
    OUT.unlink()
    set_label("positive")
    run(limit=3)
    assert set(replies(Path("run.jsonl.entries"))) == {"positive"}


def test_the_values_of_a_partial_belong_to_the_method(release):
    def reply(prompt, label):
        return label

    sentiforge.run(release, partial(reply, label="negative"), OUT, limit=1)
    sentiforge.run(release, partial(reply, label="negative"), OUT, limit=2)
    with pytest.raises(DataError, match="tool has changed"):
        sentiforge.run(release, partial(reply, label="positive"), OUT)


def write_without_a_hash(release, spec):
    sentiforge.run(release, spec, OUT, limit=2)
    rows = read_jsonl(OUT)
    del rows[0]["settings"]["source"], rows[0]["selection"]
    run = digest(json.dumps(rows[0]["settings"], sort_keys=True))[:12]
    write_jsonl(OUT, ({**row, "run": run} for row in rows))


@pytest.mark.parametrize("spec", SPECS)
def test_a_file_without_a_hash_resumes_and_gains_one(spec, release):
    write_without_a_hash(release, spec)
    sentiforge.run(release, spec, OUT, limit=3)
    sentiforge.run(release, spec, OUT)
    assert replies() == ["negative"] * 4
    set_label("positive")
    with pytest.raises(DataError, match="tool has changed"):
        sentiforge.run(release, spec, OUT)


def test_a_file_without_a_hash_is_refused_if_the_tool_now_disagrees(release):
    write_without_a_hash(release, SPECS[0])
    set_label("positive")
    with pytest.raises(DataError, match="tool has changed"):
        sentiforge.run(release, SPECS[0], OUT)
