"""`report --figures`, and the charts by size."""

import base64
import csv
import json
import re
import shutil
import subprocess
from itertools import pairwise

import pytest

import sentiforge
from sentiforge.artifacts.withholding import withhold
from sentiforge.core.errors import UsageError
from sentiforge.core.metrics import Metric, count_right, mean
from sentiforge.eval import baselines
from sentiforge.eval.judging import Judged
from sentiforge.eval.options import ScoringOptions
from sentiforge.eval.predictions import Predictions
from sentiforge.reports.charts import draw_across, figure_of
from sentiforge.reports.layout import pooled_title
from sentiforge.reports.lettering import labels_for, width_of
from sentiforge.reports.page import report
from sentiforge.reports.pdfs import parts_of, pdf_of
from sentiforge.reports.plots import MAX_SYSTEMS, Plot, Point, pens
from sentiforge.reports.results import Results

ODD_NAMES = ["=1+1 $x^$ \\bad", "_hidden", "模型甲", "模型乙", "модель", "long-" * 60 + "end"]
ACCURACY = Metric("accuracy", count_right, mean)
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler's tools")


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def words_of(pdf):
    """Each word with its left, top, right and bottom, as Poppler places it."""
    found = subprocess.check_output(["pdftotext", "-bbox", pdf, "-"], encoding="utf-8")
    boxes = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', found)
    return [(word, *map(float, box)) for *box, word in boxes]


def plot_of(kind, places, series):
    styles = pens(list(series), ())
    return Plot(kind, "name", "Title", "Accuracy", "size", places, series, styles, ACCURACY)


@pytest.fixture(scope="module")
def negation(tmp_path_factory):
    return sentiforge.build("negation", tmp_path_factory.mktemp("negation"), per_template=2)


@pytest.fixture(scope="module")
def systems(negation):
    """More than there are pens. The odd names lead, and `half` lacks replies."""
    gold = baselines.gold(negation)
    replies = {}
    for seed, name in enumerate([*ODD_NAMES, "third", "fourth", "fifth"]):
        guesses = baselines.random(negation, seed=seed)
        replies[name] = guesses | (dict(list(gold.items())[::2]) if name in ODD_NAMES else {})
    replies["half"] = dict(list(gold.items())[::2])
    return [Predictions(name, given) for name, given in replies.items()]


@pytest.fixture(scope="module")
def folder(negation, systems, tmp_path_factory):
    place = tmp_path_factory.mktemp("paper")
    report(negation, systems, place / "report.html", figures=place / "new" / "figures")
    return place / "new" / "figures"


@pytest.fixture
def one_figure(negation, systems, tmp_path):
    def write(folder):
        where = {"phenomenon": "double"}
        return report(negation, systems[:1], tmp_path / "a.html", figures=folder, where=where)

    return write


def test_the_csvs_hold_what_score_gives_for_every_system(negation, systems, folder):
    scores = sentiforge.score(negation, systems, by=["phenomenon"]).rows
    expected = {
        (row["system"], row["group"]): [row[key] for key in ("value", "low", "high", "n")]
        for row in scores
        if row["metric"] == "accuracy"
    }
    written = {
        (row["system"].removeprefix("'"), row["group"]): [
            float(row[key]) if row[key] else None for key in ("value", "low", "high", "n")
        ]
        for path in folder.glob("*.csv")
        for row in rows_of(path)
        if not row["system"].endswith(" baseline")
    }
    assert written == expected
    ranked = {row["system"]: row for row in rows_of(folder / "negation-accuracy.csv")}
    assert {"constant baseline", "random baseline", f"'{ODD_NAMES[0]}"} <= ranked.keys()
    assert float(ranked["half"]["coverage"]) == pytest.approx(0.5, abs=0.02)


def test_each_pdf_is_one_column_wide_with_embedded_truetype(folder):
    names = sorted(contents(folder))
    assert all(re.fullmatch(r"negation[a-z0-9-]+\.(pdf|csv)", name) for name in names)
    assert [name[:-4] for name in names[::2]] == [name[:-4] for name in names[1::2]]
    for path in folder.glob("*.pdf"):
        pdf = path.read_bytes()
        width, height = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", pdf).groups()
        assert float(width) == pytest.approx(3.3 * 72)
        assert float(height) < 9 * 72
        assert b"/FontFile2" in pdf
        assert b"/Type3" not in pdf


@needs_poppler
def test_text_is_at_least_seven_points_and_on_the_page(folder):
    for path in folder.glob("*.pdf"):
        for word, left, top, right, bottom in words_of(path):
            assert 0 <= left < right <= 3.3 * 72, word
            assert bottom - top >= 7, word


@needs_poppler
def test_a_figure_names_its_systems_and_says_what_it_lacks(folder):
    ranking = " ".join(word for word, *_ in words_of(folder / "negation-accuracy.pdf"))
    assert all(x in ranking for x in (ODD_NAMES[0], "_hidden", "модель", "half †", "-end"))
    part = folder / "negation-accuracy-by-phenomenon-part-1.pdf"
    assert "Not drawn: 2 lower-ranked" in " ".join(word for word, *_ in words_of(part))
    called = {row["system"]: row["system_drawn_as"] for row in rows_of(part.with_suffix(".csv"))}
    assert len({called["模型甲"], called["模型乙"], ""}) == 3


def test_the_bytes_repeat_and_earlier_figures_are_replaced(one_figure, tmp_path):
    one_figure(tmp_path / "figures")
    before = contents(tmp_path / "figures")
    assert sorted(before) == ["negation-accuracy.csv", "negation-accuracy.pdf"]
    one_figure(tmp_path / "figures")
    assert contents(tmp_path / "figures") == before


@pytest.mark.parametrize("name", ["negation-accuracy.csv", "negation-accuracy.pdf"])
def test_a_file_of_the_users_is_never_replaced(one_figure, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match="did not write"):
        one_figure(tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_the_folder_cannot_be_a_file_or_in_the_release(negation, one_figure, tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(UsageError, match="takes a folder"):
        one_figure(tmp_path / "file")
    with pytest.raises(UsageError, match="inside a release"):
        one_figure(negation.path / "figures")
    assert not (negation.path / "figures").exists()


def test_a_withheld_release_has_nothing_to_draw(tmp_path):
    private = sentiforge.build("negation", tmp_path, per_template=1, seed="random")
    mine = Predictions("mine", baselines.gold(private))
    with pytest.raises(UsageError, match="withheld"):
        report(withhold(private), mine, tmp_path / "a.html", figures=tmp_path / "figures")


@pytest.mark.slow
def test_the_command_titles_a_filtered_report_by_its_selection(small_release, cli, tmp_path):
    rows = ({"id": key, "prediction": x} for key, x in baselines.gold(small_release).items())
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, rows)))
    where = "--where", "dataset=demo-topics", "--where", "answer_type=yes_no"
    cli("report", small_release.path, "gold.jsonl", *where, "--figures", "figs", cwd=tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    (chart,) = re.findall(r'base64,([^"]+)" alt="demo-topics: Macro-F1 against', page)
    assert b"Only answer_type=yes_no; dataset=demo-topics" in base64.b64decode(chart)
    assert "All data sets" not in page
    by_size = rows_of(tmp_path / "figs" / "aggregation-macro-f1-by-size.csv")
    assert [(x["panel"], x["group"], x["value"]) for x in by_size if x["system"] == "gold"] == [
        ("demo-topics", "10", "1.0"),
        ("demo-topics", "50", "1.0"),
    ]


@pytest.mark.parametrize(
    ("where", "title"),
    [
        (None, "All data sets"),
        ({"dataset": ["demo-topics", "demo-aspects"]}, "2 of 3 data sets"),
        ({"size": 10}, "Selected items"),
    ],
)
def test_only_a_whole_release_is_titled_all(small_release, where, title):
    judged = Judged(small_release, ScoringOptions.read({"where": where, "limit": None}))
    judged.add(Predictions("gold", baselines.gold(small_release)))
    assert pooled_title(Results(judged, ()), "dataset", "data sets") == title


def test_many_lines_are_shared_out_among_parts():
    series = {name: [Point(0.5, 0.4, 0.6)] for name in "abcde"}
    parts = parts_of(plot_of("sizes", ["10"], series))
    assert ["".join(pdf_of(part).systems) for part in parts] == ["abc", "de"]
    assert not any(part.left_out for part in parts)


def test_bars_span_their_intervals_side_by_side_and_a_score_without_one_is_hollow():
    series = {
        "a": [Point(0.5, 0.4, 0.7), Point(0.6)],
        "b": [Point(0.5, 0.3, 0.6), Point(0.2, 0.1, 0.9)],
    }
    with figure_of(3, 3) as figure:
        draw_across(axes := figure.add_subplot(), plot_of("sizes", ["1", "2"], series), ["1", "2"])
    bars = sorted(
        (x, low, high) for c in axes.collections for (x, low), (_, high) in c.get_segments()
    )
    assert [(round(x), *ends) for x, *ends in bars] == [(0, 0.4, 0.7), (0, 0.3, 0.6), (1, 0.1, 0.9)]
    assert all(right[0] - left[0] > 0.1 for left, right in pairwise(bars))
    hollow = [list(x.get_ydata()) for x in axes.lines if x.get_markerfacecolor() == "white"]
    assert hollow == [[0.6]]


@needs_poppler
def test_slanted_periods_are_not_cut_off(tmp_path):
    places = [f"September {year}" for year in range(2000, 2024)]
    plot = plot_of("periods", places, {"a": [Point(0.5)] * len(places)})
    (tmp_path / "a.pdf").write_bytes(pdf_of(plot).content)
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "a.pdf", "-"], encoding="utf-8")
    assert "September2000" in "".join(text.split())


def test_pens_differ_without_colour():
    names = [str(number) for number in range(MAX_SYSTEMS + 4)]
    chosen = pens(names, names[MAX_SYSTEMS:]).values()
    assert len({x["marker"] for x in chosen}) == len({x["linestyle"] for x in chosen}) == len(names)


def test_labels_fit_and_stay_apart():
    names = [*ODD_NAMES, "x" * 200 + "a" + "x" * 200, "x" * 200 + "b" + "x" * 200, "a\nb", "😀"]
    labels = labels_for(names, 110, 7)
    assert len(set(labels)) == len(names)
    assert all(width_of(label, 7) <= 110 and label.isprintable() for label in labels)


@pytest.mark.filterwarnings("error")
def test_many_groups_are_split_and_none_is_lost():
    places = [f"组 {number}" for number in range(100)]
    parts = parts_of(plot_of("groups", places, {"a": [Point(0.5)] * 100}))
    assert len(parts) == 3
    assert [place for part in parts for place in pdf_of(part).places] == places


def test_a_system_keeps_its_look_whatever_its_rank():
    one, other = pens(["b", "a", "c"], ()), pens(["c", "b", "a"], ())
    assert one == other
    assert list(other) == ["c", "b", "a"]
