"""Values that are means over all rows: of their own column (imputation), or of the target (target encoding)."""

import numpy as np
from scipy.special import chdtr

from leakworth.data.folds import Fold
from leakworth.data.matrix import Matrix
from leakworth.data.table import Table
from leakworth.relations.chance import ALPHA

MOST_ENCODED_CLASSES = 10


def mean_imputed(matrix: Matrix, fold: Fold) -> list[int]:
    """Filling gaps with the mean leaves the mean as it was, so the filler is the column's own mean."""
    repeating = matrix.numeric[matrix.levels[matrix.numeric] < len(matrix.glance)]
    return [column for column in repeating if _is_imputed(matrix.values[:, column], fold)]


def _is_imputed(values: np.ndarray, fold: Fold) -> bool:
    if not np.isfinite(values).all():
        return False
    mean = values.mean(dtype=float)
    filler = values[np.abs(values - mean).argmin()]
    filled = np.count_nonzero(values == filler)
    if filled < 2 or filler % 1 == 0:
        return False
    distinct, counts = np.unique(values, return_counts=True)
    at, spread = distinct.searchsorted(filler), values.std(dtype=float)
    if not 0 < at < len(distinct) - 1:
        return False
    decimals = len(np.format_float_positional(filler).partition(".")[2])
    tolerance = max(0.51 * 10.0**-decimals, 3e-7 * abs(mean), 1e-9 * spread)
    trained = values[fold.train]
    measured = trained[trained != filler]
    if abs(filler - mean) > tolerance or not len(measured) or abs(filler - measured.mean(dtype=float)) < 2 * tolerance:
        return False
    below, above = np.diff(distinct[at - 1 : at + 2])
    is_off_grid = tolerance < 1e-4 * min(spread, 100 * min(below, above)) and not np.isclose(below, above)
    is_spike = filled >= 5 * np.delete(counts, at)[max(at - 3, 0) : at + 3].max() and filler != np.median(measured)
    return bool(is_off_grid or is_spike)


def target_encoded(table: Table, fold: Fold) -> list[int]:
    if table.target is None or np.isnan(table.outcome.values).any() or len(table.classes) > MOST_ENCODED_CLASSES:
        return []
    matrix, target = table.matrix, table.outcome
    outcomes = [target.values]
    if target.classes is not None:
        outcomes = [(target.values == label).astype(float) for label in range(len(target.classes))]
        if len(outcomes) > 2 and all(isinstance(name, int | float) for name in target.classes):
            outcomes.append(np.array(target.classes, float)[target.values.astype(int)])
    least, most = min(outcome.min() for outcome in outcomes), max(outcome.max() for outcome in outcomes)
    encoded = []
    for column in matrix.numeric:
        glance = matrix.glance[:, column]
        if 3 <= matrix.levels[column] <= 0.8 * len(glance) and least <= glance.min() and glance.max() <= most:
            values, codes = np.unique(matrix.values[:, column].astype(float), return_inverse=True)
            if any(_holds_means(values, codes, outcome, fold) for outcome in outcomes):
                encoded.append(column)
    return encoded


def _holds_means(values: np.ndarray, codes: np.ndarray, outcome: np.ndarray, fold: Fold) -> bool:
    """Whether each value follows its rows' mean outcome, sampling noise and all, and not the training rows' mean."""
    whole, trained = _misfit(values, codes, outcome), _misfit(values, codes[fold.train], outcome[fold.train])
    if _is_smoothed(values, codes, outcome):
        return trained > 1e-6 and not _is_smoothed(values, codes[fold.train], outcome[fold.train])
    test_share = 1 - len(fold.train) / len(codes)
    return bool(trained > 10 * whole + 1e-6 and chdtr(len(values) - 1, whole / max(test_share, 1e-9)) < ALPHA / 10)


def _levels(codes: np.ndarray, outcome: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each level's rows, and the mean and variance of their outcome."""
    sizes = np.bincount(codes, minlength=count)
    means = np.bincount(codes, outcome, count) / np.maximum(sizes, 1)
    return sizes, means, np.bincount(codes, (outcome - means[codes]) ** 2, count) / np.maximum(sizes, 1)


def _misfit(values: np.ndarray, codes: np.ndarray, outcome: np.ndarray) -> float:
    """Chi-squared between the values and their levels' means, after undoing the best-fitting smoothing."""
    sizes, means, variances = _levels(codes, outcome, len(values))
    noise = sizes @ variances / sizes.sum()
    if noise < 1e-12 * outcome.var() or not noise:
        return 0.0
    seen = sizes > 0
    gaps, pull = ((means - values) * np.sqrt(sizes))[seen], (values - outcome.mean())[seen] / np.sqrt(sizes[seen])
    smoothing = max(gaps @ pull / (pull @ pull), 0) if pull.any() else 0
    return float(((gaps - smoothing * pull) ** 2).sum() / noise)


def _is_smoothed(values: np.ndarray, codes: np.ndarray, outcome: np.ndarray) -> bool:
    """Small categories with equal counts get one value. Undoing the smoothing then gives a whole number of rows."""
    sizes, means, variances = _levels(codes, outcome, len(values))
    moved = (sizes > 0) & (np.abs(means - values) > 1e-9)
    if moved.sum() < 4:
        return False
    rows_per_weight = (values - outcome.mean())[moved] / (means - values)[moved]
    for weight in (*range(1, 31), 50, 100, variances[moved] / outcome.var()):
        rows = weight * rows_per_weight
        whole = np.maximum(rows.round(), 1)
        if np.mean((np.abs(rows - whole) < 1e-3) & (sizes[moved] % whole == 0)) > 0.8:
            return True
    return False
