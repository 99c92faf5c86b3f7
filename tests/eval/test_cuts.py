from chat_server import ChatServer, completion

import sentiforge
from sentiforge.eval.judging import Judged
from sentiforge.eval.predictions import Predictions
from sentiforge.models.api.responses import read_reply
from sentiforge.models.counting import _read_labels


def test_cut_replies_are_refused_with_a_warning(small_release, caplog):
    replies = {x["id"]: "1" for x in small_release.items if x["answer_type"] == "number"}
    judged = Judged(small_release)
    judged.add(Predictions("whole", replies))
    assert "--max-tokens" not in caplog.text
    judged.add(Predictions("cut", replies, cut=set(replies)))
    assert "--max-tokens" in caplog.text
    assert {judged.verdicts["whole"][key].outcome for key in replies} == {"answered"}
    assert {judged.verdicts["cut"][key].outcome for key in replies} == {"unparsed"}


def test_a_servers_finish_reason_is_kept():
    for sent, kept in [("stop", "stop"), ("length", "length"), ("MAX_TOKENS", "length"), (7, None)]:
        assert read_reply("a", completion("14", sent).body, 20).finish_reason == kept


def test_an_entrys_list_of_labels_must_have_ended():
    item = {"answer_type": "labels", "choices": ["joy", "fear"]}
    assert _read_labels(item, {"prediction": "joy"}) == ["joy"]
    assert _read_labels(item, {"prediction": "joy", "finish_reason": "length"}) is None
    assert _read_labels(item, {"prediction": '["joy"]', "finish_reason": "length"}) == ["joy"]


def test_a_cut_off_run_is_not_read_as_its_working(small_release, tmp_path, caplog):
    where = {"answer_type": "number"}
    with ChatServer(lambda _: completion("There are 3 positive entries. Now", "length")) as server:
        out = tmp_path / "cut.jsonl"
        sentiforge.run(small_release, "openai:m", out, where=where, limit=4, base_url=server.url)
    details = sentiforge.score(small_release, out, where=where, limit=4).details()
    assert [row["outcome"] for row in details] == ["unparsed"] * 4
    assert "--max-tokens" in caplog.text
