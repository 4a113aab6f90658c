"""Whether rows are more like their partners than like a control: a sign test, which no scale or outlier can sway."""

from typing import NamedTuple

import numpy as np

from leakworth.data.table import Table

SURE = 4.0  # standard errors; by chance about once in 30,000
FEWEST_WEIGHED = 50  # a class with fewer rows weighs as if it had these, or its noise would drown the others


class Tie(NamedTuple):
    share: float  # 0 if a partner is no more alike than a control, and 1 if it is always more alike
    z: float

    def reaches(self, share: float) -> bool:
        return self.share >= share and self.z >= SURE


NO_TIE = Tie(0, 0)


class Trios(NamedTuple):
    rows: np.ndarray
    partners: np.ndarray
    controls: np.ndarray

    def gaps(self, values: np.ndarray, is_nominal: np.ndarray | bool) -> tuple[np.ndarray, np.ndarray]:
        """How far each row is from its partner, and from its control."""
        own, *others = (np.nan_to_num(values[rows].astype(float), nan=-1e30).clip(-1e30, 1e30) for rows in self)
        near, far = (np.where(is_nominal, own != other, np.abs(own - other)) for other in others)
        return near, far

    def in_target(self, table: Table) -> Tie:
        if table.target is None:
            return NO_TIE
        values = table.outcome.values
        known = ~np.isnan(values[np.stack(self)]).any(0)
        trios = Trios(*(rows[known] for rows in self))
        if not table.is_classification:
            return tie(*trios.gaps(values, False))
        labels = table.strata[trios.rows]  # each class weighs the same, since a rare one says most
        return tie(*trios.gaps(values, True), 1 / np.maximum(np.bincount(labels)[labels], FEWEST_WEIGHED))


def tie(near: np.ndarray, far: np.ndarray, weights: np.ndarray | float = 1) -> Tie:
    """Over one column or several."""
    columns = tuple(range(1, near.ndim))
    wins, most = np.sign(far - near).sum(columns) * weights, (far > 0).sum(columns) * weights
    return Tie(float(wins.sum() / max(most.sum(), 1e-30)), float(wins.sum() / np.sqrt(max(wins @ wins, 1e-30))))
