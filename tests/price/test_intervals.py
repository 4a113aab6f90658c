import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import f_oneway, ttest_1samp
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score

import leakworth as lw
from leakworth.fit.predictions import Predictions
from leakworth.price.blocks import Blocks, drift
from leakworth.price.intervals import PRICE_LEAN, SCORE_LEAN, Spread
from leakworth.price.metrics import Auc
from leakworth.price.variance import Evidence
from leakworth.simulate.calibration import Target, calibrate, run_trials, targets
from leakworth.simulate.cells import CELLS
from leakworth.simulate.leans import fit_lean

ROOT = Path(__file__).parents[2]
SMALL = [
    "20 groups, even sizes, signature 0",
    "10 groups, even sizes, signature 2",
    "a lingering series (R²)",
    "oversampling, 10 features",
]


def cell_named(name):
    return next(cell for cell in reversed(CELLS) if cell.name == name)


@pytest.mark.parametrize("name", SMALL)
def test_a_small_calibration(name):
    result = calibrate(cell_named(name), 50, first_seed=0)
    for one in (result.score, result.price):
        assert one.coverage >= 0.86
        assert 0.8 < one.width < 2
        assert abs(one.bias) < 0.6 * one.sd


@pytest.mark.parametrize(
    "name",
    [
        "30 schools, split by child",
        "30% of rows copied",
        "a leaking column (AUC)",
        "feature selection on noise",
        "an own split of 300 groups",
        "15 subjects, 4 activities (log loss)",
        "costs in 40 uneven clinics (R²)",
        "rare events in 80 patients (AUC)",
        "seasonal demand (MAE)",
    ],
)
def test_plain_code_on_fresh_cohorts_agrees_with_the_engine(name):
    cell = cell_named(name)
    for target in targets(cell, run_trials(cell, 3, first_seed=0)):
        assert abs(target.spreads.estimate.mean() - target.truth) < 1.5 * target.spreads.margin.mean()


def test_the_calibration_is_of_the_intervals_that_users_get():
    cell = cell_named("60 groups, signature 1 (AUC)")
    data, (trial,) = cell.make(seed=0), run_trials(cell, 1, first_seed=0)
    result = lw.measure_inflation("linear", data.X, data.y, data.groups, metric="auc")
    assert result.interval == pytest.approx(trial.price.ends(PRICE_LEAN))
    assert result.correct_interval == pytest.approx(trial.score.ends(SCORE_LEAN))


def test_the_shipped_constants_and_cells_are_the_recorded_ones():
    leans, cells = (
        json.loads((ROOT / f"resources/recorded/{name}.json").read_text()) for name in ("leans", "calibration")
    )
    assert leans == {"score": SCORE_LEAN._asdict(), "price": PRICE_LEAN._asdict()}
    assert [record["name"] for record in cells["records"]] == [cell.name for cell in CELLS]


def test_the_fit_finds_the_lean_that_a_skewed_estimate_needs():
    """95% of these estimates are covered once the upper margin is e times the lower one."""
    estimates = -np.linspace(-1, np.e / 0.95 - 0.05 / 0.95, 400)
    spreads = Spread(estimates, np.ones(400), 0, skewness=1)
    assert fit_lean([Target(spreads, 0)]) == pytest.approx((1, 0), abs=0.06)


def test_the_margin_of_a_mean_of_equal_groups_is_students():
    values = np.random.default_rng(0).normal(size=12)
    influences = values.mean() - np.array([np.delete(values, at).mean() for at in range(12)])
    blocks = Blocks.of_groups(np.arange(36) // 3, np.arange(36), np.zeros(36, int), 1000)
    evidence = Evidence(np.array([values.mean()]), influences[None], np.zeros((1, 5)), blocks)
    assert 2 * evidence.margin(0, 0) == pytest.approx(np.ptp(ttest_1samp(values, 0).confidence_interval()))


@pytest.mark.parametrize("metric", ["balanced_accuracy", "auc", "f1", "matthews_corrcoef", roc_auc_score])
def test_a_perfect_score_has_an_interval_inside_the_range(metric):
    data = lw.make_grouped_classification(10, 10, 0, class_effect=20)
    result = lw.measure_inflation("nearest", data.X, data.y, data.groups, metric=metric, seeds=[0])
    assert result.correct_score == result.correct_interval[1] == 1
    assert result.correct_interval[0] == pytest.approx(0.025 ** (1 / np.sqrt(10 * 100)))
    assert result.interval[1] == pytest.approx(1 - result.correct_interval[0])


def test_errors_that_are_all_zero_bound_r2_and_give_a_loss_no_interval():
    X, groups = np.arange(120)[:, None] % 30 / 7, np.arange(120) // 6
    r2, mae = (
        lw.measure_inflation("nearest", X, X[:, 0], groups, metric=metric, screen=False) for metric in ("r2", "mae")
    )
    assert 0.8 < r2.correct_interval[0] < r2.correct_interval[1] == 1
    assert mae.correct_score == 0
    assert np.isnan(mae.correct_interval).all()


def test_a_loss_leans_as_its_negation_does_and_a_signed_error_is_not_cut_at_zero():
    def signed_error(truth, predicted):
        return np.mean(predicted - truth)

    data = lw.make_grouped_regression(20)
    loss, negated, signed = (
        lw.measure_inflation("linear", data.X, data.y, data.groups, metric=metric)
        for metric in ("mae", "neg_mean_absolute_error", signed_error)
    )
    low, high = loss.correct_interval
    assert 0 < loss.correct_score - low < high - loss.correct_score
    assert negated.correct_interval == pytest.approx((-high, -low))
    assert signed.correct_interval[0] < 0 < signed.correct_interval[1]


@pytest.mark.parametrize(("design", "seeds"), [("holdout", [0]), ("holdout", range(5)), ("kfold", [0, 1])])
def test_the_published_designs_give_the_score_an_interval_for_other_cohorts(design, seeds):
    """The nearest neighbour on noise is right for half of the new groups."""
    cohorts = (lw.make_grouped_classification(60, 3, 3, seed, class_effect=0) for seed in range(25))
    settings = {"design": design, "seeds": seeds, "metric": "accuracy", "screen": False}
    results = [lw.measure_inflation("nearest", data.X, data.y, data.groups, **settings) for data in cohorts]
    scores, lows, highs = np.transpose([[each.correct_score, *each.correct_interval] for each in results])
    assert np.mean((lows < 0.5) & (highs > 0.5)) >= 0.84
    assert np.mean(highs - lows) < 2 * 3.92 * scores.std()


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc"])
def test_chance_that_moves_whole_fits_is_covered_in_predictions_from_elsewhere(metric):
    """Each fit is good or poor by luck, alike in both arms, so the true inflation is zero."""
    data, random = lw.make_grouped_classification(500, 2, 0), np.random.default_rng(0)
    study = lw.Study(data.X, data.y, data.groups, metric=metric, screen=False)
    lines = study.folds().query("side == 'test'")
    fits, signs = lines.groupby(["seed", "arm", "fold"]).ngroup().to_numpy(), 2 * data.y[lines["row"]] - 1
    results = []
    for _ in range(150):
        scores = signs * random.uniform(0.2, 1.2, fits.max() + 1)[fits] + random.normal(size=len(lines))
        result = study.score(lines.assign(predicted=(scores > 0) * 1, **{"d(0)": -scores, "d(1)": scores}))
        results.append([result.inflation, *result.interval, result.seed_error])
    estimates, lows, highs, errors = np.transpose(results)
    assert np.mean((lows < 0) & (highs > 0)) >= 0.88
    assert 0.9 < np.mean(highs - lows) / (3.92 * estimates.std()) < 1.5
    assert errors.mean() == pytest.approx(estimates.std(), rel=0.2)


def test_arms_that_happen_to_agree_still_allow_a_difference_of_one_row():
    data = lw.make_grouped_classification(20, 10)
    low, high = lw.measure_inflation(DummyClassifier(), data.X, data.y, data.groups).interval
    assert -3 / 200 < low < -1 / 200 < 1 / 200 < high < 3 / 200
    assert lw.measure_inflation("linear", data.X, data.y, np.arange(200)).interval == (0, 0)


@pytest.mark.parametrize("scale", [1e-3, 1e4])
def test_an_interval_follows_the_units_of_the_target(scale):
    data = lw.make_grouped_regression(group_signature=2)
    plain, scaled = (
        lw.measure_inflation("nearest", data.X, data.y * by, data.groups, metric="rmse") for by in (1, scale)
    )
    assert plain.interval[0] > 0
    assert scaled.interval == pytest.approx(np.multiply(plain.interval, scale))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.floats(0, 0.999))
def test_drift_is_the_adjusted_r2_of_twenty_stretches(seed, persistence):
    data, shuffled = lw.make_drifting_regression(200, persistence, seed), np.random.default_rng(seed).permutation(200)
    ratio = f_oneway(*data.y.reshape(20, 10)).statistic
    adjusted = 1 - 199 / (19 * ratio + 180)
    samples = SimpleNamespace(times=data.times[shuffled], truth=data.y[shuffled], classes=[])
    assert drift(samples) == pytest.approx(max(adjusted, 0))


def test_the_drift_of_two_classes_is_that_of_their_indicator():
    data = lw.make_drifting_regression(200)
    truth = (data.y > 0) * 1
    as_classes, as_numbers = (SimpleNamespace(times=data.times, truth=truth, classes=names) for names in ("ab", ""))
    assert 0 < drift(as_classes) == pytest.approx(drift(as_numbers))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.integers(2, 6))
def test_the_auc_without_a_fold_is_the_mean_of_the_others(seed, count):
    random, rows = np.random.default_rng(seed), np.arange(12 * count)
    truth, folds, scores = rows % 2, rows // 12, random.integers(5, size=len(rows))
    made = Predictions(rows, folds, truth, np.column_stack([-scores, scores]))
    whole, without = Auc("", "").jackknife(SimpleNamespace(truth=truth, classes=[0, 1], positive=1), made, folds)
    areas = [roc_auc_score(truth[folds == fold], scores[folds == fold]) for fold in range(count)]
    assert whole == pytest.approx(np.mean(areas))
    assert without == pytest.approx([np.delete(areas, fold).mean() for fold in range(count)])


def test_a_groups_influence_on_the_auc_is_its_own_in_folds_of_few_groups():
    """Each positive group is always or never ranked first, so the AUC is the mean of ten such marks."""
    rows, is_found = np.arange(40), np.array([1, 1, 1, 0, 1, 0, 0, 1, 1, 1])
    truth, groups = rows % 2, rows // 4 * 2 + rows % 2
    scores = truth * (2 * is_found[rows // 4] - 1)
    made = Predictions(rows, rows // 8, truth, np.column_stack([-scores, scores]))
    whole, without = Auc("", "").jackknife(SimpleNamespace(truth=truth, classes="ab", positive=1), made, groups)
    assert whole - without[1::2] == pytest.approx((is_found - is_found.mean()) / 9)
