import re
import shutil
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import sentiforge
from sentiforge.artifacts.card import read_card, unpacked_bytes, write_card
from sentiforge.artifacts.card_edits import apply_choices
from sentiforge.artifacts.publishing import _stage
from sentiforge.artifacts.withholding import withhold
from sentiforge.core.release import no_progress

TAG = "not-for-all-audiences"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cards")
    return sentiforge.build("negation", folder, per_template=1, seed="random")


@pytest.fixture
def secret(built, tmp_path):
    return replace(built, path=shutil.copytree(built.path, tmp_path / "private"))


def edit(release, *changes, end=""):
    text = (release.path / "README.md").read_text("utf-8")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (release.path / "README.md").write_text(text + end, "utf-8")


def published(release, folder, hide=True, contact=None, tag=False):
    _stage(release, folder, hide, no_progress)
    apply_choices(folder, contact, tag)
    return read_card(folder / "README.md")


def test_an_unedited_card_gives_the_generated_public_one(secret, tmp_path, caplog):
    assert published(secret, tmp_path / "a").text == write_card(withhold(secret))
    assert "card" not in caplog.text


@pytest.mark.parametrize(("hide", "opened"), [(True, True), (True, False), (False, True)])
def test_edits_survive(secret, tmp_path, hide, opened):
    cite = "\n## Cite\n\n```\n@misc{ours,\n\n  year = {2026}}\n```\n"
    edit(
        secret,
        ("license: mit", "license: cc-by-4.0\nviewer: true"),
        ("language:\n- en\n", ""),
        ("reply = ask_model(", "reply = ask_ours("),
        ("## Known limits\n", "## Caveats\n"),
        ("Your replies become as public as that repository.\n", ""),
        end=cite,
    )
    release = secret if opened else secret.path
    card = published(release, tmp_path / "a", hide, "Ann <b>\n# x", tag=True)
    assert (card.header["license"], card.header["viewer"]) == ("cc-by-4.0", True)
    assert "language" not in card.header
    assert card.header["tags"][-1] == TAG
    assert card.body.endswith(cite + "\n**Maintainer:** Ann \\<b\\>\\\\n\\# x\n")
    assert "## Caveats\n" in card.body
    assert "reply = ask_ours(" in card.body
    assert "reply = ask_model(" not in card.body
    assert "Known limits" not in card.body
    assert "Your replies" not in card.body
    assert published(tmp_path / "a", tmp_path / "b", hide, "Ann <b>\n# x", tag=True) == card


def test_figures_and_the_seed_stay_private_with_a_warning(secret, tmp_path, caplog):
    seed = secret.manifest["seed"]
    marked = "<!-- public -->\n{}\n<!-- /public -->"
    edit(
        secret,
        ("| Shortcut |", "| Trick |"),
        ("Core items by", "Our items by"),
        ("license: mit", f"license: mit\nnote: x{seed}\nfloor: 0.517"),
        end=f"\nprior=0.517\n\n{marked.format(seed)}\n\n{marked.format('Room 12')}\n",
    )
    text = published(secret, tmp_path / "a").text
    assert text == f"{write_card(withhold(secret))}\n{marked.format('Room 12')}\n"
    for named in ("Trick", "Our items", '"note"', '"floor"', "prior=", "SEED"):
        assert named in caplog.text
    assert seed not in caplog.text


@pytest.mark.parametrize("hide", [True, False])
def test_an_older_card_loses_the_tag_and_learns_to_submit(secret, tmp_path, hide):
    text = (secret.path / "README.md").read_text("utf-8")
    edit(
        secret,
        (re.search(r"To submit .*?repository\.\n", text, re.DOTALL)[0], ""),
        (", streaming=True", ""),
        ("- synthetic\n", f"- synthetic\n- {TAG}\n"),
        end="\nWith thanks.\n",
    )
    card = published(secret.path, tmp_path / "a", hide)
    assert TAG not in card.text
    for once in ("sentiforge submit RELEASE", "```python", "With thanks."):
        assert card.body.count(once) == 1


def test_the_snippet_reads_a_rebuilt_folder(tmp_path):
    seen = []
    for seed in (1, 2):
        release = sentiforge.build("negation", tmp_path, per_template=1, seed=seed)
        code = re.search(r"```python\n(.*?)```", write_card(release), re.DOTALL)[1]
        code = code.replace('"my-model.jsonl"', repr(str(tmp_path / "replies.jsonl")))
        seen.append([])
        exec(code, {"RELEASE": str(release.path), "ask_model": seen[-1].append})
        assert seen[-1] == [item["context"] + item["query"] for item in release.items]
    assert seen[0] != seen[1]


def test_the_unpacked_size_is_arrows(small_release):
    size = pq.read_table(small_release.path / "data/items/test.parquet").nbytes
    assert unpacked_bytes(small_release.items) == pytest.approx(size, rel=0.01)
    assert f"`items` to about {size / 1e6:.0f} MB" in write_card(small_release)
