"""Rounded, jittered, resampled or edited copies: rows that are almost equal."""

import numpy as np

from leakworth.data.ids import linked
from leakworth.data.matrix import Matrix
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError
from leakworth.relations.closeness import close_pairs
from leakworth.relations.copies import NAME, content
from leakworth.relations.edits import edited_copies, with_equals
from leakworth.relations.relation import Relation
from leakworth.relations.space import feature_space

SPARSE_REACH = 0.2  # of a row's length: a cosine of 0.98


def near_copies(table: Table) -> Relation:
    """Those that either search finds: by distance, or by the cells that were left as they were."""
    found, reasons = [], []
    for search in (_close_copies, edited_copies):
        try:
            found.append(search(table))
        except CheckSkippedError as reason:
            reasons.append(str(reason))
    if not found:
        raise CheckSkippedError(", or ".join(dict.fromkeys(reasons)))
    pairs, scores = (np.concatenate([getattr(each, part) for each in found]) for part in ("pairs", "scores"))
    codes = linked([each.codes for each in found if not each.is_empty], len(table))
    return Relation.of_pairs(NAME, "duplicates", len(table), pairs, scores, codes=codes)


def _close_copies(table: Table) -> Relation:
    matrix = table.once(content).as_seen
    pairs, distances = close_pairs(table.once(feature_space), matrix.distinct)
    agree = _mostly_agree(matrix, pairs)
    return with_equals(matrix, pairs[agree], 1 / (1 + distances[agree]))


def _mostly_agree(matrix: Matrix, pairs: np.ndarray) -> np.ndarray:
    """Close measurements are one record only if the categories agree too, or the measurements are many."""
    if matrix.sparse is not None:  # the distance was over its fullest columns only
        one, other = (matrix.sparse[rows] for rows in pairs.T)
        return np.ravel((one - other).power(2).sum(1)) <= SPARSE_REACH**2 * np.ravel(one.power(2).sum(1))
    discrete = np.setdiff1d(np.flatnonzero(matrix.levels > 1), matrix.measured)
    one, other = (matrix.values[np.ix_(rows, discrete)] for rows in pairs.T)
    return ((one != other) & ~(np.isnan(one) & np.isnan(other))).sum(1) <= len(matrix.measured) // 3
