"""95% intervals for a difference between two arms. docs/method.md gives the reasoning and the calibration."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from leakworth.data.table import Samples
from leakworth.plan.dealing import time_blocks
from leakworth.price.metrics import Metric

TIME_BLOCKS, DRIFT_BLOCKS = 10, 20

Interval = tuple[float, float]


class Allowance(NamedTuple):
    """For what a jackknife of the scoring cannot see. The values were set by simulation."""

    training: float  # a group also moves the other groups' scores, through the models that train on it
    per_effect: float = 0  # the more so as a leak of test rows into training grows
    # The interval leans upward where a cohort that happens to lack the worst cases shows too little.
    lean_by_size: float = 0  # large groups leak most
    lean: float = 0  # so do a series' far excursions
    by_drift: float = 0  # and a slow series has had time for few of them

    def upright(self) -> "Allowance":
        """For a difference that has no worse side."""
        return Allowance(self.training, self.per_effect)


# Arms that only deal the same rows differently share most of the training's luck, so that it cancels.
BY_METRIC = {"labels": Allowance(1.15, 0.8, 0.5), "ranks": Allowance(1, 2.5, 0.5), "values": Allowance(1.25, 2.2, 0.9)}
BY_LEAK = {
    "preprocessing": Allowance(1.8, 0.8),
    "column": Allowance(1.9),
    "lookahead": Allowance(1.9),
}


def allowance_for(kind: str, metric: Metric) -> Allowance:
    if kind == "time":
        return Allowance(1.4, lean=0.3, by_drift=1 if metric.reads == "values" else 0.5)
    return BY_LEAK.get(kind, BY_METRIC[metric.reads])


@dataclass(frozen=True)
class Blocks:
    """The sets of scored rows that are taken to be independent draws."""

    codes: np.ndarray
    leverages: np.ndarray  # each block's part in the rows that it is compared with
    freedom: float

    @classmethod
    def of_groups(cls, units: np.ndarray, strata: np.ndarray, most: int) -> "Blocks":
        """Past `most` groups, several make one block."""
        codes = pd.factorize(units)[0]
        return cls._weighed(np.random.default_rng(0).permutation(codes.max() + 1)[codes] % most, strata)

    @classmethod
    def of_time(cls, times: np.ndarray, strata: np.ndarray) -> "Blocks":
        return cls._weighed(time_blocks(times, TIME_BLOCKS), strata)

    @classmethod
    def _weighed(cls, codes: np.ndarray, strata: np.ndarray) -> "Blocks":
        strata = pd.factorize(strata)[0]
        count, kinds = codes.max() + 1, strata.max() + 1
        rows = np.bincount(codes * kinds + strata, minlength=count * kinds).reshape(count, kinds)
        shares, fewest = rows / rows.sum(0), (rows > 0).sum(0).min()
        # A class that few groups hold leaves few degrees of freedom, in proportion to its part in the score.
        freedom = min(count - 1, 1.5 * kinds * max(fewest - 1, 1))
        return cls(codes, (shares**2).sum(1) / shares.sum(1), freedom)


class Uncertainty(NamedTuple):
    interval: Interval | None = None
    seed_error: float = np.nan  # the standard error that more seeds would remove


@dataclass(frozen=True)
class Evidence:
    """What the predictions say of a difference in scores. The first three arrays have one row for each seed."""

    estimates: np.ndarray
    influences: np.ndarray  # by block: how much lower the difference is without it
    surprises: np.ndarray  # by fold: its part in the difference, less what other seeds made of the same rows
    blocks: Blocks
    shares: np.ndarray  # each group's part of the rows
    drift: float

    def uncertainty(self, allowance: Allowance, grain: float) -> Uncertainty:
        """An interval that covers the sampling of the blocks and the seeds. `grain` is further variance."""
        if self.blocks.freedom < 1:
            return Uncertainty()
        estimate, (seeds, folds) = self.estimates.mean(), self.surprises.shape
        scoring, concentration = (self._levered.mean(0) ** 2).sum(), (self.shares**2).sum()
        between_blocks, between_fits = allowance.training * scoring, self._between_fits
        by_effect = allowance.per_effect * abs(estimate) * np.sqrt(concentration * scoring)
        total = between_blocks + between_fits + by_effect + grain
        parts = np.divide([between_blocks, between_fits], total or 1)
        unsteadiness = (parts**2 / [self.blocks.freedom, max(seeds - 1, 1) * folds]).sum()
        margin = _margin(total, 1 / unsteadiness if unsteadiness else np.inf)
        skew = (self.shares**3).sum() / concentration**1.5
        stretch = np.exp(allowance.lean + allowance.lean_by_size * skew)
        interval = estimate - margin / stretch, estimate + margin * stretch * (1 + allowance.by_drift * self.drift**2)
        return Uncertainty(interval, np.sqrt(self._noise + between_fits))

    @cached_property
    def _levered(self) -> np.ndarray:
        return self.influences * np.sqrt(np.maximum(1 - self.blocks.leverages, 1 / len(self.blocks.leverages)))

    @property
    def _noise(self) -> float:
        """The variance that the seeds would give if every block varied on its own."""
        seeds = len(self.estimates)
        return self._levered.var(0, ddof=1).sum() / seeds if seeds > 1 else np.nan

    @property
    def _between_fits(self) -> float:
        """Chance that moves all of a fit's predictions together: what the folds show beyond that noise."""
        seeds, folds = self.surprises.shape
        if not (others := len(witnesses(0, seeds))):
            return 0
        excess = (self.surprises**2).sum() / seeds**2 - self._noise * (1 + 1 / others)
        return max(excess, 0) / (1 + 1 / (others * folds))


def drift(samples: Samples) -> float:
    """The share of the target's variance that lies between stretches of time, beyond what chance puts there."""
    if samples.times is None:
        return 0
    stretches = time_blocks(samples.times, min(DRIFT_BLOCKS, len(samples.times) // 2))
    total = _variance_within(np.zeros_like(stretches), samples)
    return max(1 - _variance_within(stretches, samples) / total, 0) if total else 0


def _variance_within(blocks: np.ndarray, samples: Samples) -> float:
    """The target's pooled variance inside the blocks. For classes, it is summed over their indicators."""
    truth, sizes = samples.truth, np.bincount(blocks)
    if classes := len(samples.classes):
        counts = np.bincount(blocks * classes + truth, minlength=len(sizes) * classes).reshape(-1, classes)
        squares = (counts * (1 - counts / sizes[:, None])).sum()
    else:
        squares = ((truth - (np.bincount(blocks, truth) / sizes)[blocks]) ** 2).sum()
    return squares / (len(truth) - len(sizes))


def graininess(strata: np.ndarray) -> float:
    """The variance of half a row of the smallest stratum. Arms that agree on its few rows may differ on others."""
    sizes = np.unique(strata, return_counts=True)[1]
    return 0.5 / (len(sizes) * sizes.min(where=sizes > 1, initial=len(strata))) ** 2  # no arm can learn a lone row


def witnesses(seed: int, seeds: int) -> list[int]:
    """The other seeds against which one seed's folds are held."""
    return [(seed + step) % seeds for step in range(1, min(seeds, 3))]


def over_seeds(differences: np.ndarray) -> Uncertainty:
    """Student's t over the seeds alone."""
    if (seeds := len(differences)) == 1:
        return Uncertainty()
    estimate, variance = differences.mean(), differences.var(ddof=1) / seeds
    margin = _margin(variance, seeds - 1)
    return Uncertainty((estimate - margin, estimate + margin), np.sqrt(variance))


def _margin(variance: float, freedom: float) -> float:
    return stdtrit(freedom, 0.975) * np.sqrt(variance)
