import pytest
from chat_server import ChatServer, completion
from helpers import read_jsonl

import sentiforge
from sentiforge import Predictions


def test_cut_replies_are_refused_with_a_warning(small_release, caplog):
    where = {"answer_type": "number"}
    replies = {x["id"]: "1" for x in small_release.select(where)}
    for cut, outcome in (((), "answered"), (set(replies), "unparsed")):
        scores = sentiforge.score(small_release, Predictions("a", replies, cut=cut), where=where)
        assert {row["outcome"] for row in scores.details()} == {outcome}
        assert ("--max-tokens" in caplog.text) == bool(cut)


@pytest.mark.parametrize(
    ("sent", "kept"), [("stop", "stop"), ("length", "length"), ("MAX_TOKENS", "length"), (7, None)]
)
def test_a_servers_finish_reason_is_kept(small_release, tmp_path, sent, kept):
    with ChatServer(lambda _: completion("14", sent)) as server:
        run = sentiforge.run(
            small_release, "openai:m", tmp_path / "a.jsonl", limit=1, base_url=server.url
        )
    assert [row.get("finish_reason") for row in read_jsonl(run.path)] == [kept]


@pytest.mark.parametrize(
    ("form", "reason", "labelled"),
    [("{}", "stop", 1), ("{}", "length", 0), ('["{}"]', "length", 1)],
)
def test_an_entrys_list_of_labels_must_have_ended(small_release, tmp_path, form, reason, labelled):
    about = small_release.manifest["datasets"]
    name = next(name for name in about if about[name]["family"] == "multi_label")
    reply = completion(form.format(about[name]["label_set"][0]), reason)
    options = {"where": {"dataset": name, "size": 10}, "limit": 1, "per_entry": True}
    with ChatServer(lambda _: reply) as server:
        run = sentiforge.run(
            small_release, "openai:m", tmp_path / "a.jsonl", base_url=server.url, **options
        )
    assert run.labelled == labelled


def test_a_cut_off_run_is_not_read_as_its_working(small_release, tmp_path, caplog):
    where = {"answer_type": "number"}
    with ChatServer(lambda _: completion("There are 3 positive entries. Now", "length")) as server:
        out = tmp_path / "cut.jsonl"
        sentiforge.run(small_release, "openai:m", out, where=where, limit=4, base_url=server.url)
    details = sentiforge.score(small_release, out, where=where, limit=4).details()
    assert [row["outcome"] for row in details] == ["unparsed"] * 4
    assert "--max-tokens" in caplog.text
