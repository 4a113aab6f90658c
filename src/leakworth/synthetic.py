"""Simulated data whose leakage is known."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class GroupedData:
    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray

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
) -> GroupedData:
    """Rows that are their group's signature, plus a class effect, plus noise. The group decides the label.

    With `group_signature=0` a row says nothing about its group, so splitting by row gains nothing.
    """
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(n_groups), rows_per_group)
    y = random.permutation(np.arange(n_groups) % 2)[groups]
    signatures = random.normal(size=(n_groups, n_features))
    effect = 2 * class_effect / np.sqrt(n_features)
    X = group_signature * signatures[groups] + effect * y[:, None] + random.normal(size=(len(y), n_features))
    return GroupedData(X, y, groups)
