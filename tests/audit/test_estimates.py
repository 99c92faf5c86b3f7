import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from sentiforge.audit.data import NONE, AuditData, Coded
from sentiforge.audit.estimates import estimate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def coded(codes, count=None):
    codes = np.asarray(codes, np.int32)
    return Coded([str(x) for x in range(count or codes.max() + 1)], codes)


def table(truth, tools, texts=None, labels=None, **groups):
    return AuditData(
        coded(range(len(truth)) if texts is None else texts),
        coded(truth, labels or max(2, max(truth) + 1)),
        {name: np.asarray(answers, np.int32) for name, answers in tools.items()},
        {by: coded(codes, max(codes) + 2) for by, codes in groups.items()},
    )


def find(rows, metric, label=None, by="all", group="all"):
    wanted = metric, label, by, group
    (row,) = (x for x in rows if (x["metric"], x["label"], x["by"], x["group"]) == wanted)
    return row


def expected_figures(data):
    labels = range(len(data.labels.names))
    whole = Coded(["all"], np.zeros_like(data.labels.codes))
    for tool, answers in data.answers.items():
        frame = pd.DataFrame({"truth": data.labels.codes, "answer": answers})
        for by, column in {"all": whole, **data.groups}.items():
            for code, group in enumerate(column.names):
                rows, key = frame[column.codes == code], (tool, by, group)
                truth, answer = (rows[rows.truth != NONE][x] for x in ("truth", "answer"))
                for at, label in enumerate(data.labels.names):
                    yield (*key, label, "share"), 100 * (rows.answer == at).mean()
                    bias = (answer == at).mean() - (truth == at).mean()
                    yield (*key, label, "bias_points"), 100 * bias
                    if len(truth) in (0, len(rows)):
                        yield (*key, label, "corrected_share"), 100 * (truth == at).mean()
                if truth.empty:
                    yield (*key, None, "accuracy"), np.nan
                    continue
                yield (*key, None, "accuracy"), accuracy_score(truth, answer)
                present = sorted({*truth, *answer} - {NONE})
                f1 = f1_score(truth, answer, labels=present, average="macro")
                yield (*key, None, "macro_f1"), f1
                precision, recall, *_ = precision_recall_fscore_support(
                    truth, answer, labels=labels, zero_division=np.nan
                )
                for at, label in enumerate(data.labels.names):
                    yield (*key, label, "precision"), precision[at]
                    yield (*key, label, "recall"), recall[at]


def check_figures(data):
    result = estimate(data)
    found = {tuple(row.values())[:5]: row["value"] for row in result.rows}
    for key, value in expected_figures(data):
        assert found[key] == (None if np.isnan(value) else pytest.approx(value, abs=1e-9)), key
    for row in [*result.rows, *result.true_shares, *result.pairs]:
        if row["value"] is None or (row["metric"] == "share" and row["system"] != "truth"):
            assert row["low"] is row["high"] is None
        else:
            assert row["low"] <= row["value"] <= row["high"]
            assert row["low"] < row["high"] or row["metric"] == "corrected_share"
    return result


CODE = st.integers(NONE, 2)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(CODE, CODE, CODE, st.integers(0, 9), st.integers(NONE, 1)), max_size=25))
def test_figures_equal_those_of_pandas_and_scikit_learn(rows):
    truth, one, other, texts, period = zip((0, 1, 0, 0, 0), *rows, strict=True)
    check_figures(table(truth, {"a": one, "b": other}, texts, 3, period=period))
