"""95% confidence intervals for the difference between two arms' scores.

The estimand is the expected difference over cohorts like this one. The variance of its estimate is the sum of:

1. a delete-one-block jackknife of the seed-averaged difference, with the fitted models held fixed, times a design
   effect for the dependence that shared training rows cause between blocks;
2. a term proportional to the effect, since a larger leak also varies more from cohort to cohort;
3. a variance component for whole fits, estimated by the method of moments from the folds' residuals;
4. a continuity correction, for metrics that count rows.

The quantile is Student's, with Satterthwaite's degrees of freedom. The sampling distribution is skewed to the right,
so the margins are unequal. docs/intervals.md gives the calibration.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from leakworth.data.table import Table
from leakworth.plan.dealing import time_blocks
from leakworth.price.metrics import Metric

TIME_BLOCKS = 10  # long enough to be nearly independent, and enough of them for a variance
DRIFT_BLOCKS = 20


class Widening(NamedTuple):
    """Corrections for what a jackknife without refits cannot see. They were fitted by simulation, not derived."""

    design_effect: float  # multiplies the jackknife variance
    effect_variance: float = 0  # the coefficient of the second term
    # The logarithm of the factor that lengthens the upper margin and shortens the lower one:
    asymmetry_by_skewness: float = 0  # per unit of the skewness that unequal group sizes give a mean
    asymmetry: float = 0  # and regardless of them
    upper_by_drift: float = 0  # lengthens the upper margin for an autocorrelated target, per squared drift

    def symmetric(self) -> "Widening":
        """For a contrast between two models, whose sign is arbitrary."""
        return Widening(self.design_effect, self.effect_variance)


# Arms that only deal the same rows differently share most of their training sets, so their design effect is small.
BY_METRIC = {"labels": Widening(1.15, 0.8, 0.5), "ranks": Widening(1, 2.5, 0.5), "values": Widening(1.25, 2.2, 0.9)}
BY_LEAK = {"preprocessing": Widening(1.8, 0.8), "column": Widening(1.9), "lookahead": Widening(1.9)}
FOR_SCORES = Widening(1.5)


def widening_for(kind: str, metric: Metric) -> Widening:
    if kind == "time":
        return Widening(1.4, asymmetry=0.3, upper_by_drift=1 if metric.reads == "values" else 0.5)
    return BY_LEAK.get(kind, BY_METRIC[metric.reads])


@dataclass(frozen=True, eq=False)
class Blocks:
    """The resampling units: clusters of scored rows that are taken to be independent."""

    codes: np.ndarray
    leverages: np.ndarray  # each block's mean share of its strata
    degrees_of_freedom: float

    @classmethod
    def of_groups(cls, units: np.ndarray, strata: np.ndarray, most: int) -> "Blocks":
        """Past `most` groups, they are pooled at random, as in a delete-a-group jackknife."""
        codes = pd.factorize(units)[0]
        return cls._of(np.random.default_rng(0).permutation(codes.max() + 1)[codes] % most, strata)

    @classmethod
    def of_time(cls, times: np.ndarray, strata: np.ndarray) -> "Blocks":
        return cls._of(time_blocks(times, TIME_BLOCKS), strata)

    @classmethod
    def _of(cls, codes: np.ndarray, strata: np.ndarray) -> "Blocks":
        strata = pd.factorize(strata)[0]
        count, kinds = codes.max() + 1, strata.max() + 1
        rows = np.bincount(codes * kinds + strata, minlength=count * kinds).reshape(count, kinds)
        shares, fewest = rows / rows.sum(0), (rows > 0).sum(0).min()
        # As in Welch's test, the stratum with the fewest blocks limits the degrees of freedom.
        return cls(codes, (shares**2).sum(1) / shares.sum(1), min(count - 1, 1.5 * kinds * max(fewest - 1, 1)))


class Uncertainty(NamedTuple):
    interval: tuple[float, float] | None = None
    seed_error: float = np.nan  # the Monte Carlo standard error, which more seeds would remove


@dataclass(frozen=True)
class Evidence:
    """The statistics that an interval needs. The first three have one row for each seed."""

    estimates: np.ndarray
    influences: np.ndarray  # by block: the estimate, less the estimate without that block
    fold_residuals: np.ndarray  # by fold: its contribution, less that of the same rows under the reference seeds
    blocks: Blocks
    weights: np.ndarray  # each group's share of the rows
    drift: float

    def uncertainty(self, widening: Widening, continuity: float) -> Uncertainty:
        if self.blocks.degrees_of_freedom < 1:
            return Uncertainty()
        estimate, (seeds, folds) = self.estimates.mean(), self.fold_residuals.shape
        jackknife, effective_groups = (self._adjusted.mean(0) ** 2).sum(), 1 / (self.weights**2).sum()  # Kish's
        between_blocks, between_fits = widening.design_effect * jackknife, self._between_fits
        with_effect = widening.effect_variance * abs(estimate) * np.sqrt(jackknife / effective_groups)
        variance = between_blocks + between_fits + with_effect + continuity
        shares = np.divide([between_blocks, between_fits], variance or 1)
        satterthwaite = (shares**2 / [self.blocks.degrees_of_freedom, max(seeds - 1, 1) * folds]).sum()
        margin = _margin(variance, 1 / satterthwaite if satterthwaite else np.inf)
        skewness = (self.weights**3).sum() * effective_groups**1.5
        factor = np.exp(widening.asymmetry + widening.asymmetry_by_skewness * skewness)
        upper = margin * factor * (1 + widening.upper_by_drift * self.drift**2)
        return Uncertainty((estimate - margin / factor, estimate + upper), np.sqrt(self._within_blocks + between_fits))

    @cached_property
    def _adjusted(self) -> np.ndarray:
        """The plain jackknife overstates the variance of high-leverage blocks, as HC3 does. This is its HC2."""
        return self.influences * np.sqrt(np.maximum(1 - self.blocks.leverages, 1 / len(self.blocks.leverages)))

    @property
    def _within_blocks(self) -> float:
        """The Monte Carlo variance of the estimate, if the seeds moved each block independently."""
        seeds = len(self.estimates)
        return self._adjusted.var(0, ddof=1).sum() / seeds if seeds > 1 else np.nan

    @property
    def _between_fits(self) -> float:
        """The variance of a random effect per fit: the folds' excess over the within-block variance, cut off at 0."""
        seeds, folds = self.fold_residuals.shape
        if not (references := len(reference_seeds(0, seeds))):
            return 0
        excess = (self.fold_residuals**2).sum() / seeds**2 - self._within_blocks * (1 + 1 / references)
        return max(excess, 0) / (1 + 1 / (references * folds))


def drift(table: Table) -> float:
    """The adjusted R² of a one-way analysis of variance of the target on stretches of time."""
    if table.times is None:
        return 0
    stretches = time_blocks(table.times, min(DRIFT_BLOCKS, len(table.times) // 2))
    total = _pooled_variance(np.zeros_like(stretches), table)
    return max(1 - _pooled_variance(stretches, table) / total, 0) if total else 0


def _pooled_variance(blocks: np.ndarray, table: Table) -> float:
    """Of the target within the blocks. For classes, it is summed over their indicators."""
    truth, sizes = table.truth, np.bincount(blocks)
    if classes := len(table.classes):
        counts = np.bincount(blocks * classes + truth, minlength=len(sizes) * classes).reshape(-1, classes)
        squares = (counts * (1 - counts / sizes[:, None])).sum()
    else:
        squares = ((truth - (np.bincount(blocks, truth) / sizes)[blocks]) ** 2).sum()
    return squares / (len(truth) - len(sizes))


def continuity_variance(strata: np.ndarray) -> float:
    """Half a discordant row in the smallest stratum, so that no observed disagreement does not give zero width."""
    sizes = np.unique(strata, return_counts=True)[1]
    return 0.5 / (len(sizes) * sizes.min(where=sizes > 1, initial=len(strata))) ** 2  # no arm can learn a lone row


def reference_seeds(seed: int, seeds: int) -> list[int]:
    """Up to two other seeds, whose predictions for the same rows are the baseline of one seed's folds."""
    return [(seed + step) % seeds for step in range(1, min(seeds, 3))]


def over_seeds(differences: np.ndarray) -> Uncertainty:
    """Student's t interval over the seeds alone, which is conditional on the cohort."""
    if (seeds := len(differences)) == 1:
        return Uncertainty()
    estimate, variance = differences.mean(), differences.var(ddof=1) / seeds
    margin = _margin(variance, seeds - 1)
    return Uncertainty((estimate - margin, estimate + margin), np.sqrt(variance))


def _margin(variance: float, degrees_of_freedom: float) -> float:
    return stdtrit(degrees_of_freedom, 0.975) * np.sqrt(variance)
