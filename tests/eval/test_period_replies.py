from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

import sentiforge
from sentiforge.core.periods import UNITS, day_of, periods_from
from sentiforge.eval.extract import extract

WEEKS = ["2024-06-24", "2024-07-01", "2024-07-08"]
MONTHS = ["May 2024", "June 2024", "July 2024"]


@pytest.mark.parametrize(
    ("reply", "choices", "expected"),
    [
        ("6/24/2024", WEEKS, "2024-06-24"),
        ("08.07.24", WEEKS, "2024-07-08"),
        ("1-Jul-24", WEEKS, "2024-07-01"),
        ("July 8, 2024.", WEEKS, "2024-07-08"),
        ("7/8/2024 0:00", WEEKS, "2024-07-08"),
        ("Jun-24", MONTHS, "June 2024"),
        ("2024-05-01 00:00:00", MONTHS, "May 2024"),
        ("6/7/2024", ["2024-06-07", "2024-07-06"], None),
        ("6/25/2024", WEEKS, None),
        ("6/24/2023", WEEKS, None),
        ("June 24", WEEKS, "2024-06-24"),
        ("5.24", MONTHS, None),
        ("not 6/24/2024", WEEKS, None),
        ("", WEEKS, None),
    ],
)
def test_a_respelled_period(reply, choices, expected):
    assert extract(reply, "label", choices) == expected


@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from(UNITS),
    st.integers(0, 11),
    st.sampled_from(["%m/%d/%Y", "%d/%m/%y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%y"]),
)
def test_no_spelling_reads_as_another_period(first, unit, place, spelling):
    periods = periods_from(first, unit, 12)
    reply = periods[place].first.strftime(spelling)
    assert extract(reply, "label", [x.name for x in periods]) in (periods[place].name, None)


def test_a_workbook_whose_periods_became_dates_scores_as_the_gold(tmp_path):
    release = sentiforge.build("trends", tmp_path, demo=True, sizes=[100], samples=3)
    book = Workbook()
    book.active.append(["id", "prediction"])
    for item in release.items:
        is_period = item["question_type"] == "peak"
        cell = datetime.fromordinal(day_of(item["answer"]).toordinal()) if is_period else None
        book.active.append([item["id"], cell or item["answer"]])
    book.save(tmp_path / "gold.xlsx")
    rows = sentiforge.score(release, tmp_path / "gold.xlsx", by=["question_type"]).rows
    accuracy = {x["group"]: x["value"] for x in rows if x["metric"] == "accuracy"}
    assert accuracy["peak"] == accuracy["all"] == 1
