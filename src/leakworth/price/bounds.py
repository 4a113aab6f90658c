"""The range of any metric, as perfect and spoilt predictions show it."""

from typing import NamedTuple

import numpy as np

from leakworth.data.table import Table
from leakworth.errors import InputError
from leakworth.fit.predictions import Predictions
from leakworth.price.metrics import Metric


class Bounds(NamedTuple):
    """Signed so that higher is better."""

    worst: float = -np.inf
    best: float = np.inf
    is_share: bool = False  # of rows or pairs that are classed rightly, or like one


def bounds_of(metric: Metric, table: Table) -> Bounds:
    truth, classes, rows = table.truth, len(table.classes), np.arange(len(table))

    def score(predicted: np.ndarray) -> float:
        needs_scores = classes and metric.reads != "labels"
        scores = (predicted[:, None] == np.arange(classes)).astype(float) if needs_scores else None
        return metric.sign * metric.score(table, Predictions(rows, np.zeros_like(rows), predicted, scores))

    wrong = [(truth + 1) % classes] if classes else [truth + truth.std(), truth - truth.std()]
    try:
        best, *spoilt = (round(score(predicted), 12) for predicted in (truth, *wrong))
    except InputError:  # a user's function need not take such predictions
        return Bounds()
    if best not in (0, 1) or not all(each < best for each in spoilt):  # such as a profit, or a signed error
        return Bounds()
    is_share = bool(classes) and best == 1
    return Bounds(0 if is_share and spoilt == [0] else -np.inf, best, is_share)
