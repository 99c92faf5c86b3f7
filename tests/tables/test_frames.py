import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pytest

from sentiforge.core.errors import DataError
from sentiforge.tables import frame_table, is_frame

NOON = datetime(2020, 1, 2, 12)


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        (["NA", None, "é"], ["NA", None, "é"]),
        ([1.5, np.nan], [1.5, None]),
        (pd.array([2**60 + 1, None], "Int64"), [2**60 + 1, None]),
        (pd.array([True, None], "boolean"), [True, None]),
        (np.array([35.1, np.nan], "float32"), [35.1, None]),
        (pd.array([35.1, None], "Float32"), [35.1, None]),
        (pd.Categorical(["b", None, "a"]), ["b", None, "a"]),
        (pd.to_datetime([NOON, None]), [NOON, None]),
        (pd.to_timedelta(["1D", None]), [timedelta(1), None]),
        ([np.array(["x"]), np.array([[1, 2]]), np.array([])], [["x"], [[1, 2]], []]),
        ([np.int8(1), np.str_("x"), np.True_, pd.NA], [1, "x", True, None]),
        ([{"a": (np.nan, np.int64(1))}, {"z", "y"}], [{"a": [None, 1]}, ["y", "z"]]),
    ],
)
def test_cells_are_plain_python(column, cells):
    # A repr tells a NumPy value from the Python one that it equals.
    assert repr(frame_table(pd.DataFrame({"c": column}), "frame").column("c")) == repr(cells)


def test_names_are_text_and_lines_are_row_numbers():
    frame = pd.DataFrame({0: ["x", "y"], " Text": "t", ("a", "b"): 1}, index=[7, 3])
    table = frame_table(frame, "mine")
    assert (table.path, list(table.lines)) == (Path("mine"), [1, 2])
    assert table.columns == ("0", "Text", "a b")


@pytest.mark.parametrize("drop", [True, False])
@pytest.mark.parametrize("keys", [["id"], ["id", "n"]])
def test_a_named_index_is_a_column(keys, drop):
    frame = pd.DataFrame({"id": ["a", "b"], "n": [1, 2], "text": "t"}).set_index(keys, drop=drop)
    table = frame_table(frame, "frame")
    assert (table.column("id"), table.column("n"), len(table.columns)) == (["a", "b"], [1, 2], 3)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame([["a", "b"]], columns=["id", "id"]),
        pd.DataFrame({"id": ["a"]}, index=pd.Index(["b"], name="id")),
    ],
)
def test_columns_of_one_name_are_not_merged(frame):
    with pytest.raises(DataError, match="2 columns named 'id'"):
        frame_table(frame, "frame").column("id")


def test_limits_apply_to_frames():
    with pytest.raises(DataError, match="16,384 columns"):
        frame_table(pd.DataFrame(np.zeros((1, 16_385))), "frame")
    deep = []
    for _ in range(32):
        deep = [deep]
    with pytest.raises(DataError, match="nested more than 32"):
        frame_table(pd.DataFrame({"c": [deep, None]}), "frame")


def test_a_dataset_gives_raw_cells_in_its_own_order():
    data = datasets.Dataset.from_dict({"label": [0, 1, 1], "x": [[0.5], [], [float("nan")]]})
    data = data.cast_column("label", datasets.ClassLabel(names=["no", "yes"]))
    table = frame_table(data.select([2, 0]).with_format("numpy"), "data")
    assert repr(table.values) == "[[1, 0], [[None], [0.5]]]"
    assert is_frame(data) and is_frame(pd.DataFrame())
    assert not any(map(is_frame, [pd.Series([1]), {"a": [1]}, "a.csv"]))


def test_asking_does_not_import_pandas():
    code = "import sys, sentiforge.tables as t; print(t.is_frame(1), 'pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False False\n"
