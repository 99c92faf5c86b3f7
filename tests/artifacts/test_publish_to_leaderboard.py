"""From publishing to a corrected leaderboard, through the Hub's real clients and a stand-in."""

import json

import pytest
from helpers import write_csv

import sentiforge

TOOLS = """
def careful(texts): return ["positive" if "was great" in x else "negative" for x in texts]
def naive(texts): return ["positive" if "great" in x else "negative" for x in texts]
"""


def write_table(path, rows):
    return write_csv(path, [("text", "label"), *rows])


@pytest.mark.slow
def test_publish_submit_rank_amend_and_rank_again(hub, client, tmp_path):
    # The corpus calls "was not great" positive, as the naive tool does, until it is corrected.
    words = {"was great": "positive", "was late": "negative", "was not great": "positive"}
    rows = [(f"Flight {n} {x}", label) for n in range(300) for x, label in words.items()]
    corpus = write_table(tmp_path / "flights.csv", rows)
    options = {"text": "text", "label": "label", "sizes": [20], "samples": 6}
    private = sentiforge.build("aggregation", tmp_path, corpus=corpus, seed="random", **options)

    def publish(release):
        sent = client(f"publish({str(release.path)!r}, 'org/bench', withhold_answers=True)")
        assert sent["outcome"] == "published"
        return sent["revision"]

    def rank(release):
        arguments = f"{str(release.path)!r}, 'org/bench', 'site', publish='org/board'"
        site = client(f"sentiforge.leaderboard({arguments})")
        assert site["refused"] == {}
        space = hub.repositories["spaces/org/board"].files()
        assert json.loads(space["results.json"]) == site["rows"]
        assert b"sentiforge submit org/bench mine.jsonl --to org/bench" in space["index.html"]
        assert not any(b"Flight" in x or b"was great" in x for x in space.values())
        f1 = {x["system"]: x["value"] for x in site["rows"] if x["metric"] == "macro_f1"}
        return site["ranking"], f1

    revision = publish(private)
    repository = hub.repositories["org/bench"]
    assert client("open_release('org/bench').withheld") is True
    loaded = client(f"load_dataset('org/bench', split='test', revision={revision!r})[0]")
    assert b"recovered" not in repository.files()["README.md"]
    assert loaded["id"] == private.items[0]["id"]
    assert "answer" not in loaded

    client(f"__import__('pathlib').Path('tools.py').write_text({TOOLS!r})")
    for number, tool in enumerate(("careful", "naive"), start=1):
        client(f"repr(sentiforge.run('org/bench', 'python:tools:{tool}', '{tool}.jsonl'))")
        sent = client(f"sentiforge.submit('org/bench', '{tool}.jsonl', 'org/bench')")
        assert sent["outcome"] == "proposed"
        repository.merge(f"refs/pr/{number}")
    submitted = {x: y for x, y in repository.files().items() if x.startswith("submissions/")}
    assert len(submitted) == 4

    ranking, f1 = rank(private)
    assert ranking == ["naive", "careful"]
    assert f1["naive"] == 1 > f1["careful"]

    wrong = {x["text"] for x in private.entries if "not great" in x["text"]}
    fixes = write_table(tmp_path / "fixes.csv", [(text, "negative") for text in sorted(wrong)])
    corrected = sentiforge.amend(private, fixes, tmp_path / "corrected")
    publish(corrected)
    assert repository.files().items() > submitted.items()
    again = f"publish({str(private.path)!r}, 'org/bench', withhold_answers=True)"
    assert "holds corrected labels" in client(again)

    ranking, f1 = rank(corrected)
    assert ranking == ["careful", "naive"]
    assert f1["careful"] == 1 > f1["naive"]

    # Someone who downloaded before the correction can still submit.
    stale = f"sentiforge.submit({str(private.path)!r}, 'careful.jsonl', 'org/bench', name='late')"
    assert client(stale)["outcome"] == "proposed"
    repository.merge("refs/pr/3")
    assert rank(corrected)[1]["late"] == 1

    space = hub.repositories["spaces/org/board"]
    ours = space.files()
    for name in ("README.md", "eval_results/theirs.yaml"):
        edit = space.add({**ours, name: b"A co-author's."})
        arguments = f"{str(corrected.path)!r}, 'org/bench', 'site', publish='org/board'"
        assert f"its {name} is not as" in client(f"sentiforge.leaderboard({arguments})")
        assert space.refs["main"] == edit
    space.add({**ours, "logo.svg": b"theirs"})
    rank(corrected)
    assert space.files()["logo.svg"] == b"theirs"
