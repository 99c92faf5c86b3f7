import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sentiforge.core.errors import UsageError
from sentiforge.reports.formats import format_scores
from sentiforge.reports.terminal import terminal_table

NUMBERS = {
    "macro_f1": (0.8124, 0.79, 0.8348),
    "nrmse": (0.25, 0.2, 0.3125),
    "rnrmse": (None, None, None),
    "valid_rate": (0.9, 0.8, 1.0),
    "coverage": (1.0, 1.0, 1.0),
}


def rows_for(system="mine", by="all", group="all"):
    return [
        {"system": system, "by": by, "group": group, "metric": metric}
        | {"value": value, "low": low, "high": high, "n": 7, "signature": "scorer:1|where:all"}
        for metric, (value, low, high) in NUMBERS.items()
    ]


def test_json_and_csv_keep_every_field():
    rows = rows_for('a, "b"')
    assert json.loads(format_scores(rows, "json")) == rows
    assert list(csv.DictReader(io.StringIO(format_scores(rows, "csv")))) == [
        {key: "" if value is None else str(value) for key, value in row.items()} for row in rows
    ]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        (" @a", "' @a"),
        ("\t=1", r"\t=1"),
        ("a;=1", "a;'=1"),
        ("gpt-4+", "gpt-4+"),
    ],
)
def test_csv_holds_no_formula(name, cell):
    row = next(csv.DictReader(io.StringIO(format_scores(rows_for(name, "cue", name), "csv"))))
    assert row["system"] == row["group"] == cell


def test_a_table_has_a_line_per_group_and_a_column_per_metric():
    assert format_scores(rows_for() + rows_for(by="size", group="10")).splitlines()[:7] == [
        "system  macro_f1             nrmse                rnrmse  valid_rate  coverage",
        "-" * 78,
        "mine    0.812 (0.790-0.835)  0.250 (0.200-0.312)  -       0.900       1.000",
        "",
        "size  macro_f1             nrmse                rnrmse  valid_rate  coverage",
        "-" * 76,
        "10    0.812 (0.790-0.835)  0.250 (0.200-0.312)  -       0.900       1.000",
    ]


def test_a_narrow_table_stacks_intervals_and_cuts_nothing():
    lines = format_scores(rows_for("a-long-name"), width=80).splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[2].split() == ["a-long-name", "0.812", "0.250", "-", "0.900", "1.000"]
    assert lines[3].split() == ["(0.790-0.835)", "(0.200-0.312)"]


def test_a_table_shows_markup_and_terminal_escapes_as_text():
    assert r"[/red]\x1b[2J\n " in format_scores(rows_for("[/red]\x1b[2J\n"))


@given(st.text("ab1_*`|\\[]()<>&;#!~$-", min_size=1))
def test_markdown_renders_any_name_as_itself(name):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    tokens = parser.parse(format_scores(rows_for(name), "markdown"))
    cells = [tokens[place + 1] for place, token in enumerate(tokens) if token.type == "td_open"]
    assert [(child.type, child.content) for child in cells[0].children] == [("text", name)]
    assert cells[1].content == "0.812 (0.790-0.835)"


def test_latex_escapes_names():
    lines = format_scores(rows_for("[a_b] 5% & \\x{$}"), "latex").splitlines()
    assert lines[-7:] == [
        r"\begin{tabular}{lrrrrr}",
        r"\toprule",
        r"system & macro\_f1 & nrmse & rnrmse & valid\_rate & coverage \\",
        r"\midrule",
        r"{[}a\_b{]} 5\% \& \textbackslash{}x\{\$\} & 0.812 (0.790--0.835) & "
        r"0.250 (0.200--0.312) & -- & 0.900 & 1.000 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_an_unknown_format_is_refused():
    with pytest.raises(UsageError, match="no format 'xml'"):
        format_scores(rows_for(), "xml")


@pytest.mark.parametrize("width", [1, 25, 40, 60, 80])
def test_no_width_cuts_a_number_or_a_name(width, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "dumb")
    name = "[b]模型 :smile:" * 9
    text = format_scores(rows_for(name) + rows_for("b", "size", "10"), width=width)
    assert name in text
    assert "\x1b" not in text
    for number in ("0.812", "(0.790-0.835)", "0.250", "(0.200-0.312)", "0.900", "1.000"):
        assert text.split().count(number) == 2


def test_columns_that_do_not_fit_go_on_below_and_a_metric_keeps_its_value():
    grid = [["task", "coverage", "metric", "value"], ["a b", "1.000", "f1", "0.5 (0.4-0.6)"]]
    assert terminal_table(grid, 1, 24).splitlines() == [
        "task  coverage",
        "-" * 14,
        "a b   1.000",
        "",
        "task  metric  value",
        "-" * 23,
        "a b   f1      0.5",
        "              (0.4-0.6)",
    ]
