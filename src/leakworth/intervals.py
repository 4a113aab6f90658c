"""95% intervals for a difference between two arms."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Variance(NamedTuple):
    value: float
    freedom: float


def over_seeds(differences: np.ndarray) -> Variance:
    """The variance of a mean over seeds."""
    return Variance(differences.var(ddof=1) / len(differences), len(differences) - 1)


def over_groups(left_out: np.ndarray) -> Variance:
    """The jackknife variance, from the estimate with each group left out in turn.

    Where a few groups carry most of the variance it is itself uncertain, so it gets fewer degrees of freedom.
    """
    count = len(left_out)
    squares = (left_out - left_out.mean()) ** 2
    spread = count * squares.var()
    freedom = min(count - 1, 2 * squares.sum() ** 2 / spread) if spread else count - 1
    return Variance((count - 1) / count * squares.sum(), freedom)


def t_interval(estimate: float, variances: list[Variance]) -> tuple[float, float]:
    """Student's interval for the sum of the variances, with Satterthwaite's degrees of freedom."""
    total = sum(variance.value for variance in variances)
    if total < 1e-24:
        return estimate, estimate
    freedom = total**2 / sum(variance.value**2 / variance.freedom for variance in variances)
    margin = float(stdtrit(freedom, 0.975) * np.sqrt(total))
    return estimate - margin, estimate + margin
