"""Ways to deal rows into folds."""

import numpy as np
import pandas as pd

from leakworth.data.folds import Fold
from leakworth.errors import InputError, counted

MOST_BUNDLES = 4096
FEWEST_ALIKE = 10


def folds_of(dealt: np.ndarray, count: int) -> list[Fold]:
    return [Fold(np.flatnonzero(dealt != number), np.flatnonzero(dealt == number)) for number in range(count)]


def hold_out(units: np.ndarray, test_share: float, seed: int) -> Fold:
    """Permute the units and hold out the last of them."""
    count = int(units.max()) + 1
    held = round(count * test_share)
    if not 0 < held < count:
        raise InputError(f"Holding out {test_share:.0%} of {counted(count, 'group')} leaves one side empty.")
    tested = np.zeros(count, dtype=bool)
    tested[np.random.default_rng(seed).permutation(count)[-held:]] = True
    return Fold(np.flatnonzero(~tested[units]), np.flatnonzero(tested[units]))


def deal_groups(
    labels: np.ndarray, units: np.ndarray, folds: int, random: np.random.Generator, sizes: np.ndarray | None = None
) -> np.ndarray:
    """Each row's fold, with units kept whole and every class spread as evenly, or by `sizes`, as they allow."""
    count, classes = int(units.max()) + 1, int(labels.max()) + 1
    if count < folds:
        raise InputError(
            f"{folds} folds need at least {folds} separate groups, and there are {count}. "
            "Groups that cross in another group column count as one. Check the groups, or ask for fewer folds."
        )
    class_sizes = np.bincount(labels)
    # Units that weigh most in some class go first, so that light ones can even the folds out. The
    # jitter makes each seed deal differently when all the weights differ.
    weights = np.bincount(units, 1 / class_sizes[labels]) * random.uniform(0.5, 1.5, count)
    bundle_of_unit = np.empty(count, dtype=np.intp)
    bundle_of_unit[np.argsort(-weights)] = np.arange(count) % MOST_BUNDLES  # bounds the loop below
    bundles = bundle_of_unit[units]
    tallies = np.bincount(bundles * classes + labels, minlength=min(count, MOST_BUNDLES) * classes)
    shares = tallies.reshape(-1, classes) / np.maximum(class_sizes, 1)

    room = np.ones(folds) if sizes is None else sizes / sizes.mean()
    loads = np.zeros((folds, classes))
    dealt = np.empty(len(shares), dtype=np.intp)
    for bundle, share in enumerate(shares):
        # How much the sum of squared loads over room would grow, less a term that is the same for all folds.
        growth = loads @ share / room + share @ share / 2 * (1 / room - 1)
        dealt[bundle] = np.lexsort((loads @ class_sizes / room, growth.round(15)))[0]
        loads[dealt[bundle]] += share
    return random.permutation(folds)[dealt[bundles]] if sizes is None else dealt[bundles]


def reopen(
    whole: np.ndarray, strata: np.ndarray, units: np.ndarray, pieces: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Keep one piece of each unit in its fold, and permute the folds of the others among pieces like them.

    A piece is a row, or a smaller group that stays whole. Pieces are alike in their stratum and their size.
    """
    first, sizes = np.unique(pieces, return_index=True, return_counts=True)[1:]
    size_class = np.where(np.bincount(sizes)[sizes] >= FEWEST_ALIKE, sizes, -np.log2(sizes).astype(int))
    kinds = strata[first] * (2 * len(units)) + size_class
    shuffled = random.permutation(len(first))
    moving = np.delete(shuffled, np.unique(units[first][shuffled], return_index=True)[1])
    donors = random.permutation(moving)
    folds = whole[first]
    folds[moving[np.argsort(kinds[moving], kind="stable")]] = folds[donors[np.argsort(kinds[donors], kind="stable")]]
    return folds[pieces]


def some_of(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    return np.sort(random.permutation(rows)[:count])


def time_blocks(times: np.ndarray, count: int) -> np.ndarray:
    """Consecutive blocks of about equal size. Rows of one time share a block, so there may be fewer."""
    earlier = np.sort(times).searchsorted(times)
    return pd.factorize(earlier * count // len(times), sort=True)[0]
