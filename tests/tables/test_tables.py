import contextlib
import csv
import gzip
import io
import json
import tarfile
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiforge.core.errors import DataError, UsageError
from sentiforge.tables import as_text, read_table

NAMES = ("id", "text")
ROWS = [("a1", "NA"), ("a2", 'Café, “so” "good";\nno'), ("a3", "007"), ("a4", " null ")]


def as_csv(rows, **options):
    stream = io.StringIO()
    csv.writer(stream, **options).writerows(rows)
    return stream.getvalue()


def as_xlsx(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                value, style = value if isinstance(value, tuple) else (value, "General")
                sheet.cell(number, column, value).number_format = style
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def as_parquet(table):
    stream = io.BytesIO()
    pq.write_table(table, stream, row_group_size=2)
    return stream.getvalue()


def edit_sheet(workbook, old, new):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as source, zipfile.ZipFile(stream, "w") as target:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return stream.getvalue()


def pairs(table):
    return list(zip(table.text("id"), table.text("text"), strict=True))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def write_and_read(content, name="table.csv", expect=NAMES):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(folder / name, expect=expect)

    return write_and_read


CSV = as_csv([NAMES, *ROWS])
OBJECTS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in OBJECTS)
FORMS = {
    "gzip": gzip.compress(CSV.encode()),
    "csv": CSV,
    "cr": as_csv([NAMES, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
    "tabs": as_csv([NAMES, *ROWS], delimiter="\t"),
    "semicolons": as_csv([NAMES, *ROWS], delimiter=";"),
    "declared": "sep=;\n" + as_csv([NAMES, *ROWS], delimiter=";"),
    "title": "Export, March\n\n" + as_csv([NAMES, *ROWS], delimiter=";"),
    "padded title": "Export,\n,\n" + CSV,
    "blank rows": "\n" + as_csv([NAMES, *ROWS[:2], (), ("", " "), *ROWS[2:], ()]),
    "header case": as_csv([(" ID", "Text "), *ROWS]),
    "index column": as_csv([("", *NAMES), *((n, *row) for n, row in enumerate(ROWS))]),
    "trailing delimiters": as_csv([NAMES, *((*row, "") for row in ROWS)]),
    "joined": as_csv([NAMES, *ROWS[:2]]) + "\ufeff" + as_csv([NAMES, *ROWS[2:]]),
    "fenced csv": f"```csv\n{CSV}```\n",
    "jsonl": JSONL,
    "commented jsonl": f"// Run 7\n{JSONL}# End\n",
    "fenced list": f"```json\n{json.dumps(OBJECTS)}\n```\n",
    "list": json.dumps(OBJECTS, indent=1),
    "indented objects": "\n".join(json.dumps(row, indent=1) for row in OBJECTS),
    "keyed objects": json.dumps({key: {"text": text} for key, text in ROWS}),
    "xlsx": as_xlsx([["Export"], [], NAMES, *ROWS[:2], [], *ROWS[2:]]),
    "parquet": as_parquet(pa.Table.from_pylist(OBJECTS)),
}


@pytest.mark.parametrize("expect", [NAMES, ()])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same_whatever_its_extension(read, form, expect):
    assert pairs(read(FORMS[form], expect=expect)) == ROWS


@pytest.mark.parametrize("text", [CSV, JSONL], ids=["csv", "jsonl"])
@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings(read, text, encoding):
    assert pairs(read(text.encode(encoding))) == ROWS


@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1)), min_size=1), st.data())
def test_any_text_survives(read, texts, data):
    rows = [(f"a{number}", text) for number, text in enumerate(texts)]
    delimiter = data.draw(st.sampled_from(",;\t"))
    assert pairs(read(as_csv([NAMES, *rows], delimiter=delimiter))) == rows
    assert pairs(read(json.dumps(dict(rows), ensure_ascii=False, indent=1))) == rows


@given(st.text('id,text\n\r";\t {}[]:1\ufeff') | st.binary(), st.sampled_from(["x.csv", "x.json"]))
def test_any_file_gives_a_rectangle_or_a_data_error(read, content, name):
    with contextlib.suppress(DataError):
        table = read(content, name)
        assert [len(cells) for cells in table.values] == [len(table)] * len(table.columns)


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ('Title\r\nid,text\r\n\r\na,"x\r\ny"\r\nb,x\u2028y\x0c\r\nc,z', [4, 6, 7]),
        ('{"id": "a\u2028"}\n\n{"id": "b"}\n', [1, 3]),
        ('[\n{"id":\n"a"},\n\n{"id": "b"}]', [2, 5]),
        ('{"a": 1,\n "b": 2,\n "a": 3}', [1, 2, 3]),
        (FORMS["xlsx"], [4, 5, 7, 8]),
    ],
    ids=["csv", "jsonl", "list", "object", "xlsx"],
)
def test_rows_know_their_lines(read, content, lines):
    assert list(read(content).lines) == lines


REFUSALS = [
    ('id,text\na,x\nb,"open\nc,y\n', "line 3: a cell starts with a quote"),
    ('id,text\na,"open\nb,"y"\n', "line 2: a cell starts with a quote"),
    ("id,text\na,x\nb,1,000\n", "line 3: the row has 3 cells, but the header has 2"),
    ("id,text\na,1,000\nb,2,000\n", "line 2: the row has 3 cells"),
    ("id,text,note\na,x,\nb,1,000,\n", "line 3: the row has 4 cells"),
    ("id,text,\na,x\nb,one, two\n", "line 3: the row has 3 cells, but the rows above have 2"),
    ("id,text\na,x\nand more\n", "line 3: the row has 1 cell,"),
    ("id,text,Text\na,x,y\n", "2 columns named 'text'"),
    ("id,body\na,x\n", "no column 'text', only 'id', 'body'"),
    ('{"id": "a"}\n{"id": "b", "id": "c"}', "line 2: the key 'id' comes twice"),
    ('{"id": "a"}\n{"id": "b", "te', "line 2: not valid JSON"),
    ('[{"id": "a"},\n{"id": "b"}', "line 2: not valid JSON"),
    ('[{"id": "a"}]\n[{"id": "b"}]', "line 2: not valid JSON"),
    ('[{"id": "a"},\n7]', "line 2: a row is not a JSON object"),
    ('{"a": ' + "[" * 33 + "]" * 33 + "}", "nested more than 32"),
    ('{"a": ' + "[" * 100_000, "nested more than 32"),
    ('{"a": ' + "1" * 5000 + "}", "5000 digits"),
    ("id,text\na,Привет и спасибо\n".encode() + b"b,\xe9\n", "line 3: is not valid UTF-8"),
    ("id,text\na,x".encode("utf-16")[:-1], "line 2: is not valid UTF-16"),
    ("id" + ",c" * 16_384, "16,384 columns"),
    (" \n", "is empty"),
    (gzip.compress(gzip.compress(CSV.encode())), "twice with gzip"),
    (gzip.compress(CSV.encode())[:-6], "damaged gzip"),
    (gzip.compress(bytes(1 << 20)) * 100, "more than 200 times its size"),
    (gzip.compress(tarfile.TarInfo("a.csv").tobuf()), "tar archive"),
    (FORMS["xlsx"][:900], "is damaged"),
    (FORMS["parquet"][:-20], "damaged Parquet"),
]


@pytest.mark.parametrize(("content", "message"), REFUSALS, ids=[case[1] for case in REFUSALS])
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(DataError, match=message):
        pairs(read(content))


def test_missing_and_oversized_files(tmp_path):
    path = tmp_path / "table.csv"
    with pytest.raises(DataError, match="cannot be read"):
        read_table(path)
    with path.open("wb") as stream:
        stream.truncate(2**30 + 1)
    with pytest.raises(DataError, match="1 GiB"):
        read_table(path)


def test_a_workbook_that_declares_too_much_data_is_not_unpacked(read):
    data = bytearray(FORMS["xlsx"])
    size_at = data.index(b"PK\x01\x02") + 24
    data[size_at : size_at + 4] = (2**31).to_bytes(4, "little")
    with pytest.raises(DataError, match="1 GiB"):
        read(bytes(data))


def test_a_huge_cell(read):
    assert pairs(read("id,text\na," + "x" * 500_000)) == [("a", "x" * 500_000)]


def test_spaces_after_delimiters_are_layout_if_the_header_has_them(read):
    assert pairs(read('id, text\na, "x, y"\n')) == [("a", "x, y")]


def test_unquoted_tsv_keeps_its_quotes(read, caplog):
    assert pairs(read('id\ttext\na\t"Fine" film\nb\t"no\n')) == [("a", '"Fine" film'), ("b", '"no')]
    assert not caplog.text


@pytest.mark.parametrize(
    "content",
    ['id,text\na1,x\na2,"y\na3,z"\n', 'text,label\nfine,good\n"Odd,bad\nSize 5",good\nno,bad\n'],
)
def test_two_stray_quotes_are_refused_in_csv_and_kept_in_tsv(read, content):
    with pytest.raises(DataError, match="line 3: a quoted cell runs on"):
        read(content)
    assert len(read(content.replace(",", "\t"))) == content.count("\n") - 1


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize(
    "text", ["Steps, in order\n1, open\n2, close", "Paid 1,000\nand 2,500", "a,1\nb,0", "x,y\n1,z"]
)
def test_what_pandas_writes_is_no_stray_quote(read, text, index):
    texts = ["Fine, thanks", text, "No", "Yes"]
    written = pd.DataFrame({"text": texts, "label": [0, 1, 0, 1]}).to_csv(index=index)
    assert read(written).text("text") == texts


def test_a_real_long_cell_does_not_excuse_many_swallowed_rows(read):
    rows = "".join(f"a{number},x\n" for number in range(2, 12))
    with pytest.raises(DataError, match="line 4: a quoted cell runs on"):
        read(f'id,text\na0,"Two\nlines"\na1,"x\n{rows}a12,5"\n')


def test_prose_over_two_lines_gets_no_warning(read, caplog):
    assert pairs(read('id,text\na1,"Yes\nWell, mostly"\n')) == [("a1", "Yes\nWell, mostly")]
    assert not caplog.text


def test_a_guessed_header_is_reported(read, caplog):
    caplog.set_level("INFO")
    assert read("Tickets\nbody,topic\nx,y\n", expect=()).columns == ("body", "topic")
    assert "line 2 is taken as the header" in caplog.text


def test_json_rows_with_different_keys_stay_aligned(read):
    table = read('{"id": 1}\n{"text": ["x"], "id": 2}\n{"text": null}\n')
    assert (table.column("id"), table.column("text")) == ([1, 2, None], [None, ["x"], None])


def test_a_long_jsonl_file_keeps_its_lines_and_late_keys(read):
    rows = [json.dumps({"id": number}) for number in range(2500)]
    rows[1500], rows[-1] = "", '{"text": "last"}'
    table = read("\n".join(rows))
    assert list(table.lines) == [*range(1, 1501), *range(1502, 2501)]
    assert table.column("text") == [None] * 2498 + ["last"]
    assert [row in table.lacking["text"] for row in (0, 2497, 2498)] == [True, True, False]


def test_half_an_emoji_becomes_a_replacement_character(read):
    assert pairs(read(r'{"id": "a\ud83d", "text": ["\ud83d"]}')) == [("a\ufffd", '["\ufffd"]')]


def test_a_title_in_a_json_file_is_reported_as_json(read):
    with pytest.raises(DataError, match="line 1: not valid JSON"):
        read("Results\n" + JSONL, "table.jsonl")


def test_spreadsheet_cells_read_as_typed(read):
    cells = {
        "35%": (0.35, "0%"),
        "7%": (0.07, "0.00%"),
        "100%": (1, "0%"),
        "35.125%": (0.35125, "0%"),
        "35": (35, '0"%"'),
        "42": 42.0,
        "0.3": 0.1 + 0.2,
        "true": True,
        "=24": "=24",
        "a\r\nb": "a_x000D_\nb",
        "": None,
    }
    assert read(as_xlsx([NAMES, *(["a", cell] for cell in cells.values())])).text("text") == [
        *cells
    ]


def test_a_formula_reads_as_its_saved_result(read):
    book = as_xlsx([NAMES, ["a", "x"], [], ["b", "=6*7"], ["c", "y"]])
    book = edit_sheet(book, b"<f>6*7</f>", b"<f>6*7</f><v>42</v>")
    assert pairs(read(book)) == [("a", "x"), ("b", "42"), ("c", "y")]


def test_a_wrong_declared_size_cuts_no_rows(read):
    assert pairs(read(edit_sheet(as_xlsx([NAMES, *ROWS]), b'"A1:B5"', b'"A1:A2"'))) == ROWS


def test_sheets_with_the_expected_columns_are_joined(read):
    turned = [("Text", "by", "ID"), *((text, "x", key) for key, text in ROWS[2:])]
    table = read(as_xlsx([["Notes", "x"]], [NAMES, *ROWS[:2]], [NAMES], turned))
    assert pairs(table) == ROWS
    assert table.column("by") == [None, None, "x", "x"]
    assert "in the sheet 'Sheet3'" in str(table.error(2, "odd", "Mend it"))


def test_parquet_keeps_lists_gaps_and_short_floats(read):
    columns = {"id": ["a", None], "text": pa.array([35.1, None], pa.float32()), "tags": [["x"], []]}
    table = read(as_parquet(pa.table(columns)))
    assert pairs(table) == [("a", "35.1"), ("", "")]
    assert table.column("tags") == [["x"], []]


@pytest.mark.parametrize(
    ("cell", "text"),
    [(100.0, "100"), (1e-7, "0.0000001"), (float("nan"), ""), ([["é", 1]], '[["é", 1]]')],
)
def test_as_text(cell, text):
    assert as_text(cell) == text


@pytest.mark.parametrize("encoding", ["ascii", "utf-8", "utf-16", "cp1252"])
def test_only_a_guessed_code_page_gets_a_warning(read, caplog, encoding):
    read(CSV.encode(encoding, "replace"))
    assert ("table.csv" in caplog.text and "--encoding" in caplog.text) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "windows-1251"), ("", "shift_jis"), ("\ufeff", "UTF8"), ("\ufeff", "utf-16-le")],
)
def test_a_named_encoding(tmp_path, caplog, mark, encoding):
    (path := tmp_path / "table.csv").write_bytes(f"{mark}id,text\na,Привет\n".encode(encoding))
    assert pairs(read_table(path, encoding=encoding)) == [("a", "Привет")]
    assert not caplog.text


def test_a_wrong_encoding(tmp_path):
    (path := tmp_path / "table.csv").write_bytes(b"id,text\r\na,x\r\nb,\xe9\r\n")
    with pytest.raises(DataError, match=r"line 3: is not valid UTF-8.*--encoding"):
        read_table(path, encoding="utf-8")
    for name in ("klingon", "base64", ""):
        with pytest.raises(UsageError, match="not a known text encoding"):
            read_table(path, encoding=name)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('{"id": "a"}\n{"id": "b", "te', "is not valid JSON"),
        ("id,not valid JSON\na,x\n", "lacks a column that it needs"),
        ("id,text\na,x,y\n", "cannot be read as a table"),
    ],
)
def test_errors_have_a_kind(read, content, kind):
    with pytest.raises(DataError) as caught:
        pairs(read(content))
    assert caught.value.kind == kind


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Доставка была быстрой, но упаковка помята. Очень хороший товар."),
        ("koi8-r", "Доставка была быстрой, но упаковка помята. Очень хороший товар."),
        ("cp1250", "Przesyłka dotarła późno, a obsługa była nieuprzejma. Świetna jakość."),
        ("gbk", "送货很快。但是包装破损了。质量非常好。推荐大家购买。"),
    ],
)
def test_russian_polish_and_chinese_code_pages(read, encoding, text):
    assert pairs(read(as_csv([NAMES, ("a", text)]).encode(encoding))) == [("a", text)]


@pytest.mark.parametrize("rows_above", [0, 30_000])
@pytest.mark.parametrize("text", ["café", "£5", "好"])
def test_utf8_with_one_letter_outside_ascii(read, text, rows_above):
    rows = [*[("a", "plain words")] * rows_above, ("b", text)]
    assert pairs(read(as_csv([NAMES, *rows])))[-1] == ("b", text)


def test_a_valid_text_of_several_lines_is_no_stray_quote(read, caplog):
    texts = ["Good food, nothing more\nGood wine, too", "Good, not great\nGood, though", "Good"]
    rows = [("text", "label"), *zip(texts, ["positive", "not sure", "positive"], strict=True)]
    assert read(as_csv(rows), expect=("text", "label")).text("text") == texts
    assert not caplog.text
