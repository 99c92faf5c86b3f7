import re
import shutil
from dataclasses import replace
from itertools import count

import pyarrow.parquet as pq
import pytest
import yaml

import sentiforge

TAG = "not-for-all-audiences"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cards")
    return sentiforge.build("negation", folder, per_template=1, seed="random")


@pytest.fixture
def secret(built, tmp_path):
    return replace(built, path=shutil.copytree(built.path, tmp_path / "private"))


def card_of(release):
    return (release.path / "README.md").read_text("utf-8")


def edit(release, *changes, end=""):
    text = card_of(release)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (release.path / "README.md").write_text(text + end, "utf-8")


@pytest.fixture(scope="module")
def published(hub, client):
    """Publish to a new data set, and give its name, its card and the warnings."""
    names = (f"org/card-{number}" for number in count())
    client("globals().update(said=__import__('logging.handlers').handlers.BufferingHandler(99))")
    client("__import__('logging').getLogger('sentiforge').addHandler(said)")

    def send(source, hide=True, opened=False, **options):
        name, release = next(names), repr(str(source))
        options["withhold_answers" if hide else "reveal_answers"] = True
        options["accept_recoverable"] = hide
        release = f"open_release({release})" if opened else release
        client("said.flush()")
        assert client(f"publish({release}, {name!r}, **{options})")["outcome"] == "published"
        warnings = "\n".join(client("[each.getMessage() for each in said.buffer]"))
        return name, hub.repositories[name].files()["README.md"].decode(), warnings

    return send


@pytest.fixture(scope="module")
def unedited(built, published):
    _, card, warnings = published(built.path)
    assert "**The answers are withheld.**" in card
    assert "card" not in warnings
    return card


@pytest.mark.parametrize(("hide", "opened"), [(True, True), (True, False), (False, True)])
def test_edits_survive(secret, published, hide, opened):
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
    choices = {"contact": "Ann <b>\n# x", "not_for_all_audiences": True}
    name, card, _ = published(secret.path, hide, opened, **choices)
    header = yaml.safe_load(card.split("---")[1])
    assert (header["license"], header["viewer"]) == ("cc-by-4.0", True)
    assert "language" not in header
    assert header["tags"][-1] == TAG
    assert card.endswith(cite + "\n**Maintainer:** Ann \\<b\\>\\\\n\\# x\n")
    assert "## Caveats\n" in card
    assert "reply = ask_ours(" in card
    assert "reply = ask_model(" not in card
    assert "Known limits" not in card
    assert "Your replies" not in card
    assert published(name, hide, **choices)[1] == card


def test_figures_and_the_seed_stay_private_with_a_warning(secret, published, unedited):
    seed = secret.manifest["seed"]
    marked = "<!-- public -->\n{}\n<!-- /public -->"
    edit(
        secret,
        ("| Shortcut |", "| Trick |"),
        ("Core items by", "Our items by"),
        ("license: mit", f"license: mit\nnote: x{seed}\nfloor: 0.517"),
        end=f"\nprior=0.517\n\n{marked.format(seed)}\n\n{marked.format('Room 12')}\n",
    )
    _, text, warnings = published(secret.path)
    assert text == f"{unedited}\n{marked.format('Room 12')}\n"
    for named in ("Trick", "Our items", '"note"', '"floor"', "prior=", "SEED"):
        assert named in warnings
    assert seed not in warnings


def test_the_snippet_reads_a_rebuilt_folder(tmp_path):
    seen = []
    for seed in (1, 2):
        release = sentiforge.build("negation", tmp_path, per_template=1, seed=seed)
        code = re.search(r"```python\n(.*?)```", card_of(release), re.DOTALL)[1]
        code = code.replace('"my-model.jsonl"', repr(str(tmp_path / "replies.jsonl")))
        seen.append([])
        exec(code, {"RELEASE": str(release.path), "ask_model": seen[-1].append})
        assert seen[-1] == [item["context"] + item["query"] for item in release.items]
    assert seen[0] != seen[1]


def test_the_unpacked_size_is_arrows(small_release):
    size = pq.read_table(small_release.path / "data/items/test.parquet").nbytes
    assert size > 2e6
    assert f"`items` to about {size / 1e6:.0f} MB" in card_of(small_release)
