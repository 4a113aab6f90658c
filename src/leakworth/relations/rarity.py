"""How likely a row is to be matched exactly by another row that is no copy of it."""

import numpy as np
import pandas as pd

from leakworth.data.matrix import Matrix, pick
from leakworth.data.table import Table
from leakworth.relations.chance import ALPHA, poisson_tail

REFERENCE_CELLS = 1_000_000
TREE_COLUMNS = 32
TREE_ROWS = 2000
WIDE_DISCOUNT = 0.25  # columns outside the tree may repeat each other, so they count for less
SAFETY = 8  # a tree misses some dependence, so real tables match more often than it expects


def unexplained(table: Table, matrix: Matrix, matched: np.ndarray, tried: np.ndarray, others: int) -> bool:
    """Whether more of the `tried` rows have an equal among that many others than chance would give them."""
    patterns = matched[np.unique(matrix.patterns[matched], return_index=True)[1]]
    seen, background = pick(patterns, 2000), pick(tried, 5000)
    chances = -np.expm1(-others * np.exp(_log_chances(table, matrix, np.concatenate([seen, background]))))
    limits = np.array([1e-12, 1e-9, 1e-7, 1e-5, 1e-4, 1e-3, 1e-2, 5e-2])[:, None]
    observed = (chances[: len(seen)] <= limits).sum(1) * len(patterns) // len(seen)
    rest = chances[len(seen) :]
    expected = np.where(rest <= limits, rest, 0).sum(1) * len(tried) / len(rest) + limits[:, 0]
    return bool((poisson_tail(observed, SAFETY * expected) < ALPHA).any())


def _log_chances(table: Table, matrix: Matrix, rows: np.ndarray) -> np.ndarray:
    """The log chance that a random other row equals each of these, from a tree of pairwise dependence."""
    reference = pick(np.arange(len(table)), max(TREE_ROWS, REFERENCE_CELLS // len(matrix.names)))
    both = np.concatenate([reference, rows])
    counts = _Counts(len(reference), matrix.patterns[both])
    order = np.argsort(-matrix.levels, kind="stable")
    parents = [pd.factorize(table.strata[both])[0]] if table.target else []
    total, every = np.zeros(len(rows)), []
    for rank, column in enumerate(order):
        values = matrix.values[both, column]
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        blank = _is_filler(values, codes)[len(reference) :]
        every.append(codes)
        chance = counts.marginal(codes, blank)
        if rank < TREE_COLUMNS:
            if parents:
                parent = max(parents, key=lambda parent: counts.predictability(codes, parent))
                chance = np.maximum(chance, counts.conditional(codes, parent, blank))
            parents.append(codes)
        total += np.log(chance) * (1 if rank < TREE_COLUMNS else WIDE_DISCOUNT)
    if matrix.sparse is not None:  # the rarer columns, by the cells that each row fills
        shares = np.bincount(matrix.sparse.indices, minlength=matrix.sparse.shape[1]) / len(table)
        shares[[int(name) for name in matrix.names]] = 1
        total += WIDE_DISCOUNT * ((matrix.sparse[rows] != 0) @ np.log(np.maximum(shares, 1 / len(table))))
    if matrix.sparse is None and len(every) >= 4:
        # Rows that differ in one column only show a crowded corner, whatever the tree makes of it.
        total = np.maximum(total, np.log(counts.one_column_apart(every) / len(every) / len(reference) + 1e-300))
    return total


def _is_filler(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Zero, missing, or the commonest value where that is a central one, as after imputation."""
    commonest = codes == np.bincount(codes).argmax()
    known = values[np.isfinite(values)]
    is_central = len(known) and 0.25 < np.mean(known < values[commonest][0]) + commonest.mean() / 2 < 0.75
    return (values == 0) | np.isnan(values) | (commonest & bool(is_central))


class _Counts:
    """Counts over the reference rows, which come first, for each of the rows that follow them.

    A row's own copies are no evidence that its values are common, unless the value is a filler.
    """

    def __init__(self, size: int, patterns: np.ndarray) -> None:
        self.size = size
        patterns = pd.factorize(patterns)[0]
        self.copies = self._count(patterns)
        self.distinct = pick(np.unique(patterns[:size], return_index=True)[1], TREE_ROWS)

    def marginal(self, codes: np.ndarray, blank: np.ndarray) -> np.ndarray:
        sizes = np.bincount(np.bincount(codes[: self.size]), minlength=3)
        unseen = min(1, 2 * (sizes[2] + 1) / max(sizes[1], 1))  # the Good-Turing count of a value seen once
        own = np.where(blank, 0, self.copies)
        return np.maximum(self._count(codes) - own, unseen) / np.maximum(self.size - own, 1)

    def conditional(self, codes: np.ndarray, parent: np.ndarray, blank: np.ndarray) -> np.ndarray:
        own = np.where(blank, np.minimum(self.copies, 1), self.copies)
        together, given = self._count(_joint(codes, parent)) - own, self._count(parent) - own
        return np.where(given > 0, together / np.maximum(given, 1), self._agreement(codes, parent, 2))

    def one_column_apart(self, columns: list[np.ndarray]) -> np.ndarray:
        weights = np.random.default_rng(0).integers(1 << 62, size=len(columns))
        total = sum(weight * codes for weight, codes in zip(weights, columns, strict=True))  # a hash that can be undone
        without = (pd.factorize(total - weight * codes)[0] for weight, codes in zip(weights, columns, strict=True))
        return np.sum([self._count(codes) - self.copies for codes in without], axis=0)

    def predictability(self, codes: np.ndarray, parent: np.ndarray) -> float:
        return self._agreement(codes, parent, 5)

    def _agreement(self, codes: np.ndarray, parent: np.ndarray, doubt: int) -> float:
        """How often two different rows that agree on the parent agree on the column."""
        codes, parent = codes[self.distinct], parent[self.distinct]
        together, given = (np.bincount(key) for key in (_joint(codes, parent), parent))
        return together @ (together - 1) / (given @ (given - 1) + doubt)

    def _count(self, codes: np.ndarray) -> np.ndarray:
        return np.bincount(codes[: self.size], minlength=codes.max() + 1)[codes[self.size :]]


def _joint(codes: np.ndarray, parent: np.ndarray) -> np.ndarray:
    return pd.factorize(codes * (parent.max() + 1) + parent)[0]
