"""The correct folds of a study, and leaky folds that differ from them as little as they can."""

import numpy as np
import pandas as pd

from leakworth.data.folds import Fold
from leakworth.data.table import Samples
from leakworth.errors import InputError
from leakworth.plan.dealing import deal_groups, folds_of, hold_out, reopen, some_of, time_blocks, unrelated
from leakworth.settings.design import Design

GROUP_SHARES = 3  # where the same groups fill past and future, each block is tested in this many parts


class Paired:
    """Whole units dealt into folds."""

    def __init__(self, samples: Samples, units: np.ndarray, design: Design, seed: int) -> None:
        self.strata, self.units, self.count = samples.outcome.strata, units, design.folds
        self.random = np.random.default_rng(seed)
        self.whole = deal_groups(self.strata, units, design.folds, self.random)
        self.correct = folds_of(self.whole, self.count)

    def divided(self, pieces: np.ndarray) -> list[Fold]:
        """The folds when only the pieces of a unit stay whole."""
        return folds_of(reopen(self.whole, self.strata, self.units, pieces, self.random), self.count)


class Forward:
    """Each block of time after the first is tested on a model of the unrelated past."""

    def __init__(self, samples: Samples, units: np.ndarray, design: Design, seed: int) -> None:
        assert samples.times is not None
        self.samples, self.units, self.random = samples, units, np.random.default_rng(seed)
        self.rows = np.arange(len(samples))
        blocks = time_blocks(samples.times, design.folds + 1)
        tests = [self.rows[blocks == block] for block in range(1, blocks.max() + 1)]
        if not tests:
            raise InputError("Nearly all rows have the same time, so there is no past to train on.")
        if any(2 * len(self._past(test, units)) < len(self._past(test, self.rows)) for test in tests):
            shares = deal_groups(samples.outcome.strata, units, GROUP_SHARES, self.random)
            tests = [test[shares[test] == share] for test in tests for share in np.unique(shares[test])]
        self.correct = [Fold(self._past(test, units), test) for test in tests]
        if min(len(fold.train) for fold in self.correct) < 2:
            raise InputError("The embargo and the groups leave a fold with no past to train on. Ask for fewer folds.")

    def divided(self, pieces: np.ndarray) -> list[Fold]:
        return [Fold(some_of(self._past(test, pieces), len(train), self.random), test) for train, test in self.correct]

    def shuffled(self) -> list[Fold]:
        """The same test rows dealt at random, each fold trained on as many unrelated rows from any time."""
        scored = np.sort(np.concatenate([fold.test for fold in self.correct]))
        units = pd.factorize(self.units[scored])[0]
        sizes = np.array([len(fold.test) for fold in self.correct], float)[: units.max() + 1]
        dealt = deal_groups(np.zeros(len(scored), np.intp), units, len(sizes), self.random, sizes)
        tests = [scored[dealt == number] for number in range(len(sizes))]
        return [
            Fold(some_of(unrelated(self.rows, test, self.units), len(fold.train), self.random), test)
            for fold, test in zip(self.correct, tests, strict=False)
            if len(test)
        ]

    def _past(self, test: np.ndarray, units: np.ndarray) -> np.ndarray:
        return unrelated(self.samples.safely_before(self.rows, test), test, units)


class Holdout:
    """One test set per arm, each the end of a permutation."""

    def __init__(self, samples: Samples, units: np.ndarray, design: Design, seed: int) -> None:
        self.share, self.seed = design.test_share, seed
        self.correct = self.divided(units)

    def divided(self, pieces: np.ndarray) -> list[Fold]:
        return [hold_out(pieces, self.share, self.seed)]


class KFold:
    """scikit-learn's unshuffled GroupKFold against its shuffled StratifiedKFold."""

    def __init__(self, samples: Samples, units: np.ndarray, design: Design, seed: int) -> None:
        self.samples, self.count, self.seed = samples, design.folds, seed
        # GroupKFold settles ties by the order of the ids, so it gets them in their own order.
        if len(samples.groups) == 1 and np.array_equal(units, samples.units):
            ids = samples.table[samples.groups[0]].iloc[np.unique(units, return_index=True)[1]]
            numbers = pd.to_numeric(ids, errors="coerce")
            units = (ids if numbers.hasnans else numbers).rank(method="first").to_numpy(int)[units]
        self.correct = self._split(units)

    def divided(self, pieces: np.ndarray) -> list[Fold]:
        return self._split(pieces if pieces.max() + 1 < len(pieces) else None)

    def _split(self, groups: np.ndarray | None) -> list[Fold]:
        from sklearn import model_selection

        at_random = model_selection.StratifiedKFold if self.samples.is_classification else model_selection.KFold
        splitter = (
            at_random(self.count, shuffle=True, random_state=self.seed)
            if groups is None
            else model_selection.GroupKFold(self.count)
        )
        try:
            return [Fold(*sides) for sides in splitter.split(self.samples.truth, self.samples.truth, groups)]
        except ValueError as error:
            raise InputError(f"The rows cannot be dealt into {self.count} folds: {error}") from None


Dealer = Paired | Forward | Holdout | KFold


def choose_dealer(samples: Samples, units: np.ndarray, design: Design, seed: int) -> Dealer:
    published: dict[str, type[Dealer]] = {"holdout": Holdout, "kfold": KFold}
    if design.design != "paired" and samples.time:
        raise InputError(f"The {design.design} design ignores time. Use the paired design, or drop the time column.")
    return published.get(design.design, Forward if samples.time else Paired)(samples, units, design, seed)
