"""Rounded, jittered or resampled copies: rows whose measurements are almost equal."""

import numpy as np

from leakworth.data.ids import linked
from leakworth.data.matrix import Matrix
from leakworth.data.table import Table
from leakworth.relations.closeness import close_pairs
from leakworth.relations.copies import NAME, comparable
from leakworth.relations.relation import Relation
from leakworth.relations.space import feature_space


def near_copies(table: Table) -> Relation:
    matrix = comparable(table).as_seen
    distinct = np.flatnonzero(np.diff(np.maximum.accumulate(matrix.patterns), prepend=-1))
    pairs, distances = close_pairs(table.once(feature_space), distinct)
    agree = _mostly_agree(matrix, pairs)
    # One row stood for all that equal it.
    is_paired = np.isin(matrix.patterns, matrix.patterns[pairs[agree]])
    codes = linked([np.where(is_paired, matrix.patterns, -1)], len(table))
    return Relation.of_pairs(NAME, "duplicates", len(table), pairs[agree], 1 / (1 + distances[agree]), codes=codes)


def _mostly_agree(matrix: Matrix, pairs: np.ndarray) -> np.ndarray:
    """Close measurements are one record only if the categories agree too, or the measurements are many."""
    discrete = np.setdiff1d(np.flatnonzero(matrix.levels > 1), matrix.measured)
    one, other = (matrix.values[np.ix_(rows, discrete)] for rows in pairs.T)
    return ((one != other) & ~(np.isnan(one) & np.isnan(other))).sum(1) <= len(matrix.measured) // 3
