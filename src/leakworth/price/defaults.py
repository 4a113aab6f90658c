"""The metrics of a study that names none."""

from collections.abc import Mapping, Sequence

import numpy as np

from leakworth.data.table import Table
from leakworth.plan.plan import CORRECT, Plan
from leakworth.plan.screen import Screen
from leakworth.price.compare import Seeds
from leakworth.price.metrics import Metric
from leakworth.price.scorers import resolve_metrics

UNEVEN = 0.6  # the larger class's share; above it, a leak can change every score and hardly one predicted class
FEWEST_RANKED = 2  # groups of a class in a fold; with one, that fold's AUC is all about it


def default_metrics(
    table: Table, screen: Screen, plans: Sequence[Plan], predictions: Mapping[str, Seeds]
) -> list[Metric]:
    """Two classes get AUC where it can be computed. It leads where they are uneven, and the folds can rank them."""
    if not table.classes:
        return resolve_metrics(["r2", "rmse", "mae"], table)
    names = ["balanced_accuracy", "accuracy", "f1_macro"]
    has_scores = all(
        made.scores is not None for seeds in predictions.values() for arms in seeds for made in arms.values()
    )
    if len(table.classes) == 2 and has_scores and (mixed := _mixed_folds(table, plans)):
        is_uneven = np.bincount(table.truth).max() / len(table) > UNEVEN
        can_rank = mixed > 1 / 2 and screen.holders(table).min() >= FEWEST_RANKED * len(plans[0].arms[CORRECT].folds)
        names.insert(0 if is_uneven and can_rank and plans[0].design == "paired" else len(names), "auc")
    return resolve_metrics(names, table)


def _mixed_folds(table: Table, plans: Sequence[Plan]) -> float:
    """The share of the folds that test both classes, in the arm where it is least."""
    arms = (arm for plan in plans for arm in plan.arms.values())
    return min(float(np.mean([np.ptp(table.truth[fold.test]) > 0 for fold in arm.folds])) for arm in arms)
