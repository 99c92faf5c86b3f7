import json

import openpyxl
import pytest

import sentiforge
from sentiforge.core.errors import DataError, UsageError
from sentiforge.corpora import read_corpus, read_rows
from sentiforge.corpora.options import CorpusOptions, DatedCorpusOptions
from sentiforge.tables import read_table

ROWS = {"It runs well.": ("good",), "It broke, twice.": ("bad",), "It is neat.": ("good",)}
TSV = "".join(f"{text}\t{label}\n" for text, (label,) in ROWS.items())
NUMBERS = {"no_header": True, "text": "1", "label": "2"}


@pytest.fixture
def write(tmp_path):
    def write(content):
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / "rows.txt").write_text(text, encoding="utf-8", newline="")
        return tmp_path / "rows.txt"

    return write


def read(path, **options):
    options = CorpusOptions.read({"corpus": path, **options})
    return read_corpus(options)


def rows(path, **options):
    own = read(path, **options)
    return {entry.text: entry.labels for entry in own.corpus.pool.entries}


@pytest.mark.parametrize(
    ("name", "flag", "options"),
    [
        ("cell-like-a-header.csv", "--label", {"label": "how it reads"}),
        ("doccano-multi.csv", "--label-separator '#'", {"label_separator": "#"}),
        ("no-header.tsv", "--no-header", NUMBERS),
        ("doccano.jsonl", None, {}),
        ("fasttext.txt", None, {}),
        ("label-studio-multi.csv", None, {}),
        ("label-studio.json", None, {}),
        ("pandas-default.json", None, {}),
        ("prodigy.jsonl", None, {}),
        ("r-write-csv.csv", None, {}),
    ],
)
def test_reference_exports_give_the_clean_rows(reference, name, flag, options):
    corpora = reference / "corpora"
    if flag:
        with pytest.raises((DataError, UsageError), match=flag):
            rows(corpora / name)
    clean = rows(corpora / ("clean-multi.jsonl" if "multi" in name else "clean.csv"))
    assert len(clean) == 48
    assert rows(corpora / name, **options) == clean


@pytest.mark.parametrize("top", ["", "\n", "sep=\t\n"])
def test_a_file_without_a_header_keeps_its_first_row(write, top):
    path = write(top + TSV)
    with pytest.raises(UsageError, match="--no-header"):
        rows(path)
    assert rows(path, **NUMBERS) == rows(path, no_header=True) == ROWS
    assert read(path, **NUMBERS).options["no_header"] is True


def test_a_sheet_without_a_header(tmp_path):
    book = openpyxl.Workbook()
    for text, (label,) in ROWS.items():
        book.active.append([text, label])
    book.save(path := tmp_path / "rows.xlsx")
    with pytest.raises(UsageError, match="--no-header"):
        rows(path)
    assert rows(path, **NUMBERS) == ROWS


def test_a_doubtful_header_is_refused_and_the_flag_is_recorded_only_when_given(write):
    with pytest.raises(UsageError, match="--no-header"):
        read(write("It is a box.\tplain\n" + TSV))
    assert "no_header" not in read(write("Satz\tStimmung\n" + TSV), no_header=False).options
    with pytest.raises(UsageError, match="starts with the header"):
        rows(write("text\tlabel\n" + TSV), **NUMBERS)
    with pytest.raises(UsageError, match="Leave out --no-header"):
        rows(write([{"text": "a", "label": "b"}]), no_header=True)


@pytest.mark.parametrize("word", ["rating", "id", "prediction"])
@pytest.mark.parametrize("at", range(4))
def test_a_data_cell_does_not_make_a_header(write, word, at):
    body = [f"q{n},{('up', 'down')[n % 2]},{word if n == at else 'mail'}\n" for n in range(4)]
    table = read_table(write("key,mood,via\n" + "".join(body)), expect=(word, "text"))
    assert table.column("key") == ["q0", "q1", "q2", "q3"]


def test_a_header_is_still_found_under_wide_titles(write):
    assert rows(write("Export\tMay\nBy\tAnn\ntext\tlabel\n" + TSV)) == ROWS


@pytest.mark.parametrize("comma", ",;")
def test_only_a_bare_na_among_quoted_strings_is_a_gap(write, comma):
    text = '"","text","label"\n"1","a ""x""\r\ny",NA\n"2","b","NA"\n"3","c","EU"\n"4",NA,"EU"\n'
    assert rows(write(text.replace(",", comma))) == {"b": ("NA",), "c": ("EU",)}
    assert rows(write('"text","label"\n"a",1\n"b",NA\n"c",5\n')) == {"a": ("1",), "c": ("5",)}


def test_an_na_that_stands_among_regions_is_one(write):
    path = write('"text","label"\na,NA\nb,EU\nc,US\n')
    assert rows(path)["a"] == ("NA",)
    assert set(rows(path, label_map={"EU": "EU", "NA": "", "US": "US"})) == {"b", "c"}


def test_prodigy_keeps_only_accepted_rows(write):
    tasks = [
        {"text": text, "accept": [label], "answer": "accept"} for text, (label,) in ROWS.items()
    ]
    tasks += [{"text": how, "accept": ["odd"], "answer": how} for how in ("reject", "ignore")]
    assert rows(write(tasks)) == ROWS
    dropped = read(write(tasks)).corpus.pool.dropped
    assert (dropped["rejected"], dropped["unlabelled"]) == (2, 0)


def test_an_odd_verdict_does_not_let_rejected_rows_in(write):
    path = write("text,label,answer\na,x,Accept.\nb,y,acept\nc,y,reject\nd,y,accept\n")
    with pytest.raises(DataError, match="line 3: the verdict 'acept'"):
        rows(path)


def test_a_title_above_rows_without_a_header_is_refused(write):
    with pytest.raises(DataError, match="line 2: the row has 2 cells, but the first row has 1"):
        rows(write("Export\n" + TSV), **NUMBERS)


def task(text, *choices, control="mood", **more):
    results = [{"from_name": control, "value": {"choices": [choice]}} for choice in choices]
    annotations = [{"result": [result], **more} for result in results]
    return {"data": {"text": text, "label": "old"}, "annotations": annotations}


def test_label_studio_tasks(write):
    tasks = [task(text, label, label) for text, (label,) in ROWS.items()]
    tasks += [task("new"), task("split", "good", "bad"), task("skip", "bad", was_cancelled=True)]
    assert rows(write(tasks)) == ROWS
    path = write([*tasks, task("other", "post", control="topic")])
    with pytest.raises(UsageError, match=r"annotations\.mood"):
        rows(path)
    assert rows(path, label="annotations.mood") == ROWS


@pytest.mark.parametrize("form", [dict, json.dumps, repr])
def test_label_studio_choices(write, form):
    lines = [{"text": "a", "label": form({"choices": ["y", "x"]})}, {"text": "b", "label": "x"}]
    assert rows(write(lines)) == {"a": ("x", "y"), "b": ("x",)}


def test_hashes_join_labels_only_if_a_part_is_one(write):
    with pytest.raises(DataError, match=r"line 2.*--label-separator '#'"):
        rows(write("text,label\na,x#y\nb,x\n"))
    kept = rows(write("text,label\na,C#\nb,C\nc,FOOD#PRICE\n"))
    assert kept == {"a": ("C#",), "b": ("C",), "c": ("FOOD#PRICE",)}


def test_one_item_lists_are_single_labels(write):
    path = write([{"text": t, "label": found} for t, found in {**ROWS, "unseen": []}.items()])
    assert rows(path) == ROWS
    own = read(path)
    assert own.corpus.schema.family == "single_label"


def test_fasttext_lines(write):
    path = write("__label__x __label__y a, b\r\n\r\n__label__x\tc\r\nunseen\r\n")
    assert rows(path) == {"a, b": ("x", "y"), "c": ("x",)}


def test_every_flag_takes_a_nested_field(write):
    fields = [{"text": k, "on": "tea", "day": "2020-03-14", "shop": "East"} for k in "ab"]
    path = write([{"data": each, "tags": [{"name": each["text"] * 2}]} for each in fields])
    flags = {"text": "Data.Text", "label": "tags.0.name", "target": "data.on"}
    found = read_rows(
        DatedCorpusOptions(corpus=path, date="data.day", segment="data.shop", **flags)
    )
    columns = found.texts, found.labels, found.targets, map(str, found.days), found.segments
    assert list(zip(*columns, strict=True)) == [
        (k, (k * 2,), "tea", "2020-03-14", "East") for k in "ab"
    ]
    with pytest.raises(UsageError, match=r"data\.shop"):
        rows(path, text="data.nothing")


def test_domains_that_differ_in_case_are_one(write, tmp_path, caplog):
    words = "domain,noun,positive,negative\nCafe,tea,tasty,bland\ncafe,bun,fresh,stale\n"
    release = sentiforge.build("negation", tmp_path, vocabulary=write(words))
    assert len({item["domain"] for item in release.items}) == 1
