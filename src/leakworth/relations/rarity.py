"""How likely each cell of a row is to be matched by another row that is no copy of it."""

import numpy as np
import pandas as pd

from leakworth.data.matrix import Matrix, pick
from leakworth.data.table import Table

REFERENCE_CELLS = 1_000_000
TREE_COLUMNS = 32
TREE_ROWS = 2000
WIDE_DISCOUNT = 0.25  # columns outside the tree may repeat each other, so they count for less
NATS_PER_CHARACTER = 0.7  # one bit, which is Shannon's figure for English
STRAIGHT_LINE = 6  # so many equal answers in a row are a habit, and no coincidence


class Rarity:
    """Log chances for some rows, from a tree of pairwise dependence between the columns.

    Rows that share a code in `twins` may be copies, so they are no evidence that each other's values are common.
    """

    def __init__(
        self, table: Table, matrix: Matrix, twins: np.ndarray, rows: np.ndarray, with_target: bool = False
    ) -> None:
        self.table, self.matrix, self.rows = table, matrix, rows
        reference = pick(np.arange(len(table)), max(TREE_ROWS, REFERENCE_CELLS // len(matrix.names)))
        both = np.concatenate([reference, rows])
        self._counts, self._codes = _Counts(len(reference), twins[both]), list[np.ndarray]()
        self._parents = [pd.factorize(table.strata[both])[0]] if table.target and not with_target else []
        self.cells = np.empty((len(rows), len(matrix.names) + with_target))
        for column in np.argsort(-matrix.levels, kind="stable"):
            self.cells[:, column] = np.minimum(self._add(matrix.values[both, column]), self._by_length(column))
        if with_target:
            self.cells[:, -1] = self._add(table.outcome.values[both], in_tree=True)
        self.cells[:, : len(matrix.names)][_straight_lined(matrix, rows)] = 0

    @property
    def of_rows(self) -> np.ndarray:
        """The log chance that a random other row equals each in every column."""
        total, sparse = self.cells.sum(1), self.matrix.sparse
        if sparse is not None:  # the rarer columns, by the cells that each row fills
            shares = np.bincount(sparse.indices, minlength=sparse.shape[1]) / len(self.table)
            shares[[int(name) for name in self.matrix.names]] = 1
            return total + WIDE_DISCOUNT * ((sparse[self.rows] != 0) @ np.log(np.maximum(shares, 1 / len(self.table))))
        if len(self._codes) < 4:
            return total
        # Rows that differ in one column only show a crowded corner, whatever the tree makes of it.
        crowd = self._counts.one_column_apart(self._codes) / len(self._codes) / self._counts.size
        return np.maximum(total, np.log(crowd + 1e-300))

    def _add(self, values: np.ndarray, in_tree: bool = False) -> np.ndarray:
        counts, codes = self._counts, pd.factorize(values, use_na_sentinel=False)[0]
        blank = _is_filler(values, codes)[counts.size :]
        chance = counts.marginal(codes, blank)
        self._codes.append(codes)
        if len(self._codes) > TREE_COLUMNS and not in_tree:
            return WIDE_DISCOUNT * np.log(chance)
        if self._parents:
            parent = max(self._parents, key=lambda parent: counts.predictability(codes, parent))
            chance = np.maximum(chance, counts.conditional(codes, parent, blank))
        self._parents.append(codes)
        return np.log(np.minimum(chance, 1))

    def _by_length(self, column: int) -> np.ndarray | float:
        """Where most texts are new, counts cannot tell how rare one is, but its length can."""
        matrix = self.matrix
        is_open = column in matrix.categories and 2 * matrix.levels[column] > len(matrix.glance)
        if matrix.kinds[column] == "date" or not (is_open or _is_prose(matrix, column)):
            return 0.0
        labels = matrix.categories[column]
        lengths = np.append(labels.str.encode("utf-8", "replace").map(len), 0)
        return -NATS_PER_CHARACTER * lengths[np.nan_to_num(matrix.values[self.rows, column], nan=-1).astype(int)]


def _is_prose(matrix: Matrix, column: int) -> bool:
    """Free text, unless it is so often repeated that it names a category."""
    return matrix.kinds[column] == "text" and 10 * matrix.levels[column] > len(matrix.glance)


def _straight_lined(matrix: Matrix, rows: np.ndarray) -> np.ndarray:
    """The cells that only repeat the answer before them, in a long run of one answer."""
    answers = matrix.values[rows].astype(float)
    for column, labels in matrix.categories.items():
        words = pd.Series(labels.take(np.nan_to_num(answers[:, column]).astype(int)))
        words = words.str.removeprefix(matrix.names[column].removesuffix("*")) if column in matrix.dummies else words
        answers[:, column] = pd.util.hash_array(words.to_numpy(object))
    answers = np.nan_to_num(answers, nan=np.inf)
    repeats = np.pad(answers[:, 1:] == answers[:, :-1], ((0, 0), (1, 0)))
    runs = np.cumsum(~repeats).reshape(repeats.shape)
    return repeats & (np.bincount(runs.ravel())[runs] >= STRAIGHT_LINE)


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
        return np.where(given > 0, np.maximum(together, 0) / np.maximum(given, 1), self._agreement(codes, parent, 2))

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
