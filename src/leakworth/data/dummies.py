"""Dummy columns, folded back into the category that they encode."""

from os.path import commonprefix

import numpy as np
import pandas as pd

from leakworth.data.matrix import Matrix
from leakworth.data.table import Table

OPEN_SETS = 32  # a column is tried against the latest sets only, so that wide tables take linear time


def folded(table: Table) -> Matrix:
    """The table's matrix with one category in place of each set of two-valued columns that exclude each other.

    A set that was not made by an encoder loses nothing by it. Code 0 is for the rows in which none is set.
    """
    matrix = table.matrix
    sets = {members[0]: members for members in _exclusive_sets(matrix) if len(members) > 1}
    if not sets:
        return matrix
    kept = np.setdiff1d(np.arange(len(matrix.names)), [at for members in sets.values() for at in members[1:]])
    values, names, kinds = (
        np.asfortranarray(matrix.values[:, kept]),
        matrix.named(kept),
        [matrix.kinds[at] for at in kept],
    )
    categories, dummies = {}, {}
    for at, column in enumerate(kept):
        if column in sets:
            block, dummies[at] = matrix.values[:, sets[column]], matrix.named(sets[column])
            values[:, at] = (block == block.max(0)) @ np.arange(1, block.shape[1] + 1)
            stem = commonprefix(dummies[at])  # noqa: RUF071 (these are no paths)
            names[at] = f"{stem}*" if stem else f"{dummies[at][0]} to {dummies[at][-1]}"
            categories[at], kinds[at] = pd.Index(["none", *dummies[at]]), "category"
        elif column in matrix.categories:
            categories[at] = matrix.categories[column]
    return Matrix(values, names, kinds, categories, int((kept < matrix.seen).sum()), None, dummies)


def _exclusive_sets(matrix: Matrix) -> list[list[int]]:
    sets: list[list[int]] = []
    taken: list[int] = []  # for each set, as bits, the rows in which one of its columns is set
    candidates = matrix.numeric[(matrix.levels[matrix.numeric] <= 2) & (matrix.numeric < matrix.seen)]
    for column in candidates if matrix.sparse is None else []:
        values = matrix.values[:, column]
        is_set = values == values.max()
        if not (is_set | (values == values.min())).all():
            continue
        rows = int.from_bytes(np.packbits(is_set).tobytes())
        home = next((at for at in range(len(sets))[: -OPEN_SETS - 1 : -1] if not taken[at] & rows), len(sets))
        if home == len(sets):
            sets, taken = [*sets, []], [*taken, 0]
        sets[home].append(column)
        taken[home] |= rows
    return sets
