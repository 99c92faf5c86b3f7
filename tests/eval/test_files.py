import json

import pytest

import sentiforge
from sentiforge.errors import UsageError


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
