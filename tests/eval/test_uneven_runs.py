"""Runs that are limited, empty or mostly unlabelled."""

import re

import pytest
from helpers import read_jsonl, write_jsonl

import sentiforge
from sentiforge import Predictions


def gold(name, items):
    return Predictions(name, {item["id"]: item["answer"] for item in items})


def test_a_limit_takes_the_default_builds_questions_in_every_style(tmp_path):
    def build(*styles):
        options = {
            "demo": True,
            "sizes": [10],
            "questions": 8,
            "prompt_style": styles,
            "datasets": ["demo-sentiment", "demo-aspects"],
        }
        return sentiforge.build("aggregation", tmp_path / "+".join(styles), **options)

    def asked(release, **where):
        return [(x["sample_id"], x["question"]) for x in release.select(where, 20)]

    expected, both = asked(build("standard")), build("no-instruction", "explain")
    assert len(expected) == 20
    assert asked(build("labels-shown")) == expected
    assert asked(both, prompt_style="explain") == expected
    assert sorted(asked(both)) == sorted(expected * 2)


def test_a_limit_takes_the_same_texts_for_any_shots_and_instructions(tmp_path):
    chosen = []
    for n, options in enumerate([{"shots": 0}, {"shots": 5}, {"instructions": "all"}]):
        release = sentiforge.build(
            "sentieval", tmp_path / str(n), demo=True, datasets=["demo_aspect"], **options
        )
        chosen.append({(x["text"], x["target"]) for x in release.select(limit=9)})
    assert chosen[0] == chosen[1] == chosen[2]
    assert len(chosen[0]) == 9


@pytest.mark.parametrize(("usable", "outcome"), [(0, "unparsed"), (4, "unparsed"), (5, "answered")])
def test_counts_need_half_of_the_entries_labelled(small_release, tmp_path, usable, outcome):
    path, where = tmp_path / "run.jsonl", {"sample_id": "demo-sentiment-10-1"}
    sentiforge.run(small_release, "baseline:gold", path, where=where)
    entries = tmp_path / "run.jsonl.entries"
    rows = read_jsonl(entries)
    assert len(rows) == 10
    rows[usable:] = [{**row, "prediction": "LABEL_7"} for row in rows[usable:]]
    write_jsonl(entries, rows)
    path.write_text("")
    summary = sentiforge.run(small_release, "baseline:gold", path, where=where)
    assert summary.labelled == usable / 10
    assert {row["labelled"] for row in read_jsonl(path)} == {usable / 10}
    scores = sentiforge.score(small_release, path, where=where, intervals=False)
    assert {row["outcome"] for row in scores.details()} == {outcome}


def test_a_limited_run_is_neither_beaten_nor_tied(small_release):
    files = [gold("full", small_release.items), gold("part", small_release.select(limit=200))]
    comparison = sentiforge.compare(small_release, files)
    assert {(x["better"], x["coverage_differs"]) for x in comparison.rows} == {(None, True)}
    assert comparison.leaders["macro_f1"] == ["full"]
    assert "Coverage differs" in comparison.findings()[-1]
    shared = sentiforge.compare(small_release, files, shared=True)
    assert {(row["value"], row["p"]) for row in shared.rows} == {(0, 1)}
    assert "|shared:200-" in shared.signature


def test_a_gap_that_missing_rows_do_not_explain_is_real(small_release):
    full, part = gold("full", small_release.items), gold("part", small_release.select(limit=200))
    rest = dict.fromkeys(full.replies.keys() - part.replies.keys(), "too_long")
    short = Predictions("short", part.replies, rest)
    assert sentiforge.compare(small_release, [full, short], shared=True).rows[0]["better"] == "full"
    poor = Predictions("poor", {item["id"]: "no" for item in small_release.items[1:]})
    assert sentiforge.compare(small_release, [full, poor]).rows[0]["better"] == "full"


def test_files_without_a_common_item_get_no_verdict(small_release):
    files = [gold("a", small_release.items[:9]), gold("b", small_release.items[9:])]
    assert {row["p"] for row in sentiforge.compare(small_release, files).rows} == {None}
    with pytest.raises(sentiforge.UsageError, match="no selected item has a row in every file"):
        sentiforge.compare(small_release, files, shared=True)


@pytest.mark.parametrize(("name", "text"), [("e.jsonl", ""), ("e.csv", "id,prediction\n")])
def test_an_empty_file_among_several_is_skipped(small_release, tmp_path, caplog, name, text):
    (empty := tmp_path / name).write_text(text)
    full = gold("full", small_release.items)
    for files in ([empty, full], {"e": empty, "full": full}):
        assert list(sentiforge.score(small_release, files, intervals=False).verdicts) == ["full"]
    assert caplog.text.count("Not scored") == 2
    with pytest.raises(sentiforge.DataError, match=name):
        sentiforge.score(small_release, empty)


def test_a_report_says_which_groups_have_no_answer(tmp_path):
    release = sentiforge.build("sentieval", tmp_path, demo=True)
    files = [gold("full", release.items), gold("part", release.select({"task": "aspect"}))]
    page = sentiforge.report(release, files, tmp_path / "r.html").read_text()
    board, tasks, *_ = re.findall(r'class="name">part</th>(.*?)</tr>', page, re.S)
    assert "<mark>" not in board
    assert "Coverage differs" in page
    others = len({item["task"] for item in release.items}) - 1
    assert (tasks.count("none answered"), tasks.count(">0.00<")) == (others, 0)
