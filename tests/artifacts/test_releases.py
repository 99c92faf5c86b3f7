import hashlib
import json
import re
import shutil
from functools import partial
from importlib.resources import files

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import contents
from jsonschema import Draft202012Validator

import sentiforge
from sentiforge import DataError

OTHER = {"demo": True, "sizes": [10], "datasets": ["demo-topics"]}


@pytest.fixture
def folder(small_release, tmp_path):
    return shutil.copytree(small_release.path, tmp_path / "aggregation")


def change_row(folder, config, place, change):
    path = folder / f"data/{config}/test.parquet"
    rows = pq.read_table(path).to_pylist()
    rows[place].update(change(rows[place]))
    pq.write_table(pa.Table.from_pylist(rows), path)
    return rows[place]


def change_manifest(folder, **fields):
    path = folder / "manifest.json"
    path.write_text(json.dumps({**json.loads(path.read_bytes()), **fields}))


def test_a_release_reads_back_as_built(small_release):
    opened = sentiforge.open_release(small_release.path)
    assert opened == small_release
    assert len({id(item["context"]) for item in opened.items}) == 18


def test_the_fingerprint_and_ids_follow_the_documented_recipes(small_release):
    def sha(text):
        return hashlib.sha256(text.encode()).hexdigest()

    rows = [{**item, "context": sha(item["context"])} for item in small_release.items]
    canonical = partial(json.dumps, sort_keys=True, separators=(",", ":"))
    digests = sha(canonical(rows)) + sha(canonical(small_release.entries))
    assert small_release.fingerprint == sha(digests)
    assert all(x["id"].endswith(sha(x["context"] + x["query"])[:8]) for x in small_release.items)


def test_schemas_are_valid():
    schemas = [path for path in files("sentiforge.schemas").iterdir() if path.name.endswith("json")]
    assert len(schemas) >= 5
    for path in schemas:
        Draft202012Validator.check_schema(json.loads(path.read_bytes()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: {"answer": "no" if row["answer"] == "yes" else "yes"}, "but its sql gives"),
        (lambda row: {"answer": "yss"}, "answer: 'yss'"),
        (lambda row: {"sql": "SELECT nonsense"}, "its sql is not"),
        (lambda row: {"context": row["context"].replace("\n- ", "\n- x", 1)}, "not hold exactly"),
        (lambda row: {"context": row["context"] + "- extra\n"}, "not hold exactly"),
        (lambda row: {"question": "Another question?"}, "does not hold its question"),
        (lambda row: {"query": row["query"] + "Say yes."}, "hash of its prompt"),
        (lambda row: {"size": 11}, "its size is 11"),
    ],
)
def test_validate_names_the_item_at_fault(folder, change, message):
    row = change_row(folder, "items", 3, change)
    with pytest.raises(DataError, match=f"item {re.escape(row['id'])}: .*{message}"):
        sentiforge.validate(folder)


def test_a_repeated_id_is_named(folder, small_release):
    change_row(folder, "items", 1, lambda row: small_release.items[0])
    with pytest.raises(DataError, match=f"{small_release.items[0]['id']}: its id is not unique"):
        sentiforge.validate(folder)


def test_a_changed_label_breaks_gold_and_fingerprint(folder):
    other = {"negative": "positive", "neutral": "positive", "positive": "negative"}
    change_row(folder, "entries", 0, lambda row: {"labels": [other[row["labels"][0]]]})
    with pytest.raises(DataError, match=r"item demo-sentiment-10-1-q.*its sql gives"):
        sentiforge.validate(folder)
    with pytest.raises(DataError, match="fingerprint"):
        sentiforge.open_release(folder)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format_version": 99, "benchmark": "future"}, "format_version 99.*Upgrade"),
        ({"counts": {"items": 1}}, "counts 1 items"),
        ({"fingerprint": 7}, "fingerprint: 7"),
    ],
)
def test_a_wrong_manifest_is_refused(folder, fields, message):
    change_manifest(folder, **fields)
    with pytest.raises(DataError, match=message):
        sentiforge.validate(folder)


@pytest.mark.parametrize("name", ["manifest.json", "data/items/test.parquet"])
def test_a_cut_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(DataError, match=name):
        sentiforge.validate(folder)


def test_a_failed_write_leaves_the_old_release(folder, small_release):
    def stop(step, done, total):
        if step == "Recomputing gold":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sentiforge.build("aggregation", folder.parent, progress=stop, **OTHER)
    assert sentiforge.validate(folder).fingerprint == small_release.fingerprint
    assert list(folder.parent.iterdir()) == [folder]


def test_a_rebuild_replaces_a_release_that_nobody_changed(folder, small_release):
    (folder / ".DS_Store").write_text("a file manager's")
    rebuilt = sentiforge.build("aggregation", folder.parent, **OTHER)
    assert sentiforge.open_release(folder).fingerprint == rebuilt.fingerprint
    assert rebuilt.fingerprint != small_release.fingerprint


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("predictions.jsonl", "predictions.jsonl: is not on record"),
        ("schemas/mine.schema.json", "mine.schema.json: is not on record"),
        ("README.md", "README.md: has changed"),
        (".sentiforge.json", "README.md: is not on record"),
    ],
)
def test_a_rebuild_names_the_file_that_it_would_lose(folder, name, message):
    (folder / name).write_text("mine")
    before = contents(folder)
    with pytest.raises(DataError, match=message):
        sentiforge.build("aggregation", folder.parent, **OTHER)
    assert contents(folder) == before
