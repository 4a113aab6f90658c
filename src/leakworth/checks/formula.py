"""Columns of which the target is an exact sum or product."""

from typing import Literal

import numpy as np

MOST_TERMS = 25
EXACT = 2e-3  # of the target's spread, which leaves room for rounded exports


def exact_combination(columns: np.ndarray, target: np.ndarray) -> tuple[list[int], Literal["sum", "product"]] | None:
    """The positions of the columns that give the target, and how they combine."""
    columns = np.where(np.isfinite(columns), columns, np.nan).astype(float)
    if terms := _linear_terms(columns, target):
        return terms, "sum"
    rows = target > 0
    positive = np.flatnonzero(~(columns[rows] <= 0).any(0))
    if rows.mean() > 0.5 and (terms := _linear_terms(np.log(columns[rows][:, positive]), np.log(target[rows]))):
        return positive[terms].tolist(), "product"
    return None


def _linear_terms(columns: np.ndarray, target: np.ndarray) -> list[int]:
    """Add the most helpful column until nothing of the target is left, then drop those that it does not need."""
    gaps = np.isnan(columns)
    centred = np.where(gaps, 0, columns - np.where(gaps, 0, columns).sum(0) / np.maximum((~gaps).sum(0), 1))
    rest = centred / np.maximum(np.abs(centred).max(0, initial=0), 1e-300)
    left, terms = target - target.mean(), []
    for _ in range(min(MOST_TERMS, columns.shape[1], len(target) // 5)):
        lengths = np.einsum("ij,ij->j", rest, rest)
        gains = np.where(lengths > 1e-16, (left @ rest) ** 2 / np.maximum(lengths, 1e-16), 0)
        best = int(gains.argmax())
        if gains[best] <= 0.02 * (left @ left):
            break
        terms.append(best)
        if _is_exact(columns[:, terms], target):
            for term in terms[::-1]:
                if _is_exact(columns[:, [other for other in terms if other != term]], target):
                    terms.remove(term)
            return sorted(terms)
        direction = rest[:, best] / np.sqrt(lengths[best])
        left = left - direction * (direction @ left)
        rest -= np.outer(direction, direction @ rest)
    return []


def _is_exact(columns: np.ndarray, target: np.ndarray) -> bool:
    rows = ~np.isnan(columns).any(1)
    if not columns.shape[1] or rows.sum() < max(5 * columns.shape[1], 15, len(target) / 10):
        return False
    columns, target = columns[rows] - columns[rows].mean(0), target[rows] - target[rows].mean()
    columns /= np.maximum(np.abs(columns).max(0), 1e-300)
    errors = target - columns @ np.linalg.lstsq(columns, target, rcond=None)[0]
    if np.count_nonzero(target != np.median(target)) < columns.shape[1] + 3:  # too few rows differ to tell
        return False
    # One huge value must not make every other error look small.
    spread = np.median(np.abs(target - np.median(target))) or target.std()
    return bool(errors.std() < EXACT * target.std() and np.median(np.abs(errors)) < EXACT * spread)
