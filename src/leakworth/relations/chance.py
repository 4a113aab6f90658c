"""Tell a pattern from a coincidence."""

import numpy as np
from scipy.special import gammainc

ALPHA = 1e-4  # the chance that one test raises a false alarm
RARE = 0.05


def poisson_tail(count: np.ndarray | int, expected: np.ndarray | float) -> np.ndarray:
    """The chance of at least `count` events."""
    return np.where(np.asarray(count) > 0, gammainc(np.maximum(count, 1), expected), 1.0)


def beyond_chance(chances: np.ndarray, repeats: int = 1) -> np.ndarray:
    """The positions of the events that are too unlikely to be among so many by chance.

    Each event comes with the chance of one as extreme. Several mild ones count as much as one stark one.
    """
    order = np.argsort(chances, kind="stable")
    counts, expected = np.arange(1, len(order) + 1), len(order) * chances[order]
    surprising = (
        (poisson_tail(counts // repeats, expected / repeats) < ALPHA)
        & (chances[order] < RARE)
        & (counts > 5 * expected)
    )
    return np.sort(order[: counts[surprising].max(initial=0)])
