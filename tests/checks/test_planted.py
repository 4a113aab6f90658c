import numpy as np
import pytest
from sklearn import datasets, impute, preprocessing

from leakworth import Severity, audit_split
from leakworth.simulate.planted import LEAKS, STEPS, clean_case, preprocessed


def failed_checks(report):
    return {finding.check for finding in report.failures}


def audit(X, y, **options):
    order = np.random.default_rng(0).permutation(len(y))
    return audit_split(X, y, order[len(y) // 4 :], order[: len(y) // 4], **options)


@pytest.mark.parametrize("name", LEAKS)
def test_the_weakest_leak_is_found(name):
    leak = LEAKS[name]
    cases = (leak.case(leak.strengths[-1], seed) for seed in range(20))
    case = next(case for case in cases if leak.shows(case, leak.strengths[-1]))
    assert leak.check in failed_checks(case.audit())


def test_clean_tables_pass():
    assert all(clean_case(np.random.default_rng(seed)).audit().passed for seed in range(60))


@pytest.mark.parametrize("step", STEPS)
def test_a_step_fitted_on_the_training_rows_passes(step):
    case = clean_case(np.random.default_rng(0), rich=True)
    assert preprocessed(case, step, 6, case.train).audit().passed


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_honest_strong_features_pass(name):
    assert audit(*getattr(datasets, f"load_{name}")(return_X_y=True)).passed


@pytest.mark.parametrize(
    "step",
    [
        preprocessing.StandardScaler(),
        preprocessing.MinMaxScaler(),
        preprocessing.RobustScaler(),
        preprocessing.QuantileTransformer(n_quantiles=300),
        preprocessing.QuantileTransformer(n_quantiles=300, output_distribution="normal"),
        impute.SimpleImputer(),
    ],
    ids=repr,
)
@pytest.mark.parametrize(
    "export", [lambda X: X, lambda X: X.astype("f4"), lambda X: X.round(4)], ids=["f8", "f4", "csv"]
)
def test_scikit_learns_transformers_are_caught_only_when_they_saw_the_test_rows(step, export):
    X, y = datasets.load_breast_cancer(return_X_y=True)
    if isinstance(step, impute.SimpleImputer):
        X[np.random.default_rng(0).random(X.shape) < 0.05] = np.nan
    train = np.random.default_rng(0).permutation(len(y))[len(y) // 4 :]
    assert failed_checks(audit(export(step.fit(X).transform(X)), y)) == {"preprocessing_leakage"}
    assert audit(export(step.fit(X[train]).transform(X)), y).passed


@pytest.mark.parametrize("smooth", [0, 10, "auto"])
@pytest.mark.parametrize("levels", [12, 400])
def test_target_encoding_is_caught_with_any_smoothing(smooth, levels):
    random = np.random.default_rng(1)
    category, y = random.integers(levels, size=(2000, 1)), random.integers(2, size=2000)
    train = np.random.default_rng(0).permutation(len(y))[len(y) // 4 :]
    for rows, expected in [(slice(None), {"preprocessing_leakage"}), (train, set())]:
        encoded = preprocessing.TargetEncoder(smooth=smooth).fit(category[rows], y[rows]).transform(category)
        assert failed_checks(audit(np.hstack([encoded, random.normal(size=(2000, 2))]), y)) == expected


def test_min_max_with_every_extreme_in_training_cannot_be_told():
    X = np.random.default_rng(0).uniform(0.1, 0.9, (100, 3))
    X[0], X[1] = 0, 1
    (finding,) = audit_split(X, None, range(80), range(80, 100)).findings
    assert finding.severity == Severity.INFO
    assert "cannot tell" in finding.summary


def test_a_flag_for_one_of_several_classes_gives_it_away():
    X, y = datasets.load_wine(return_X_y=True)
    assert [finding.columns for finding in audit(np.column_stack([X, y == 2]), y).failures] == [["13"]]


def test_a_product_of_columns_and_a_partial_copy_give_the_target_away():
    X = np.random.default_rng(0).lognormal(size=(500, 4))
    assert [finding.columns for finding in audit(X, X[:, 1] / X[:, 3]).failures] == [["1", "3"]]
    y = np.where(np.arange(500) % 50, np.random.default_rng(1).lognormal(size=500), X[:, 2])
    assert [finding.columns for finding in audit(X, y).failures] == [["2"]]
