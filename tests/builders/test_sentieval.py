import ast
import json
import shutil
import threading
from collections import Counter, defaultdict
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import read_csv

import sentiforge
from sentiforge.templates import load_yaml

REPOSITORY = "DAMO-NLP-SG/LLM-Sentiment"
COMMIT = "4c6e0435fe442c1a4a0dd23a967f70f4d5305afd"


@pytest.fixture(scope="module")
def release(sources, tmp_path_factory):
    return sentiforge.build("sentieval", tmp_path_factory.mktemp("out"), sources=sources)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return sentiforge.build("sentieval", tmp_path_factory.mktemp("demo"), demo=True)


def rows_of(sources, pattern):
    for path in sorted((sources / REPOSITORY / "data").glob(pattern)):
        yield from read_csv(path)


def kept_rows(release, sources, name):
    conflicting = release.manifest["datasets"][name].get("conflicting_rows", ())
    rows = enumerate(rows_of(sources, f"*/{name}/test.csv"))
    return [row for number, row in rows if number not in conflicting]


def card(release):
    return (release.path / "README.md").read_text(encoding="utf-8")


def example_texts(context):
    return [line[6:] for line in context.split("\n") if line.startswith("Text: ")]


def test_every_test_row_keeps_its_text_and_gold(release, sources):
    assert (release.manifest["version"], release.fingerprint[:16]) == ("2.0.0", "bb1aaa3b4c1b4eee")
    assert len(release.items) == 12224 - 8
    assert len({item["task"] for item in release.items}) == 13
    assert all(source["verified"] for source in release.manifest["sources"])
    for name in release.manifest["datasets"]:
        rows = kept_rows(release, sources, name)
        for item, row in zip(release.select({"dataset": [name]}), rows, strict=True):
            assert f"Text: {row['text']}\n" in item["query"]
            if item["answer_type"] == "label":
                assert item["answer"] == row["label_text"]
            else:
                gold = sorted(set(map(tuple, ast.literal_eval(row["label_text"]))))
                if "\\" not in row["text"]:
                    gold = [tuple(part.replace("\\", "") for part in each) for each in gold]
                assert sorted(map(tuple, json.loads(item["answer"]))) == gold
    assert sum(item["answer"] == "[]" for item in release.items) == 759
    assert any('"NULL"' in item["answer"] for item in release.items)


def test_no_input_has_two_golds_and_every_span_is_in_its_text(release):
    assert release.manifest["datasets"]["asc_lap14"]["conflicting_rows"] == [118, 220, 269, 270]
    golds = {}
    for item in release.items:
        if item["answer_type"] == "label":
            assert (
                golds.setdefault((item["dataset"], item["query"]), item["answer"]) == item["answer"]
            )
            continue
        for gold in json.loads(item["answer"]):
            spans = gold[item["task"] == "asqp" : -1]
            assert all(span in item["text"] or span == "NULL" for span in spans)


def test_a_text_has_one_cluster_and_a_cluster_one_stratum(release):
    rubric = release.declaration.rubric(release)
    clusters, strata = defaultdict(set), defaultdict(set)
    for item in release.items:
        clusters["".join(filter(str.isalnum, item["text"].lower()))].add(item["cluster"])
        strata[item["cluster"]].add(rubric.stratum(item))
    assert {len(found) for found in [*clusters.values(), *strata.values()]} == {1}
    assert len(clusters) == len(strata)
    of = {item["dataset"]: rubric.stratum(item) for item in release.items}
    assert of["mr"] == of["sst5"] != of["imdb"] != of["yelp2"]


def test_a_data_set_is_the_same_alone(release, sources, tmp_path):
    alone = sentiforge.build("sentieval", tmp_path, sources=sources, datasets=["sst5"])
    assert list(alone.items) == list(release.select({"dataset": ["sst5"]}))


def test_stated_conventions_hold_in_the_gold(release, demo):
    for item in [*release.items, *demo.items]:
        context = item["context"]
        if item["answer_type"] == "tuples":
            assert ("at least one tuple" in context) != ("Many texts have no tuple" in context)
            assert item["answer"] != "[]" or "Many texts have no tuple" in context
            assert '"NULL"' not in item["answer"] or "only a pronoun" in context
        is_2014 = item["dataset"] in ("uabsa_laptop14", "uabsa_rest14")
        assert ("and call it neutral" in context) == is_2014


def test_the_card_gives_the_constant_baselines_score(release, tmp_path):
    sentiforge.run(release, "baseline:constant", tmp_path / "constant.jsonl")
    rows = sentiforge.score(release, tmp_path / "constant.jsonl").rows
    floor = next(row["value"] for row in rows if row["metric"] == "exact_match")
    assert f"**{floor:.3f}**" in card(release)


def test_the_demo_keeps_its_fingerprint(demo):
    assert demo.fingerprint[:16] == "a0d489d725dd10a2"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shots": 2}, "--shots takes 0, 1, 5 or 10"),
        ({"instructions": "some"}, "--instructions .*'mixed' or 'all'"),
        ({"rows": 0}, "--rows should be"),
        ({"rows": 10}, "--rows describes a corpus"),
        ({"datasets": "imdb"}, "--datasets has no 'imdb'"),
    ],
)
def test_a_bad_option_is_refused(tmp_path, options, message):
    with pytest.raises(sentiforge.UsageError, match=message):
        sentiforge.build("sentieval", tmp_path, demo=True, **options)


def test_instructions_and_shots_are_dealt_evenly(release):
    for name in release.manifest["datasets"]:
        items = release.select({"dataset": [name]})
        for columns, groups in (
            (["instruction_id"], 8),
            (["shots"], 2),
            (["instruction_id", "shots"], 16),
        ):
            counts = Counter(tuple(item[c] for c in columns) for item in items).values()
            assert len(counts) == groups
            assert max(counts) - min(counts) <= 1
        assert len({item["context"] for item in items}) == 8 * 4


def test_each_instruction_states_the_labels_and_the_format(release):
    for instructions in load_yaml("sentieval/instructions.yaml").values():
        assert len(set(instructions.values())) >= 8
    for item in release.select({"shots": [0]}):
        labels = item["choices"] or ["negative", "neutral", "positive"]
        assert all(f'"{label}"' in item["context"] for label in labels)
        assert item["answer_type"] == "label" or "[]" in item["context"]
        if item["task"] == "asqp":
            assert all(f'"{gold[0]}"' in item["context"] for gold in json.loads(item["answer"]))


def test_only_the_compared_objects_reach_the_prompt(release, sources):
    rows = kept_rows(release, sources, "compsent19")
    for item, row in zip(release.select({"task": ["comparative"]}), rows, strict=True):
        first, second, _ = ast.literal_eval(row["tuple"])
        assert item["query"] == f"Text: {row['text']}\nFirst: {first}\nSecond: {second}\nAnswer:"


def test_examples_come_from_the_items_own_train_files(release, sources):
    for name in release.manifest["datasets"]:
        train = {row["text"] for row in rows_of(sources, f"*/{name}/shot_1/*/train.csv")}
        for item in release.select({"dataset": [name]}):
            shown = example_texts(item["context"])
            assert bool(shown) == bool(item["shots"])
            assert set(shown) <= train - {item["text"]}


def test_stance_targets_are_spelled_out_and_the_card_warns(release):
    targets = {item["target"] for item in release.select({"task": ["stance"]})}
    assert len(targets) == 5
    assert "Hillary Clinton" in targets
    assert "209 of the 209 ironic rows" in card(release)
    assert "not comparable" in card(release)


@pytest.mark.parametrize("shots", [5, 10])
def test_the_empty_train_text_is_no_example(sources, tmp_path, shots):
    built = sentiforge.build("sentieval", tmp_path, sources=sources, datasets=["hate"], shots=shots)
    train = [row["text"] for row in rows_of(sources, f"mast/hate/shot_{shots}/*/train.csv")]
    shown = {text for item in built.items for text in example_texts(item["context"])}
    assert shown == {text for text in train if text.strip()}


def test_a_mirror_that_leaks_or_breaks_is_handled(tmp_path):
    folder = tmp_path / REPOSITORY / "data/sc/mr"
    for name in ["test.csv", *(f"shot_1/seed_{seed}/train.csv" for seed in (0, 1, 42))]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        extra = "" if name == "test.csv" else "dull,negative\n"
        (folder / name).write_text("text,label_text\n{{ 7*7 }} {labels} \\n,positive\n" + extra)
    options = {"sources": tmp_path, "datasets": ["mr"], "shots": 1}
    built = sentiforge.build("sentieval", tmp_path / "out", **options)
    assert built.items[0]["query"] == "Text: {{ 7*7 }} {labels} \\n\nAnswer:"
    assert example_texts(built.items[0]["context"]) == ["dull"]
    assert not any(source["verified"] for source in built.manifest["sources"])
    (folder / "test.csv").write_text("text,label_text\nfine,positive\nso so,meh\n")
    with pytest.raises(sentiforge.DataError, match=r"test.csv, line 3: 'meh' is not a label"):
        sentiforge.build("sentieval", tmp_path / "out", **options)


def test_the_demo_under_every_instruction(tmp_path):
    demo = sentiforge.build("sentieval", tmp_path, demo=True, instructions="all")
    assert Counter(item["task"] for item in demo.items) == dict.fromkeys(
        ["document", "sentence", "aspect", "uabsa", "aste", "asqp"], 1600
    )
    settings = {(x["task"], x["row"], *example_texts(x["context"])) for x in demo.items}
    assert len(settings) == 1200
    for item in demo.select({"task": ["aste"]}):
        assert all(
            a in item["text"] and o in item["text"] for a, o, _ in json.loads(item["answer"])
        )


def test_downloads_are_checked_and_happen_once(cli, sources, tmp_path):
    served = tmp_path / "served" / REPOSITORY / COMMIT / "data/sc/mr/test.csv"
    served.parent.mkdir(parents=True)
    served.write_text("text,label_text\nforged,positive\n")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {
            "SENTIFORGE_GITHUB_URL": f"http://127.0.0.1:{server.server_port}",
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
        }
        arguments = ("build", "sentieval", "--datasets", "mr", "--shots", "0")
        build = partial(cli, *arguments, env=env, cwd=tmp_path)
        assert "pinned SHA-256" in build(code=1).stderr
        shutil.copyfile(sources / REPOSITORY / "data/sc/mr/test.csv", served)
        downloaded = build().stdout
        server.shutdown()
    assert build().stdout == downloaded
    assert (
        sentiforge.open_release(tmp_path / "artifacts/sentieval").manifest["sources"][0]["revision"]
        == COMMIT
    )
