import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit, cross_validate

import leakworth as lw
from leakworth.checks import target
from leakworth.relations.space import nearest

DATA = lw.make_grouped_classification(n_groups=30, rows_per_group=6, group_signature=1, n_features=6)
TRAIN, TEST = np.arange(120), np.arange(120, 180)


def by_check(findings, check):
    return [finding for finding in findings if finding.check == check]


@given(st.lists(st.tuples(st.integers(0, 8) | st.none(), st.booleans()), min_size=2, max_size=40))
def test_group_overlap_agrees_with_sets(rows):
    ids, is_test = [0, 1, *(row[0] for row in rows)], np.array([False, True, *(row[1] for row in rows)])
    trained = {name for name, held in zip(ids, is_test, strict=True) if not held} - {None}
    found = {finding.severity: finding.rows for finding in lw.check_group_overlap(ids, ~is_test, is_test)}
    assert found.get(lw.Severity.CRITICAL, []) == [row for row in np.flatnonzero(is_test) if ids[row] in trained]
    assert sorted(found.get(lw.Severity.WARNING, [])) == [row for row, name in enumerate(ids) if name is None]


@pytest.mark.parametrize("ids", [["7", "007"], [7, "7.0"], ["Ab", "aB"], ["a b", "a b "]])
def test_ids_that_differ_in_spelling_are_possibly_one(ids):
    (finding,) = lw.check_group_overlap(ids, [0], [1])
    assert finding.severity == lw.Severity.WARNING


def test_a_group_that_never_repeats_is_pointed_out():
    (finding,) = lw.check_group_overlap(np.arange(180), TRAIN, TEST)
    assert (finding.severity, "No two rows" in finding.summary) == (lw.Severity.INFO, True)


def test_each_level_is_checked():
    levels = {"child": [1, 2, 3, 4], "school": [1, 1, 1, 2]}
    for groups in (levels, pd.DataFrame(levels)):
        assert [(item.columns, item.rows) for item in lw.check_group_overlap(groups, [0, 1], [2, 3])] == [
            (["school"], [2])
        ]


@given(st.lists(st.lists(st.sampled_from([0.0, -0.0, 1.0, np.nan, np.inf]), min_size=3, max_size=3), min_size=4))
def test_exact_matches_agree_with_tuples(rows):
    keys = [str([value + 0.0 for value in row]) for row in rows]
    found = by_check(lw.check_duplicate_rows(np.array(rows), [0, 1], range(2, len(rows))), "duplicate_rows")
    assert [row for item in found for row in item.rows] == [row for row in range(2, len(rows)) if keys[row] in keys[:2]]


@pytest.mark.parametrize(
    "convert",
    [
        np.asarray,
        np.ndarray.tolist,
        lambda X: X.reshape(-1, 2, 3),
        lambda X: X.astype(object),
        lambda X: pd.DataFrame(X, index=np.arange(180)[::-1] // 2).assign(row=np.arange(180) * 1.0, note="a"),
        lambda X: pd.DataFrame(X).assign(key=[f"k{row}" for row in range(180)]).convert_dtypes(),
        lambda X: np.column_stack([X, np.random.default_rng(0).choice(10**9, 180)]),
        pl.DataFrame,
        lambda X: pl.DataFrame(X).lazy(),
        sparse.csc_matrix,
        lambda X: sparse.hstack([sparse.coo_array((180, 100_000)), sparse.coo_array(X)]),
    ],
)
def test_every_kind_of_table_shows_the_same_copy(convert):
    X = DATA.X.copy()
    X[170] = X[3]
    report = lw.audit_split(convert(X), pd.Series(DATA.y, index=np.arange(180) + 7), np.arange(180) < 120, TEST)
    assert [(finding.check, finding.rows) for finding in report.failures] == [("duplicate_rows", [170])]


def test_copies_on_one_side_are_no_leak_and_their_labels_are_compared():
    X, y = DATA.X.copy(), DATA.y.copy()
    X[1], y[1] = X[0], 1 - y[0]
    report = lw.audit_split(X, y, TRAIN, TEST)
    assert report.passed
    assert {"repeats_within_side", "conflicting_labels"} <= {finding.check for finding in report.findings}


@given(st.integers(0, 99))
def test_nearest_agrees_with_a_full_sort(seed):
    points = np.random.default_rng(seed).normal(size=(2500, 3)).astype("f4")
    distances, _ = nearest(points, np.arange(5), np.arange(5, 2500), 4)
    expected = np.sort(np.linalg.norm(points[:5, None] - points[5:], axis=2))[:, :4]
    np.testing.assert_allclose(distances, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("times", "options", "expected"),
    [
        ([1, 2, 3, 4], {}, {}),
        ([1, 4, 3, 5], {}, {"later": [1]}),
        ([1, 3, 3, 5], {}, {"same time": [1]}),
        ([1, 2, 4, 5], {"embargo": 3}, {"embargo": [1]}),
        ([1, None, 3, 4], {}, {"no time": [1]}),
        ([1, 5, 2, 6], {"entities": list("abab")}, {}),
        ([3, 5, 2, 6], {"entities": list("abab")}, {"later": [0]}),
        (["13/1/2024", "2/2/2024", "1/3/2024", "2/3/2024"], {"embargo": "30 days"}, {"embargo": [1]}),
        (["2024-01-01", "2024-01-02T00:30+02:00", "2024-01-01T23:00Z", "5 Jan 2024"], {}, {}),
        (2**60 + np.array([0, 2, 1, 3]), {}, {"later": [1]}),
    ],
)
def test_time(times, options, expected):
    findings = lw.check_temporal_order(times, [0, 1], [2, 3], **options)
    assert [finding.rows for finding in findings] == list(expected.values())
    assert all(words in finding.summary for words, finding in zip(expected, findings, strict=True))


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["1/2/2024", "3/4/2024"], "day or the month"),
        (["2024-01-01", "soon"], "row 1.*'soon'"),
        (["Jan", "Feb"], "Jan"),
    ],
)
def test_unclear_times_are_named(times, message):
    with pytest.raises(lw.InputError, match=message):
        lw.check_temporal_order(times, [0], [1])


@pytest.mark.parametrize(
    ("train", "test", "words"),
    [
        (TRAIN, np.arange(119, 180), "is also a training row"),
        (TRAIN, [], "test side is empty"),
        (TRAIN, [-1, 150, 180], "2 test indices are out of range"),
        (DATA.y == 0, DATA.y == 1, "Class 1 is missing from the training side"),
    ],
)
def test_a_broken_split_fails(train, test, words):
    report = lw.audit_split(DATA.X, DATA.y, train, test)
    assert not report.passed
    assert any(words in finding.summary for finding in report.failures)


def test_an_audit_in_which_nothing_ran_does_not_pass_and_every_format_says_why():
    report = lw.audit_split(None, DATA.y, TRAIN, TEST)
    assert not report.passed
    for text in (report.to_json(), report.to_markdown(), report.to_html(), lw.to_text(report)):
        assert "no groups were given" in text


def test_a_report_keeps_users_text_as_text():
    report = lw.audit_split(pd.DataFrame({"<script>": DATA.groups % 7}), None, TRAIN, TEST, groups="<script>")
    assert "<script>" not in report.to_html() + report.to_markdown()
    assert json.loads(report.to_json())["findings"][0]["columns"] == ["<script>"]


def test_a_target_with_no_value_is_named():
    with pytest.raises(lw.InputError, match="'y' has no value in any row"):
        lw.audit_split(DATA.X, np.full(180, np.nan), TRAIN, TEST)


def test_arguments_of_different_lengths_are_named():
    with pytest.raises(lw.InputError, match="X has 180, y has 179"):
        lw.audit_split(DATA.X, DATA.y[1:], TRAIN, TEST)


@pytest.mark.parametrize("routing", [False, True])
def test_the_splitter_serves_wherever_cv_does(routing):
    cv = pickle.loads(pickle.dumps(clone(lw.AuditingSplitter(GroupKFold(3)))))
    groups = {"params": {"groups": DATA.groups}} if routing else {"groups": DATA.groups}
    with sklearn.config_context(enable_metadata_routing=routing):
        audited, plain = (
            cross_validate(LogisticRegression(), DATA.X, DATA.y, cv=each, **groups) for each in (cv, cv.cv)
        )
        assert audited["test_score"].tolist() == plain["test_score"].tolist()
        assert [report.passed for report in cv.reports] == [True] * 3
        search = GridSearchCV(
            LogisticRegression(), {"C": [1, 2]}, cv=lw.AuditingSplitter(KFold(3, shuffle=True)), n_jobs=2
        )
        with pytest.raises(lw.LeakageError, match="share their group") as caught:
            search.fit(DATA.X, DATA.y, groups=DATA.groups)
    assert not pickle.loads(pickle.dumps(caught.value)).report.passed


def test_the_splitter_warns_or_collects_and_screens_the_table_once(monkeypatch):
    screened = []
    monkeypatch.setattr(target, "find_giveaways", lambda data: screened.append(data) or [])
    frame = pd.DataFrame(DATA.X).assign(day=np.arange(180)[::-1])
    with pytest.warns(lw.LeakageWarning, match="3 of 3 folds"):
        lw.AuditingSplitter(TimeSeriesSplit(3), "warn", times="day").split(frame, DATA.y)
    assert len(screened) == 1
    cv = lw.AuditingSplitter(TimeSeriesSplit(3), "collect", times="day")
    assert len(list(cv.split(frame, DATA.y))) == cv.get_n_splits() == len(cv.reports)


def test_grouped_kfold_tests_every_row_once():
    folds = list(lw.grouped_kfold(len(DATA), DATA.groups, n_splits=5))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(180))
    assert all(lw.audit_split(DATA.X, DATA.y, *fold, groups=DATA.groups).passed for fold in folds)
