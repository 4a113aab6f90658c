"""95% intervals for a difference between two arms. docs/method.md gives the reasoning and the calibration."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from leakworth.splits import time_blocks

# A group also moves the other groups' scores, through the models that train on it. Leaving it out of the
# scoring alone misses that, so the variance is raised: a little throughout, and more where it lasts over seeds.
TRAINING_EFFECT, LASTING_EFFECT = 1.3, 0.4
FEWEST_FREEDOM = 19
TIME_BLOCKS = 20

Interval = tuple[float, float]


@dataclass(frozen=True)
class Blocks:
    """The sets of scored rows that are taken to be independent draws."""

    codes: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray  # each block's part in the score
    leverages: np.ndarray  # its part in the rows that it is compared with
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
        shares = np.bincount(codes * kinds + strata, minlength=count * kinds).reshape(count, kinds) / np.bincount(
            strata
        )
        fewest = (shares > 0).sum(0).min()
        # A class that few groups hold leaves few degrees of freedom, in proportion to its part in the score.
        freedom = min(count - 1, 1.5 * kinds * max(fewest - 1, 1))
        return cls(codes, np.bincount(codes), shares.mean(1), (shares**2).sum(1) / shares.sum(1), freedom)


def seed_interval(differences: np.ndarray) -> Interval | None:
    """Student's t over the seeds alone."""
    seeds = len(differences)
    return _around(differences.mean(), differences.var(ddof=1) / seeds, seeds - 1) if seeds > 1 else None


def cohort_interval(estimates: np.ndarray, influences: np.ndarray, blocks: Blocks, is_network: bool) -> Interval | None:
    """An interval that covers the sampling of the blocks and the seeds.

    `influences` says, by seed and block, how much lower the difference is without that block.
    """
    seeds, count = influences.shape
    if blocks.freedom < 1:
        return None
    influences = np.nan_to_num(influences) * np.sqrt(np.maximum(1 - blocks.leverages, 1 / count))
    squares = influences.mean(0) ** 2
    noises = influences.var(0, ddof=1) / seeds if seeds > 1 else np.zeros(count)
    direct, noise = squares.sum(), noises.sum()

    # With a few heavy blocks their own squares are a poor guide, so ask also what a typical block would do there.
    per_row, heft = blocks.weights**2, np.minimum(blocks.sizes, np.median(blocks.sizes))
    typical_lasting = max(np.average((squares - noises) / per_row, weights=heft), 0) * per_row.sum()
    typical = typical_lasting + np.mean(noises / per_row * blocks.sizes) * (per_row / blocks.sizes).sum()
    between_blocks = TRAINING_EFFECT * max(direct, (direct + typical) / 2) + LASTING_EFFECT * typical_lasting
    # Chance that moves all of a fit's predictions together shows only as seeds that differ well past the noise.
    # A network always has such chance, and a few seeds may agree by luck, so there their variance counts whole.
    between_fits = max(estimates.var(ddof=1) / seeds - (0 if is_network else 2 * noise), 0) if seeds > 1 else 0

    total = between_blocks + between_fits
    if total < 1e-24:
        return float(estimates.mean()), float(estimates.mean())
    steadiness = max(2 * direct**2 / (count * squares.var() + 1e-300), FEWEST_FREEDOM)
    freedom = total**2 / (between_blocks**2 / steadiness + between_fits**2 / max(seeds - 1, 1) + 1e-300)
    return _around(estimates.mean(), total, min(freedom, blocks.freedom))


def _around(estimate: float, variance: float, freedom: float) -> Interval:
    margin = stdtrit(freedom, 0.975) * np.sqrt(variance)
    return float(estimate - margin), float(estimate + margin)
