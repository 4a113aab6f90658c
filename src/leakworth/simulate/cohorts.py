"""Simulated data whose leakage is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Simulated:
    X: np.ndarray
    y: np.ndarray
    groups: Any = None
    times: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.y)


def make_grouped_classification(
    n_groups: int = 40,
    rows_per_group: int = 15,
    group_signature: float = 2.0,
    seed: int = 0,
    *,
    n_features: int = 20,
    class_effect: float = 1.0,
    positive_share: float = 0.5,
    size_spread: float = 0.0,
    positive_size_ratio: float = 1.0,
) -> Simulated:
    """Rows that are their group's signature, plus a class effect, plus noise. The group decides the label.

    With `group_signature=0` a row says nothing about its group, so splitting by row gains nothing.
    `size_spread` is the SD of the groups' log sizes, and `positive_size_ratio` makes class 1's groups larger.
    """
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(n_groups) < round(positive_share * n_groups)).astype(int)
    sizes = (
        rows_per_group * positive_size_ratio**labels * random.lognormal(-(size_spread**2) / 2, size_spread, n_groups)
    )
    groups = np.repeat(np.arange(n_groups), np.maximum(sizes.round().astype(int), 1))
    X = group_signature * random.normal(size=(n_groups, n_features))[groups]
    return Simulated(X + _informative(labels[groups], n_features, class_effect, random), labels[groups], groups)


def make_grouped_regression(
    n_groups: int = 60, rows_per_group: int = 5, group_signature: float = 1.0, seed: int = 0
) -> Simulated:
    """A quantity that follows the first feature, plus its group's offset, which only the signature gives away."""
    data = make_grouped_classification(n_groups, rows_per_group, group_signature, seed, n_features=8, class_effect=0)
    random = np.random.default_rng([seed, 1])
    offsets = group_signature * random.normal(size=n_groups)[data.groups]
    return Simulated(data.X, data.X[:, 0] + offsets + random.normal(size=len(data)), data.groups)


def make_nested_classification(
    n_schools: int = 30, school_signature: float = 1.0, child_signature: float = 1.0, seed: int = 0
) -> Simulated:
    """Three rows for each of five children in each school. The school decides the label, and `groups` holds both."""
    data = make_grouped_classification(n_schools, 15, school_signature, seed, n_features=10)
    children = np.arange(len(data)) // 3
    signatures = np.random.default_rng([seed, 1]).normal(size=(children[-1] + 1, 10))
    return Simulated(
        data.X + child_signature * signatures[children], data.y, {"school": data.groups, "child": children}
    )


def make_duplicated_classification(n_rows: int = 300, copied_share: float = 0.3, seed: int = 0) -> Simulated:
    """Independent rows, of which a share are then repeated exactly. No column says which."""
    data, random = make_grouped_classification(n_rows, 1, 0, seed, n_features=10), np.random.default_rng([seed, 1])
    rows = random.permutation(np.concatenate([np.arange(n_rows), np.arange(round(copied_share * n_rows))]))
    return Simulated(data.X[rows], data.y[rows])


def make_drifting_regression(n_rows: int = 600, persistence: float = 0.9, seed: int = 0) -> Simulated:
    """A series whose features and errors both linger. With `persistence=0`, shuffling it gains nothing."""
    from scipy.signal import lfilter

    shocks = np.random.default_rng(seed).normal(size=(n_rows + 200, 7))
    series = lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], shocks, axis=0)[200:]
    return Simulated(series[:, 1:], series[:, :3].sum(1), times=np.arange(n_rows))


def make_leaky_column(n_rows: int = 300, strength: float = 2.0, seed: int = 0) -> Simulated:
    """Independent rows whose last column is noise plus `strength` times the label."""
    data = make_grouped_classification(n_rows, 1, 0, seed, n_features=10, class_effect=0.5)
    leak = strength * data.y + np.random.default_rng([seed, 1]).normal(size=n_rows)
    return Simulated(np.column_stack([data.X, leak]), data.y)


def make_noise_classification(
    n_rows: int = 100, n_features: int = 500, positive_share: float = 0.5, seed: int = 0
) -> Simulated:
    """Features that say nothing, so that any score above chance comes from preprocessing that saw the test rows."""
    data = make_grouped_classification(
        n_rows, 1, 0, seed, n_features=n_features, class_effect=0, positive_share=positive_share
    )
    return Simulated(data.X, data.y)


def _informative(y: np.ndarray, n_features: int, effect: float, random: np.random.Generator) -> np.ndarray:
    """Unit noise around class means that lie `2 * effect` apart."""
    return 2 * effect / np.sqrt(n_features) * y[:, None] + random.normal(size=(len(y), n_features))
