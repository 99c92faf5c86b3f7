import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiforge import DataError, Predictions, Release
from sentiforge.eval.predictions import read_predictions

TYPES = ["yes_no", "number", "percentage", "label", "tuples"]
A, B, C, D, E = IDS = [f"demo-10-1-q0{number}-3fa9c1d{number}" for number in range(5)]
RELEASE = Release({}, [{"id": i, "answer_type": t} for i, t in zip(IDS, TYPES, strict=True)])


def jsonl(*rows):
    names = ("id", "prediction", "outcome")
    return "".join(json.dumps(dict(zip(names, row, strict=False))) + "\n" for row in rows)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("predictions") / "model-1.5.txt"

    def write_and_read(text):
        path.write_bytes(text.encode())
        return read_predictions(path, RELEASE)

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        jsonl((A, "None")),
        json.dumps({A: "None"}),
        json.dumps([{"ID": A, "Prediction": "None", "seconds": 2}]),
        f"Run 7\n\nPrediction;seconds;Id\r\nNone;2; {A} \r\n",
    ],
)
def test_one_row_in_each_layout(read, text):
    assert read(text) == Predictions("model-1.5", {A: "None"}, {})


def test_other_json_values_become_text(read):
    rows = jsonl((A, False), (B, 42.0), (C, None), (D, True), (E, [["tea", "positive"]]))
    assert read(rows).replies == {A: "no", B: "42", C: "", D: "true", E: '[["tea", "positive"]]'}


@given(st.dictionaries(st.sampled_from(IDS), st.text(), min_size=1))
def test_replies_stay_raw_in_any_order(read, replies):
    assert read(jsonl(*replies.items())).replies == replies


def test_outcomes(read):
    found = read(
        jsonl(
            (A, "ye", "failed"), (B, None, "Too long"), (C, "3", "answered"), (D, "?", "unparsed")
        )
    )
    assert (found.replies, found.outcomes) == ({C: "3", D: "?"}, {A: "failed", B: "too_long"})


def test_a_later_row_replaces_a_failed_one(read):
    failures = [(item_id, None, "failed") for item_id in (A, A, B, C, C)]
    found = read(jsonl(*failures, (A, "yes"), (B, None, "too_long")))
    assert (found.replies, found.outcomes) == ({A: "yes"}, {B: "too_long", C: "failed"})


def test_repeats_that_agree_are_one_row(read):
    assert read(jsonl((B, "4"), (B, 4))).replies == {B: "4"}


def test_a_reply_outside_csv_may_quote_another_id(read):
    assert read(jsonl((A, f"See\n{B},4"))).replies == {A: f"See\n{B},4"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (jsonl((A, "", "failed"), (A, "yes"), (A, "no")), "line 3: .* different .* on line 2"),
        (jsonl((A, "yes"), (A, "", "failed")), "line 2: .* different"),
        (jsonl((A, "", "too_long"), (A, "yes")), "line 2: .* different"),
        (f'{{"{A}": "yes",\n"{A}": "no"}}', "line 2: .* different .* on line 1"),
        (jsonl((A, "yes"), (B, "", "timeout")), "line 2: unknown outcome 'timeout'"),
        (jsonl((A[:-8] + "00000000", "yes")), "another build"),
        (jsonl(("other-q01-00000000", "yes")), "another build"),
        (jsonl((0, "yes"), (1, "no")), f"'0' is not in this release .nor are 1 more.*such as {A}"),
        (f"id,prediction\n{A},yes\n,no\n", "line 3: the row has no id"),
        (f'id,prediction\n{A},"yes\n{B},4\n{C},5"\n', f"line 2: .* over the row of {B}"),
        (f'prediction,id\n"yes,{A}\n4",{B}\n', f"line 2: .* over the row of {A}"),
        (f'id,prediction,note\n{A},yes,"x\n{B},4,y"\n', f"line 2: .* over the row of {B}"),
        (f"id,answer\n{A},yes\n", "no column 'prediction'"),
        (json.dumps({"id": A, "reply": "yes"}), "no column 'prediction'"),
        (jsonl((A, "yes")) + json.dumps({"id": B, "reply": "4"}), "line 2: .* no prediction"),
        ("id,prediction\n", "has no predictions"),
    ],
)
def test_refusals_name_the_line_and_cause(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)
