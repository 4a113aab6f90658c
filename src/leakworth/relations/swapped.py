"""Pairs that are in the table twice, with their two sides swapped."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from leakworth.data.ids import linked, partners
from leakworth.data.matrix import GLANCE, Matrix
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
        if matrix.kinds[column] != "date" and matrix.is_whole[column]:
            yield int(column)


def _swap(table: Table, columns: list[str]) -> Swap | None:
    one, other = (table.frame[name] for name in columns)
    is_numeric = one.dtype.kind in "iuf"
    if is_numeric != (other.dtype.kind in "iuf") or not one.head(2000).isin(other.head(20_000)).any():
        return None
    if is_numeric and len(table) > 2 * GLANCE:  # a sample by the sum has both orders of a pair, or neither
        sample = ((one + other) % (len(table) // GLANCE | 1) == 0).to_numpy(bool, na_value=False)
        if sample.sum() > GLANCE / 4 and not _mirrored(one[sample], other[sample]):
            return None
    if not (found := _mirrored(one, other)):
        return None
    # Where nearly every pair is listed both ways, as on a grid or in a league, only the target can tell.
    agreement = Trios(found.rows, found.mirrors, np.random.default_rng(0).permutation(found.mirrors)).in_target(table)
    if poisson_tail(len(found.rows), 2 * found.by_chance + 0.5) >= ALPHA and not agreement.reaches(AGREE):
        return None
    return Swap(columns, np.where(np.isin(found.codes, found.codes[found.rows]), found.codes, -1))


class _Mirrored(NamedTuple):
    codes: np.ndarray  # of each row's pair, in either order
    rows: np.ndarray
    mirrors: np.ndarray
    by_chance: float  # so many mirrors would be there if the two sides were independent


def _mirrored(one: pd.Series, other: pd.Series) -> _Mirrored | None:
    """By chance, a pair meets its mirror no more often than it meets itself. None unless it does."""
    a, b = pd.factorize(pd.concat([one, other]))[0].reshape(2, -1)
    is_pair = (a != b) & (a >= 0) & (b >= 0)
    codes = np.where(is_pair, pd.factorize(np.minimum(a, b) * 2 * len(a) + np.maximum(a, b))[0], -1)
    rising, falling = np.flatnonzero(is_pair & (a < b)), np.flatnonzero(is_pair & (a > b))
    mirrors = partners(codes, rising)[falling]
    repeats = sum(len(side) - len(pd.unique(codes[side])) for side in (rising, falling))
    if poisson_tail((mirrors >= 0).sum(), SAFETY * repeats + 0.5) >= ALPHA:
        return None
    as_first, as_second = (np.bincount(side[is_pair], minlength=2 * len(a)) for side in (a, b))
    by_chance = as_first[b[falling]] @ as_second[a[falling]] / len(a)
    return _Mirrored(codes, falling[mirrors >= 0], mirrors[mirrors >= 0], by_chance)
