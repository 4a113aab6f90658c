"""Scaling that was fitted on all rows: the whole table sits exactly where only the training rows should."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from leakworth.data.folds import Fold
from leakworth.data.matrix import Matrix
from leakworth.relations.chance import beyond_chance

FINEST = 1e-7  # float32 can be no more exact
NORMAL_EDGE = 5.199  # where scikit-learn clips a quantile transform to the normal distribution

# A scaler's signature: how far a column is from what the scaler makes of it, as two errors in units of 1/sqrt(rows).
Errors = Callable[[np.ndarray], np.ndarray]


def standardised(matrix: Matrix, fold: Fold) -> list[int]:
    glance = _finite_glance(matrix)
    likely = (np.abs(np.nanmean(glance, 0)) < 0.3) & (np.abs(np.nanstd(glance, 0) - 1) < 0.5)
    balanced_signs = (matrix.levels[matrix.numeric] == 2) & (
        np.nanmax(np.abs(glance), 0) == np.nanmin(np.abs(glance), 0)
    )
    return _fitted_on_all(matrix, fold, matrix.numeric[likely & ~balanced_signs], _standard_errors)


def robustly_scaled(matrix: Matrix, fold: Fold) -> list[int]:
    columns = matrix.measured
    glance = np.sort(matrix.glance[:, columns], axis=0)
    low, centre, high = (
        glance[((~np.isnan(glance)).sum(0) * share).astype(int), np.arange(len(columns))] for share in (0.25, 0.5, 0.75)
    )
    likely = (np.abs(centre) < 0.15) & (np.abs(high - low - 1) < 0.25) & (np.nansum(glance % 0.5, 0) > 0)
    return _fitted_on_all(matrix, fold, columns[likely], _robust_errors)


def quantile_scaled(matrix: Matrix, fold: Fold) -> list[int]:
    chances = np.ones(len(matrix.measured))
    for at, column in enumerate(matrix.measured):
        least, most = np.nanmin(matrix.glance[:, column]), np.nanmax(matrix.glance[:, column])
        is_uniform = least >= 0 and most <= 1
        if not is_uniform and not (least < -2 and most > 2 and max(-least, most) < NORMAL_EDGE + 0.01):
            continue
        values = matrix.values[:, column].astype(float)
        top = np.nanmax(values)
        if abs(top - (1 if is_uniform else NORMAL_EDGE)) > (1e-7 if is_uniform else 1e-2) or _is_a_design(values):
            continue
        uniform = values if is_uniform else ndtr(values)
        whole, trained = _unevenness(uniform), _unevenness(uniform[fold.train])
        if trained > 3 * whole:  # the lower tail of the Cramér-von Mises statistic
            chances[at] = 2 * np.exp(-(1 - len(fold.train) / len(values)) / (8 * max(whole, 1e-9)))
    return matrix.measured[beyond_chance(chances)].tolist()


def min_max_scaled(matrix: Matrix, fold: Fold) -> tuple[list[int], list[int]]:
    """The columns whose range is set by test rows, and those whose range would be the same either way."""
    near_unit = [column for column in matrix.measured if np.nanmax(np.abs(matrix.glance[:, column])) <= 3]
    whole = [column for column in near_unit if _spans_unit_range(matrix.values[:, column])]
    if not whole:
        return [], []
    trained = [column for column in near_unit if _spans_unit_range(matrix.values[fold.train, column])]
    if set(trained) - set(whole):
        return [], []
    # A share can reach 0 and 1 by nature; a scaler does it to most columns at once, or with one row at each end.
    is_common = 2 * len(whole) >= len(matrix.measured)
    scaled = [column for column in whole if is_common or _has_lone_ends(matrix.values[:, column])]
    leaked = [column for column in scaled if _falls_short(matrix.values[:, column], fold)]
    return leaked, [column for column in scaled if column not in leaked]


def _decimal_step(values: np.ndarray) -> float:
    known = _known(values)[:1000]
    return next((10.0**-places for places in range(1, 6) if np.allclose(known, known.round(places), 0, 1e-7)), 0)


def _has_lone_ends(values: np.ndarray) -> bool:
    known = _known(values)
    return not _decimal_step(values) and ((known == known.min()) | (known == known.max())).sum() == 2


def _falls_short(values: np.ndarray, fold: Fold) -> bool:
    """Whether the training rows miss an end of the range by more than rounded shares would."""
    return bool(np.ptp(_known(values)) - np.ptp(_known(values[fold.train])) > 4.5 * _decimal_step(values) + 2e-7)


def _finite_glance(matrix: Matrix) -> np.ndarray:
    return matrix.glance[:, matrix.numeric].clip(-1e15, 1e15)


def _fitted_on_all(matrix: Matrix, fold: Fold, columns: np.ndarray, errors: Errors) -> list[int]:
    """The columns nearer to the signature than a scaler fitted on the training rows, or no scaler, leaves them."""
    rows = len(matrix.values)
    noise = np.sqrt(max(rows - len(fold.train), 1)) / rows
    chances = np.ones(len(columns))
    for at, column in enumerate(columns):
        values = matrix.values[:, column]
        whole = errors(values) + FINEST
        chance = np.prod(np.minimum(whole / noise, 1))
        if chance < 0.05 and errors(values[fold.train]).sum() > 5 * whole.sum():
            chances[at] = chance
    return columns[beyond_chance(chances)].tolist()


def _standard_errors(values: np.ndarray) -> np.ndarray:
    known = _known(values)
    spreads = known.std() * np.sqrt([1, len(known) / max(len(known) - 1, 1)])
    return np.array([abs(known.mean()), 1.5 * np.abs(spreads - 1).min()])


def _robust_errors(values: np.ndarray) -> np.ndarray:
    low, centre, high = np.quantile(_known(values), [0.25, 0.5, 0.75])
    return np.array([abs(centre), abs(high - low - 1)])


def _known(values: np.ndarray) -> np.ndarray:
    known = values[np.isfinite(values)].astype(float, copy=False)
    return known if len(known) else np.array([np.pi])


def _unevenness(values: np.ndarray) -> float:
    """The squared gaps between values and their own quantiles. Ties share one; the ends are pinned, and left out."""
    distinct, counts = np.unique(_known(values), return_counts=True)
    quantiles = (counts.cumsum() - counts / 2) / counts.sum()
    return float(counts[1:-1] @ (distinct - quantiles)[1:-1] ** 2)


def _is_a_design(values: np.ndarray) -> bool:
    """A time axis or a repeated grid is evenly spaced without any scaler."""
    counts = np.unique(values, return_counts=True)[1]
    return bool((np.diff(values) >= 0).all() or (counts.min() > 1 and np.ptp(counts) <= 1))


def _spans_unit_range(values: np.ndarray) -> bool:
    known = _known(values)
    return bool(abs(known.max() - 1) < 2e-7 and min(abs(known.min()), abs(known.min() + 1)) < 2e-7)
