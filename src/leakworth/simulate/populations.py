"""Further kinds of cohort for the calibration."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from leakworth.simulate.cohorts import Simulated


def random_walk(seed: int) -> Simulated:
    """To be forecast from its last three values."""
    lags = sliding_window_view(np.random.default_rng(seed).normal(size=403).cumsum(), 4)
    return Simulated(lags[:, :3], lags[:, 3], times=np.arange(400))


def activities(n_subjects: int, seed: int) -> Simulated:
    """Each subject does all of four activities, in a style and with a steadiness of their own."""
    random = np.random.default_rng(seed)
    subjects = np.repeat(np.arange(n_subjects), random.integers(20, 41, n_subjects))
    y = random.integers(4, size=len(subjects))
    styles = 1.8 * np.eye(4, 8) + 0.6 * random.normal(size=(n_subjects, 4, 8))
    noise = random.lognormal(-0.3, 0.3, n_subjects)[subjects, None] * random.normal(size=(len(y), 8))
    return Simulated(styles[subjects, y] + noise, y, subjects)


def clinic_costs(seed: int) -> Simulated:
    """Positive, skewed costs in 40 clinics of geometric sizes, each with its own patients and prices."""
    random = np.random.default_rng(seed)
    clinics = np.repeat(np.arange(40), 1 + random.geometric(1 / 8, 40))
    X = random.uniform(-1.5, 1.5, (40, 6))[clinics] + random.laplace(0, 0.5, (len(clinics), 6))
    expected = np.exp(0.4 * X[:, 0] + 0.2 * np.abs(X[:, 1]) + 0.3 * random.normal(size=40)[clinics])
    return Simulated(X, random.gamma(8, expected / 8), clinics)


def rare_events(seed: int) -> Simulated:
    """About one visit in twelve ends badly, more often for the frailer of 80 patients."""
    random = np.random.default_rng(seed)
    patients = np.repeat(np.arange(80), 2 + random.poisson(5, 80))
    X = random.normal(size=(80, 12))[patients] + 0.6 * random.standard_t(5, (len(patients), 12))
    risk = expit(-3.4 + 0.7 * X[:, 0] + 0.5 * X[:, 1] + 1.2 * random.normal(size=80)[patients])
    return Simulated(X, (random.random(len(risk)) < risk).astype(int), patients)


def seasonal_demand(seed: int) -> Simulated:
    """A weekly cycle, and the weather and a local mood, which both change every few weeks."""
    random, days = np.random.default_rng(seed), np.arange(480)
    spells = np.cumsum(random.random((len(days), 3)) < 1 / 15, axis=0, dtype=np.intp)
    slow = np.take_along_axis(random.normal(size=(spells.max() + 1, 3)), spells, axis=0)
    X = np.column_stack([np.sin(2 * np.pi * days / 7), slow[:, :2] + 0.2 * random.normal(size=(len(days), 2))])
    return Simulated(X, X[:, 0] + slow[:, 0] + 0.7 * slow[:, 2] + 0.5 * random.normal(size=len(days)), times=days)
