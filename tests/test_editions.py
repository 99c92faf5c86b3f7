"""Edition 2 keeps its rows, and every score says which edition it is of."""

import pytest

import sentiforge
from sentiforge import UsageError


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "demo", "fingerprint"),
    [
        ("aggregation", False, "583adb682ed45453"),
        ("aggregation", True, "cc56fde1cfea93d1"),
        ("sentieval", False, "bb1aaa3b4c1b4eee"),
        ("sentieval", True, "a0d489d725dd10a2"),
        ("negation", True, "41ee7ebf5f56a530"),
    ],
)
def test_edition_2_keeps_its_fingerprint(name, demo, fingerprint, request, tmp_path):
    sources = None if demo else request.getfixturevalue("sources")
    release = sentiforge.build(name, tmp_path, edition=2, demo=demo, sources=sources)
    assert (release.manifest["version"], release.fingerprint[:16]) == ("2.0.0", fingerprint)
    card = (release.path / "README.md").read_text("utf-8")
    assert "--edition 2" in card
    assert ("may have trained on them" in card) != demo


def test_only_edition_1_gets_a_note_and_only_edition_2_a_mark(cli, tmp_path):
    for edition in (1, 2):
        built = cli("build", "negation", "--per-template", 1, "--edition", edition, cwd=tmp_path)
        assert ("--edition 2" in built.stderr) == (edition == 1)
        none = sentiforge.Predictions("none", {})
        signature = sentiforge.score(tmp_path / "artifacts/negation", none).signature
        assert ("|edition:" in signature) == (edition == 2)
    with pytest.raises(UsageError, match="--edition must lie between 1 and 2"):
        sentiforge.build("negation", tmp_path, edition=3)
