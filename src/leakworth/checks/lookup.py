"""A code, or a few categories together, that fix the target."""

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import combinations, islice
from operator import and_

import numpy as np
import pandas as pd

from leakworth.checks.sample import Sample, entropy

STRAYS = 0.02  # a code may miss this share of the disagreements that chance would give
MOST_COLUMNS = {2: 300, 3: 100, 4: 36}  # by how many act together; each search tries up to 160,000 sets
PAIRS = 4096
MOST_TRIED = 50
ROWS_PER_CELL = 8  # with fewer, honest columns of an easy table leave no cell mixed either
DOMINANT = 0.6  # where one column explains more than this, the table is just easy


def code_fixes(sample: Sample, values: np.ndarray) -> bool:
    """Whether rows of different units that share a value all but always share the target."""
    cells = pd.DataFrame({"value": values, "unit": sample.units, "target": sample.codes}).dropna().drop_duplicates()
    cells = cells[cells["value"].duplicated(keep=False)]
    if 2 * len(cells) < sample.units.max():
        return False
    codes, target = (pd.factorize(cells[name])[0] for name in ("value", "target"))
    repeats = 1 - (codes.max() + 1) / len(codes)
    is_pure = _mixing(codes, target) <= STRAYS * repeats * _mixing(0 * codes, target)
    return is_pure and sample.is_sure(repeats * entropy(target) / sample.weight / 2)


def fixing_set(sample: Sample, categories: Mapping[int, np.ndarray]) -> list[int]:
    """The fewest of these columns whose combinations each have one target."""
    target, most_cells = sample.codes, len(sample.rows) // ROWS_PER_CELL
    if target.max() >= most_cells:
        return []
    every = {at: pd.factorize(values, use_na_sentinel=False)[0] for at, values in categories.items()}
    alone = {at: _mixing(codes, target) for at, codes in every.items() if codes.max() < most_cells / 2}
    floor = (1 - DOMINANT) * _mixing(0 * target, target)
    usable = {at: every[at] for at in sorted(alone, key=alone.__getitem__) if alone[at] > floor}
    for chosen in islice(_unrefuted(usable, target, (target.max() + 1) / 2 / most_cells), MOST_TRIED):
        cells = pd.MultiIndex.from_arrays([every[at] for at in chosen]).factorize()[0]
        if cells.max() < most_cells and _mixing(cells, target) < 1e-6 and code_fixes(sample, cells):
            return sorted(chosen)
    return []


def _unrefuted(columns: Mapping[int, np.ndarray], target: np.ndarray, least_share: float) -> Iterator[tuple[int, ...]]:
    """Two rows with different targets refute every set that they agree in. Each pair is one bit, so all sets are tried.

    A set with too many cells is seldom refuted. So `least_share` of the pairs with one target must agree in it.
    """
    one, other = np.random.default_rng(0).integers(len(target), size=(2, 50 * PAIRS))
    differs = target[one] != target[other]
    unlike, like = (np.flatnonzero(side & (one != other))[:PAIRS] for side in (differs, ~differs))
    refuting, backing = (
        {
            at: int.from_bytes(np.packbits(codes[one[pairs]] == codes[other[pairs]]).tobytes())
            for at, codes in columns.items()
        }
        for pairs in (unlike, like)
    )
    for size, most in MOST_COLUMNS.items():
        order = list(columns)[:most]
        for places in combinations(range(len(order)), size - 1):
            first = [order[place] for place in places]
            left = reduce(and_, map(refuting.__getitem__, first))
            for last in (at for at in order[places[-1] + 1 :] if not left & refuting[at]):
                if reduce(and_, map(backing.__getitem__, first), backing[last]).bit_count() >= max(
                    least_share * len(like), 10
                ):
                    yield (*first, last)


def _mixing(cells: np.ndarray, target: np.ndarray) -> float:
    """Gini impurity within the cells, summed over the rows."""
    joint = cells * (target.max() + 1) + target
    joint = joint if joint.max() < 10 * len(joint) else pd.factorize(joint)[0]
    return float(len(cells) - (np.bincount(joint)[joint] / np.bincount(cells)[cells]).sum())
