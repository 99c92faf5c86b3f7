import csv
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, root_mean_squared_error

from sentiforge import DataError, Predictions, Release, UsageError, score


def item(answer_type, answer, dataset="a", size=10, sample=1):
    return {
        "answer_type": answer_type,
        "answer": str(answer),
        "dataset": dataset,
        "size": size,
        "sample": sample,
        "cluster": f"{dataset}/{size}/{sample}",
        "context": "Some entries.",
        "question": "How is it?",
    }


def release_of(items):
    items = [{"id": f"q{place}", **each} for place, each in enumerate(items)]
    return Release({"benchmark": "aggregation", "fingerprint": "f" * 64}, items)


def system(replies, name="mine", outcomes=None):
    by_id = {f"q{place}": str(reply) for place, reply in enumerate(replies) if reply is not None}
    return Predictions(name, by_id, outcomes or {})


def values(scores, group="all"):
    return {row["metric"]: row["value"] for row in scores.rows if row["group"] == group}


@given(
    st.lists(
        st.tuples(st.sampled_from(["yes", "no"]), st.sampled_from(["yes", "no", "unclear", None])),
        min_size=1,
    )
)
def test_macro_f1_matches_scikit_learn(pairs):
    golds, replies = zip(*pairs, strict=True)
    wrong = {"yes": "no", "no": "yes"}
    counted = [reply if reply in wrong else wrong[gold] for gold, reply in pairs]
    scores = score(release_of(item("yes_no", gold) for gold in golds), system(replies))
    assert values(scores)["macro_f1"] == pytest.approx(f1_score(golds, counted, average="macro"))


@given(st.lists(st.tuples(st.integers(0, 100), st.integers(0, 100)), min_size=1))
def test_errors_match_scikit_learn(pairs):
    golds, replies = zip(*pairs, strict=True)
    items = [item(kind, gold, size=250) for kind in ("number", "percentage") for gold in golds]
    found = values(score(release_of(items), system(replies * 2)))
    expected = root_mean_squared_error(golds, replies)
    assert found["nrmse"] == pytest.approx(expected / 250)
    assert found["rnrmse"] == pytest.approx(expected / (max(golds) - min(golds) or 100))


@pytest.mark.parametrize(
    ("answer_type", "gold", "reply", "outcome", "correct", "error"),
    [
        ("number", 2, "2", "answered", True, 0),
        ("number", 2, "2.2", "answered", False, 0.02),
        ("number", 2, "15", "answered", False, 1.3),
        ("number", 2, "16", "unparsed", False, 0.8),
        ("number", 6, "30", "answered", False, 2.4),
        ("number", 6, "31", "unparsed", False, 0.6),
        ("number", 2, "-1", "unparsed", False, 0.8),
        ("number", 2, "9" * 400, "unparsed", False, 0.8),
        ("number", 5, None, "missing", False, 0.5),
        ("percentage", "15.60", "16.1%", "answered", True, 0.005),
        ("percentage", "15.60", "15.09", "answered", False, 0.0051),
        ("percentage", "30.00", "100", "answered", False, 0.7),
        ("percentage", "30.00", "100.5", "unparsed", False, 0.7),
        ("percentage", "80.00", "-2%", "unparsed", False, 0.8),
    ],
)
def test_range_ends_and_penalties(answer_type, gold, reply, outcome, correct, error):
    scores = score(release_of([item(answer_type, gold)]), system([reply]))
    [detail] = scores.details()
    assert (detail["outcome"], detail["correct"]) == (outcome, correct)
    assert values(scores)["nrmse" if answer_type == "number" else "rnrmse"] == pytest.approx(error)


def test_a_data_set_pools_its_sizes_and_all_is_the_mean_over_data_sets():
    release = release_of([item("number", 0), item("number", 0, size=100), item("number", 0, "b")])
    scores = score(release, system([1, 70, 3]), by="dataset")
    assert values(scores, "a")["nrmse"] == pytest.approx(0.5)
    assert values(scores)["nrmse"] == pytest.approx((0.5 + 0.3) / 2)


def test_the_range_comes_from_the_whole_release_whatever_the_filter():
    release = release_of([item("percentage", 20), item("percentage", 60, sample=2)])
    scores = score(release, system([30, None]), where={"sample": [1]})
    assert values(scores) == {
        "macro_f1": None,
        "nrmse": None,
        "rnrmse": 0.25,
        "valid_rate": 1,
        "coverage": 1,
    }
    assert [detail["id"] for detail in scores.details()] == ["q0"]


def test_the_release_sets_the_denominator(caplog):
    predictions = system(["yes", "unclear"], outcomes={"q2": "too_long", "q3": "failed"})
    scores = score(release_of([item("yes_no", "yes")] * 5), predictions)
    outcomes = [detail["outcome"] for detail in scores.details()]
    assert outcomes == ["answered", "unparsed", "too_long", "failed", "missing"]
    assert (values(scores)["valid_rate"], values(scores)["coverage"]) == (0.2, 0.4)
    assert [row["n"] for row in scores.rows] == [5, 0, 0, 5, 5]
    assert "coverage: replies to 2 of 5 items (1 missing, 1 too_long, 1 failed)" in caplog.text


def test_strict_mode_and_filters_show_in_the_signature():
    release = release_of([item("yes_no", "yes"), item("yes_no", "yes", size=50)])
    predictions = system(["**Yes.**", " yes\n"])
    assert values(score(release, predictions))["valid_rate"] == 1
    scores = score(release, predictions, strict=True, where={"size": [50, "10"], "dataset": "a"})
    assert values(scores)["valid_rate"] == 0.5
    assert "fingerprint:ffffffffffffffff|" in scores.signature
    assert scores.signature.endswith("|mode:strict|where:dataset=a;size=10,50")


def test_breakdowns_cross_columns_and_sort_numbers_as_numbers():
    release = release_of(item("yes_no", "no", name, size) for size in (100, 50) for name in "ba")
    rows = score(release, system(["no"] * 4), by=["size", "dataset, size", "size"]).rows
    assert [(row["by"], row["group"]) for row in rows if row["metric"] == "coverage"] == [
        ("all", "all"),
        *[("size", group) for group in ("50", "100")],
        *[("dataset,size", group) for group in ("a,50", "a,100", "b,50", "b,100")],
    ]


def test_scores_depend_on_neither_item_order_nor_other_systems_nor_the_route_to_a_group():
    rng = random.Random(0)
    grid = [(name, size, sample) for name in "ab" for size in (10, 50) for sample in (1, 2, 3)]
    release = release_of(item("number", rng.randrange(10), *cell) for cell in grid * 4)
    mine, other = (system([rng.randrange(10) for _ in range(48)], name) for name in ("m", "o"))
    shuffled = Release(release.manifest, rng.sample(release.items, 48))

    def numbers(scores, group):
        [row] = (
            row
            for row in scores.rows
            if (row["system"], row["group"], row["metric"]) == ("m", group, "nrmse")
        )
        return row["low"], row["value"], row["high"]

    low, value, high = numbers(score(release, mine, where={"dataset": ["b"]}), "all")
    assert 0 < low < value < high
    together = score(shuffled, [other, mine], by=["dataset"])
    assert numbers(together, "b") == pytest.approx((low, value, high))


@pytest.mark.parametrize(
    ("files", "options", "error", "message"),
    [
        ([], {}, UsageError, "nothing to score"),
        ([system([1]), system([2])], {}, UsageError, "given twice"),
        ([system([1, 2])], {}, DataError, "q1"),
        ([system([1])], {"by": ["colour"]}, UsageError, "no column 'colour'"),
        ([system([1])], {"by": ["context"]}, UsageError, "too long"),
    ],
)
def test_refusals(files, options, error, message):
    with pytest.raises(error, match=message):
        score(release_of([item("number", 1)]), files, **options)


def test_an_unknown_benchmark_is_refused():
    with pytest.raises(DataError, match="cannot score the benchmark 'poetry'"):
        score(Release({"benchmark": "poetry"}, [{"id": "q0"}]), system([1]))


def test_files_with_one_stem_stay_apart(tmp_path):
    files = [tmp_path / "run.csv", tmp_path / "run.jsonl"]
    files[0].write_text("id,prediction\nq0,1\n")
    files[1].write_text('{"id": "q0", "prediction": "3"}\n')
    details = score(release_of([item("number", 1)]), files).details()
    assert {row["system"]: row["error"] for row in details} == {
        files[0].as_posix(): 0,
        files[1].as_posix(): 2,
    }


def test_details_never_replace_an_input(tmp_path):
    folder, file = tmp_path / "release", tmp_path / "run.csv"
    folder.mkdir()
    (folder / "manifest.json").write_text("{}")
    file.write_text("id,prediction\nq0,3\n")
    (tmp_path / "soft").symlink_to(file)
    (tmp_path / "hard").hardlink_to(file)
    bare = release_of([item("number", 4)])
    scores = score(Release(bare.manifest, bare.items, path=folder), file)
    for name in ("run.csv", "soft", "hard", "absent/../run.csv", "release/manifest.json"):
        with pytest.raises(UsageError, match=r"(overwrite|inside) an input"):
            scores.write_details(tmp_path / name)
    with pytest.raises(DataError, match="cannot write"):
        scores.write_details(tmp_path)
    scores.write_details(tmp_path / "new" / "details.jsonl")
    assert json.loads((tmp_path / "new" / "details.jsonl").read_text()) == {
        "system": "run",
        "id": "q0",
        "outcome": "answered",
        "parsed": "3",
        "correct": False,
        "error": -1,
    }


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_agrees_with_the_authors_scorer_on_their_questions(sources, reference):
    questions = read_csv(sources / "yuefeng-shi/text_data_analysis/data/questions.csv")
    replies = read_csv(reference / "aggregation_predictions.csv")
    items = []
    for reply in replies:
        question, size = questions[int(reply["row"])], int(reply["size"])
        answer_type = question["Answer-type"].replace("/", "_")
        gold = question[f"gold_{size}_{reply['sample']}"].replace("yss", "yes").removesuffix("%")
        dataset = question["Dataset"].split("_")[0].replace("tweet", "")
        items.append(item(answer_type, gold, dataset, size, reply["sample"]))
        reply["constant"] = {"yes_no": "no", "percentage": "50%", "number": size / 2}[answer_type]
    expected = json.loads((reference / "aggregation_expected.json").read_text())
    systems = [system([reply[name] for reply in replies], name) for name in expected]
    rows = score(release_of(items), systems, by=["dataset"]).rows
    found = {(row["system"], row["group"], row["metric"]): row["value"] for row in rows}
    wanted = {
        (name, dataset, metric): value
        for name, datasets in expected.items()
        for dataset, metrics in datasets.items()
        for metric, value in metrics.items()
    }
    assert len(wanted) == 72
    assert {key: found[key] for key in wanted} == pytest.approx(wanted, abs=1e-6)
