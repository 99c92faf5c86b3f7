"""Synthetic releases and prediction files, as each released format version wrote them."""

from pathlib import Path

import pytest

import sentiforge


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parents[1].glob("formats/*/*/")), ids=lambda path: path.name
)
def test_it_opens_whole_and_its_gold_run_is_right(folder):
    release = sentiforge.open_release(folder)
    verdicts = list(sentiforge.score(release, folder.with_suffix(".jsonl")).details())
    assert len(verdicts) == release.manifest["counts"]["items"]
    assert all(verdict["correct"] for verdict in verdicts)
