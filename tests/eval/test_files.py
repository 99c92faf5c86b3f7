import gzip
import json
import os
import re
import shutil

import pytest

import sentiforge
from sentiforge import UsageError


@pytest.fixture
def runs(small_release, tmp_path):
    for name in ("gold", "random"):
        sentiforge.run(small_release, f"baseline:{name}", tmp_path / f"{name}.jsonl", limit=40)
    assert (tmp_path / "gold.jsonl.entries").exists()
    return tmp_path


def test_a_folder_or_a_glob_stands_for_its_prediction_files(small_release, runs):
    named = [runs / "gold.jsonl", runs / "random.jsonl"]
    for command in (sentiforge.score, sentiforge.compare):
        expected = command(small_release, named, limit=40).rows
        for files in (runs, sorted(runs.glob("[!.]*"))):
            assert command(small_release, files, limit=40).rows == expected


def test_an_empty_folder_is_not_passed_over(small_release, runs):
    (runs / "empty").mkdir()
    with pytest.raises(UsageError, match="empty: holds no prediction file"):
        sentiforge.score(small_release, [runs, runs / "empty"])


def test_details_never_replace_a_file_found_in_a_folder(small_release, runs):
    with pytest.raises(UsageError, match="overwrite an input"):
        sentiforge.score(small_release, runs).write_details(runs / "gold.jsonl")
    assert "prediction" in json.loads((runs / "gold.jsonl").read_text().splitlines()[0])


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def readings(release, files):
    """By system, what was read from its replies."""
    found = {}
    for row in sentiforge.score(release, files, intervals=False).details():
        if row["outcome"] != "missing":
            found.setdefault(row["system"], {})[row["id"]] = row["parsed"]
    return found


def assert_left_out(caplog, folder, expected):
    warnings = [text for text in caplog.messages if text.startswith("Not scored: ")]
    assert len(warnings) == len(expected)
    for place, why in expected.items():
        [own] = (
            x for x in warnings if re.match(rf"Not scored: {re.escape(str(folder / place))}[:,]", x)
        )
        assert why in own


def test_text_gzip_and_subfolders_are_read_and_rename_no_other_system(small_release, runs, caplog):
    gold, guess = ((runs / f"{name}.jsonl").read_bytes() for name in ("gold", "random"))
    added = {
        "gold.jsonl.gz": ("gold.jsonl.gz", gold),
        "packed.jsonl.gz": ("packed", guess),
        "plain.TXT": ("plain", gold),
        "a/gold.jsonl": ("a/gold", guess),
        "b/gold.jsonl": ("b/gold", gold),
        "b/c/d/deep.jsonl": ("b/c/d/deep", gold),
        "submissions/team/predictions.jsonl": ("submissions/team", guess),
    }
    for place, (_, data) in added.items():
        put(runs / place, data)
    for side in ("submissions/team/system.json", "~$a.xlsx", "a/.x/y.csv", "a/gold.jsonl.entries"):
        put(runs / side, b"{}")
    read = readings(small_release, runs)
    assert list(read)[:2] == ["gold", "random"]
    by_data = {gold: read.pop("gold"), guess: read.pop("random")}
    assert read == {name: by_data[data] for name, data in added.values()}
    assert list(readings(small_release, runs / "packed.jsonl.gz")) == ["packed"]
    assert len(readings(small_release, [runs, runs / "a"])) == 9
    assert_left_out(caplog, runs, {})


def test_what_else_a_folder_holds_is_named_and_refuses_nothing(small_release, runs, caplog):
    before = sentiforge.score(small_release, runs, limit=40).rows
    other = b'{"id": "another-benchmark", "prediction": "yes"}'
    put(runs / "notes.txt", b"Ran on Tuesday.\nAsk Sam.")
    put(runs / "slides.pdf", b"%PDF")
    (runs / "cut.gz").write_bytes(gzip.compress(other)[:-9])
    put(runs / "one/run.jsonl", other)
    put(runs / "1/2/3/4/gold.jsonl", (runs / "gold.jsonl").read_bytes())
    for number in range(501):
        put(runs / f"venv/lib/{number}.py", b"")
    (runs / "release").mkdir()
    shutil.copy(small_release.path / "manifest.json", runs / "release")
    (runs / "one/loop").symlink_to(runs)
    (runs / "gone.jsonl").symlink_to(runs / "gone.jsonl")
    os.mkfifo(runs / "pipe.csv")
    expected = {
        "notes.txt": "no column",
        "slides.pdf": "does not end in .jsonl, .csv or the like",
        "cut.gz": "cut",
        "one/run.jsonl": "is not in this release",
        "one/loop": "is a link to a folder",
        "1/2/3/4": "is more than 3 folders down",
        "venv": "would take the subfolders past 500 files",
        "release": "is a release",
        "gone.jsonl": "is a broken link, or not a plain file",
        "pipe.csv": "is a broken link, or not a plain file",
    }
    caplog.clear()
    assert sentiforge.score(small_release, runs, limit=40).rows == before
    assert_left_out(caplog, runs, expected)


def test_many_strays_are_counted_and_alone_they_are_refused(small_release, tmp_path, caplog):
    for number in range(50):
        put(tmp_path / f"{number:02}.png", b"")
    with pytest.raises(UsageError, match="no prediction file"):
        sentiforge.score(small_release, tmp_path)
    assert len(caplog.messages) == 21
    assert caplog.messages[-1].startswith("Nor are 30 more: 20.png")


def test_a_name_for_a_folder_still_means_its_one_file(small_release, runs, caplog):
    put(runs / "mine/run.jsonl", (runs / "gold.jsonl").read_bytes())
    put(runs / "mine/old/run.jsonl", (runs / "random.jsonl").read_bytes())
    read = readings(small_release, {"a": runs / "mine", "b": runs / "gold.jsonl"})
    assert read["a"] == read["b"]
    assert "old/run.jsonl: is in the folder of another system" in caplog.text


def test_a_batch_joins_gzip_parts_and_names_the_rest(small_release, tmp_path, caplog):
    a, b, c = (item["id"] for item in small_release.select({"answer_type": "number"})[:3])
    for name, rows in {
        "1.csv": f"{a},1",
        "2.csv.gz": f"{b},2",
        "3.txt": f"{c},3\n{a},other",
        "old/1.csv": f"{c},4",
    }.items():
        put(tmp_path / "m.batch" / name, f"id,prediction\n{rows}\n".encode())
    assert readings(small_release, tmp_path) == {"m": {a: "1", b: "2"}}
    expected = {"3.txt": f"{a} has a different reply in 1.csv", "old": "is a folder inside a batch"}
    assert_left_out(caplog, tmp_path / "m.batch", expected)
