"""Pairs that are in the table twice, with their two sides swapped."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from leakworth.data.ids import linked, partners
from leakworth.data.matrix import Matrix
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError
from leakworth.relations.chance import ALPHA, poisson_tail
from leakworth.relations.relation import Relation
from leakworth.relations.ties import Trios

FEWEST_MEMBERS = 10
REACH, MOST_COLUMNS = 3, 30  # the sides lie this near each other, among the most varied columns that could be one
SAFETY = 5
AGREE = 0.5  # the tie in the target that makes a pair and its mirror one fact


class Swap(NamedTuple):
    columns: list[str]
    codes: np.ndarray


def swapped_pairs(table: Table) -> Relation:
    return Relation("swapped pairs", "duplicates", linked([swap.codes for swap in table.once(find_swaps)], len(table)))


def find_swaps(table: Table) -> list[Swap]:
    sides = sorted(sorted(_possible_sides(table.matrix), key=lambda at: -table.matrix.levels[at])[:MOST_COLUMNS])
    if len(sides) < 2:
        raise CheckSkippedError("it needs two columns of ids, names or texts")
    tried = ((one, other) for at, one in enumerate(sides) for other in sides[at + 1 : at + 1 + REACH])
    return [swap for columns in tried if (swap := _swap(table, table.matrix.named(columns)))]


def _possible_sides(matrix: Matrix) -> Iterator[int]:
    """Those with enough members for most pairs to differ."""
    for column in np.flatnonzero(matrix.levels >= max(FEWEST_MEMBERS, len(matrix.values) ** 0.5 / 2)):
        if matrix.kinds[column] != "date" and not (matrix.glance[:, column] % 1 > 0).any():
            yield int(column)


def _swap(table: Table, columns: list[str]) -> Swap | None:
    """By chance, a pair meets its mirror no more often than it meets itself."""
    one, other = (table.frame[name] for name in columns)
    if (one.dtype.kind in "iuf") != (other.dtype.kind in "iuf") or not one.head(2000).isin(other.head(20_000)).any():
        return None
    a, b = pd.factorize(pd.concat([one, other]))[0].reshape(2, -1)
    is_pair, every = (a != b) & (a >= 0) & (b >= 0), np.arange(len(table))
    codes = np.where(is_pair, pd.factorize(np.minimum(a, b) * 2 * len(a) + np.maximum(a, b))[0], -1)
    rising, falling = every[is_pair & (a < b)], every[is_pair & (a > b)]
    mirrors = partners(codes, rising)[falling]
    rows, mirrors = falling[mirrors >= 0], mirrors[mirrors >= 0]
    repeats = sum(len(side) - len(pd.unique(codes[side])) for side in (rising, falling))
    if poisson_tail(len(rows), SAFETY * repeats + 0.5) >= ALPHA:
        return None
    # Where nearly every pair is listed both ways, as on a grid or in a league, only the target can tell.
    as_first, as_second = (np.bincount(side[is_pair], minlength=2 * len(a)) for side in (a, b))
    by_chance = as_first[b[falling]] @ as_second[a[falling]] / len(table)
    agreement = Trios(rows, mirrors, np.random.default_rng(0).permutation(mirrors)).in_target(table)
    is_sparse = poisson_tail(len(rows), 2 * by_chance + 0.5) < ALPHA
    return (
        Swap(columns, np.where(np.isin(codes, codes[rows]), codes, -1))
        if is_sparse or agreement.reaches(AGREE)
        else None
    )
