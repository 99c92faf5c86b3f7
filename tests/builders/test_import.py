import csv
import json
from collections import Counter

import pytest

import sentiforge
from sentiforge import Predictions
from sentiforge.builders.aggregation.expressions import Kind, parse
from sentiforge.builders.text_analytics.checking import PartialLabels, Readings, check_cell


@pytest.fixture(scope="module")
def released(sources, tmp_path_factory):
    return sentiforge.import_benchmark(
        "text-analytics", tmp_path_factory.mktemp("o"), sources=sources
    )


@pytest.fixture(scope="module")
def recomputed(sources, released):
    out = released.path.parent
    return sentiforge.import_benchmark("text-analytics", out, sources=sources, recompute=True)


def read_excel_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def by_dataset(release, files):
    rows = sentiforge.score(release, files, by="dataset", intervals=False).rows
    return {(row["system"], row["group"], row["metric"]): row["value"] for row in rows}


def test_the_imports_keep_their_fingerprints(released, recomputed):
    assert released.fingerprint.startswith("8ca3b999adbae337")
    assert recomputed.fingerprint.startswith("cfa3019efddff1ab")


def test_scores_match_the_authors_scorer(released, reference, tmp_path):
    assert {item["gold_status"] for item in released.items} == {"unchecked"}
    assert all(source["verified"] for source in released.manifest["sources"])
    ids = {(x["row"], x["size"], x["sample"]): x["id"] for x in released.items}
    rows = read_excel_csv(reference / "aggregation_predictions.csv")
    systems = [
        Predictions(
            name, {ids[int(r["row"]), int(r["size"]), int(r["sample"])]: r[name] for r in rows}
        )
        for name in ("steady", "noisy")
    ]
    sentiforge.run(released, "baseline:paper", constant := tmp_path / "constant.jsonl")
    expected = {
        (name, dataset, metric): value
        for name, datasets in json.loads(
            (reference / "aggregation_expected.json").read_text()
        ).items()
        for dataset, metrics in datasets.items()
        for metric, value in metrics.items()
    }
    for files in (systems, [reference / "aggregation_wide.csv"]):
        found = by_dataset(released, [*files, constant])
        assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-6)


def test_a_wide_file_joins_by_wording(released, small_release, reference, tmp_path):
    rows = read_excel_csv(reference / "aggregation_wide.csv")
    path = tmp_path / "wide.csv"

    def write(chosen):
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=";")
            writer.writeheader()
            writer.writerows(chosen)
        return path

    whole = by_dataset(released, reference / "aggregation_wide.csv")
    key = ("noisy", "te-sentiment", "nrmse")
    assert by_dataset(released, write(rows[49::-1]))[key] == whole[key]
    with pytest.raises(sentiforge.DataError, match="line 3: this question is not one"):
        by_dataset(released, write([rows[0], {**rows[1], "Question": "Another?"}]))
    with pytest.raises(sentiforge.DataError, match="import text-analytics"):
        by_dataset(small_release, path)
    with pytest.raises(sentiforge.DataError, match="has no predictions"):
        by_dataset(released, write([]))


def test_counting_needs_the_recomputed_sql(released, recomputed, tmp_path):
    out = tmp_path / "counted.jsonl"
    with pytest.raises(sentiforge.UsageError, match="--recompute"):
        sentiforge.run(released, "baseline:random", out, per_entry=True)
    with pytest.raises(sentiforge.UsageError, match=r"no sql.*gold_status=confirmed,corrected"):
        sentiforge.run(recomputed, "baseline:random", out, per_entry=True)


def test_the_known_faults_are_found(released, recomputed):
    assert [x["id"] for x in recomputed.items] == [x["id"] for x in released.items]
    for before, after in zip(released.items, recomputed.items, strict=True):
        assert after["released_answer"] == before["answer"]
        assert after["gold_status"] != "unchecked" or after["answer"] == before["answer"]
    row_44 = {(x["gold_status"], x["answer"]) for x in recomputed.select({"row": [44]})}
    assert row_44 == {("corrected", "no")}
    corrected = recomputed.select({"gold_status": ["corrected"]})
    by_sample = Counter(item["sample_id"] for item in corrected)
    assert by_sample["te-sentiment-750-1"] > by_sample["te-sentiment-500-1"]
    assert by_sample["ste-emotion-10-1"] > 15
    assert {x["gold_status"] for x in recomputed.select({"dataset": ["ste-hate"]})} == {"unchecked"}
    listed = read_excel_csv(recomputed.path.parent / "text-analytics-corrections.csv")
    assert [row["id"] for row in listed] == [item["id"] for item in corrected]


@pytest.mark.parametrize(
    ("cell", "kind", "readings", "found"),
    [
        ("33%", "percentage", ["share(a)"], ("confirmed", "33.33")),
        ("33.00%", "percentage", ["share(a)"], ("corrected", "33.33")),
        ("3", "number", ["count(a)", "size"], ("confirmed", "3")),
        ("2", "number", ["count(a)", "size"], ("fits_no_reading", "2")),
        ("0", "number", ["count(b)"], ("labels_missing", "0")),
        ("no", "yes_no", ["count(b) > 0"], ("corrected", "yes")),
        ("no", "yes_no", ["count(b) > 0", "count(b) > 1"], ("labels_missing", "no")),
    ],
)
def test_a_cell_is_corrected_only_where_one_value_is_right(cell, kind, readings, found):
    tally = PartialLabels([(None, ("a",)), (None, ("b",))], [(None, "bc")], "abc")
    nodes = [parse(text, dict.fromkeys("abc", Kind.LABEL)) for text in readings]
    finding = check_cell(cell, kind, Readings(nodes, readings, {x: x for x in "abc"}), tally)
    assert (finding.detail, finding.answer) == found
