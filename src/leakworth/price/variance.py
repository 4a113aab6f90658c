"""How much a score, or a difference of scores, varies between cohorts. docs/intervals.md derives the parts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from leakworth.price.blocks import Blocks


@dataclass(frozen=True)
class Evidence:
    """What the predictions show. The first three have one row for each seed."""

    estimates: np.ndarray
    influences: np.ndarray  # by block: the estimate, less the estimate without that block
    fold_residuals: np.ndarray  # by fold: its contribution, less that of the same rows under the reference seeds
    blocks: Blocks

    @cached_property
    def scoring(self) -> float:
        """The jackknife's variance with the models held fixed, or a random-effects model's if that is larger."""
        squares, blocks = self._adjusted.mean(0) ** 2, self.blocks
        return max(squares.sum(), blocks.weights**2 @ _by_size(squares / blocks.weights**2, blocks.sizes))

    @cached_property
    def dealing(self) -> float:
        """The variance that the seeds leave in their mean, if they move each block independently."""
        seeds = len(self.estimates)
        return self._adjusted.var(0, ddof=1).sum() / seeds if seeds > 1 else np.nan

    @cached_property
    def whole_fits(self) -> float:
        """The variance of a random effect per fit: the folds' excess over `dealing`, cut off at 0."""
        seeds, folds = self.fold_residuals.shape
        if not (references := len(reference_seeds(0, seeds))):
            return 0
        excess = (self.fold_residuals**2).sum() / seeds**2 - self.dealing * (1 + 1 / references)
        return max(excess, 0) / (1 + 1 / (references * folds))

    @property
    def from_partners(self) -> float:
        """The part of `scoring` that is owed to the blocks that were trained on.

        A seed withholds one in K of them from each block, and so shows 1 / (K - 1) of that variance.
        """
        seeds, folds = self.fold_residuals.shape
        return (folds - 1) * seeds * self.dealing

    def margin(self, training: float, continuity: float) -> float:
        """`whole_fits` is read from the same differences between seeds as `training`, so only its excess is added."""
        parts = np.array([self.scoring + training, max(self.whole_fits - training, 0)])
        if not (variance := parts.sum() + continuity):
            return 0
        seeds, folds = self.fold_residuals.shape
        satterthwaite = (parts / variance) ** 2 @ [1 / self.blocks.degrees_of_freedom, 1 / (max(seeds - 1, 1) * folds)]
        return t_margin(variance, 1 / satterthwaite if satterthwaite else np.inf)

    @cached_property
    def _adjusted(self) -> np.ndarray:
        """The plain jackknife overstates the variance of high-leverage blocks, as HC3 does. This is its HC2."""
        return self.influences * np.sqrt(np.maximum(1 - self.blocks.leverages, 1 / len(self.blocks.leverages)))


def _by_size(squares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The fit of a + b / size, with neither negative. The few blocks that weigh most borrow from all the others."""
    shares = sizes / sizes.sum()
    mean, inverse = shares @ squares, shares @ (1 / sizes)
    centred = 1 / sizes - inverse
    slope = shares @ (centred * squares) / (shares @ centred**2) if np.ptp(sizes) else 0
    return mean + np.clip(slope, 0, mean / inverse) * centred


def reference_seeds(seed: int, seeds: int) -> list[int]:
    """Up to two other seeds, whose predictions for the same rows are the baseline of one seed's folds."""
    return [(seed + step) % seeds for step in range(1, min(seeds, 3))]


def t_margin(variance: float, degrees_of_freedom: float) -> float:
    return stdtrit(degrees_of_freedom, 0.975) * np.sqrt(variance)
