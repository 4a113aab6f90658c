"""Classification metrics from per-class tallies, so that thousands of resamples cost one array operation.

A tally's last two axes are (hits, true rows, predicted rows) by class.
"""

from collections.abc import Callable

import numpy as np


def tally(truth: np.ndarray, predicted: np.ndarray, classes: int, blocks: np.ndarray, count: int) -> np.ndarray:
    """One tally for each of `count` blocks of rows."""
    offsets = blocks * classes
    cells = [(offsets + truth)[truth == predicted], offsets + truth, offsets + predicted]
    return np.stack([np.bincount(cell, minlength=count * classes).reshape(count, classes) for cell in cells], 1)


def guessing_tally(truth: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The expected tally of guessing each class with the given chance."""
    true_rows = np.bincount(truth, minlength=len(chances))
    return np.stack([true_rows * chances, true_rows, len(truth) * chances])


def recalls(tallies: np.ndarray) -> np.ndarray:
    """Each class's recall, or NaN where it has no rows."""
    with np.errstate(invalid="ignore"):
        return tallies[..., 0, :] / tallies[..., 1, :]


def accuracy(tallies: np.ndarray) -> np.ndarray:
    return tallies[..., 0, :].sum(-1) / tallies[..., 1, :].sum(-1)


def balanced_accuracy(tallies: np.ndarray) -> np.ndarray:
    return np.nanmean(recalls(tallies), -1)


def f1_macro(tallies: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.nanmean(2 * tallies[..., 0, :] / tallies[..., 1:, :].sum(-2), -1)


METRICS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    metric.__name__: metric for metric in (accuracy, balanced_accuracy, f1_macro)
}
