"""Rows that are exactly equal, more often than chance explains."""

from contextlib import suppress

import numpy as np

from leakworth.data.folds import Fold
from leakworth.data.matrix import Matrix
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError, InputError
from leakworth.relations.rarity import unexplained
from leakworth.relations.relation import Relation

NAME = "duplicate rows"


def comparable(table: Table) -> Matrix:
    if table.image:
        raise CheckSkippedError("rows with different images are no copies, however alike their columns are")
    return table.matrix


def exact_copies(table: Table) -> Relation:
    """Equal rows, if the whole table or the user's own split has too many. Matches by chance relate nothing."""
    every, folds = np.arange(len(table)), list[Fold]()
    with suppress(InputError):  # whoever needs the split says what is wrong with it
        folds += table.own_folds.values()
    for view in _views(table):
        repeated = np.flatnonzero(np.bincount(view.patterns)[view.patterns] > 1)
        if len(repeated) and (
            unexplained(table, view, repeated, every, len(table) // 2)
            or any(_across(table, view, fold)[2] for fold in folds)
        ):
            return Relation(NAME, "duplicates", view.patterns)
    return Relation(NAME, "duplicates", every)


def equal_across(table: Table, fold: Fold) -> tuple[np.ndarray, np.ndarray, bool]:
    """The test rows that equal a training row, that training row, and whether they are too many for chance."""
    for view in _views(table):
        if (found := _across(table, view, fold))[2]:
            break
    return found


def _views(table: Table) -> list[Matrix]:
    """A copy may have a new id or date. But where the features are coarse, only those can show that it is one."""
    matrix = comparable(table)
    return [matrix] if matrix.as_seen is matrix else [matrix.as_seen, matrix]


def _across(table: Table, view: Matrix, fold: Fold) -> tuple[np.ndarray, np.ndarray, bool]:
    copies, originals = Relation(NAME, "duplicates", view.patterns).crossing(fold)
    return copies, originals, len(copies) > 0 and unexplained(table, view, copies, fold.test, len(fold.train))
