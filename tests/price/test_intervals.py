from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import f_oneway
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score

import leakworth as lw
from leakworth.fit.predictions import Predictions
from leakworth.price.blocks import drift
from leakworth.price.metrics import Auc
from leakworth.simulate.calibration import CELLS, Cell, calibrate
from leakworth.simulate.cohorts import Simulated

SMALL = {
    "20 groups, even sizes, signature 0": "linear",
    "20 groups, even sizes, signature 2": "nearest",
    "a lingering series (R²)": "nearest",
    "oversampling, 200 features": "nearest",
}


@pytest.mark.parametrize("name", SMALL)
def test_a_small_calibration(name):
    cell = next(cell for cell in CELLS if (cell.name, cell.model) == (name, SMALL[name]))
    result = calibrate(cell, 80)
    assert result.coverage >= 0.85
    assert result.width < 2
    assert result.excludes_zero <= 0.1 if cell.is_clean else result.excludes_zero > 0.8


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
    data = lw.make_grouped_regression()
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


def test_a_random_walk_is_covered():
    def walk(seed):
        lags = sliding_window_view(np.random.default_rng(seed).normal(size=403).cumsum(), 4)
        return Simulated(lags[:, :3], lags[:, 3], times=np.arange(400))

    cell = Cell("a random walk", "linear", walk, settings={"metrics": "r2"})
    assert calibrate(cell, 100, first_seed=0).coverage >= 0.87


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
