"""The column to be predicted: classes, or a quantity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from leakworth.errors import InputError
from leakworth.settings.data import Task

MOST_NUMBERED_CLASSES = 20
QUANTILES = 10


@dataclass(frozen=True)
class Target:
    """`values` holds each row's position in `classes`, or the quantity itself. Missing is NaN."""

    values: np.ndarray
    classes: list | None

    @cached_property
    def strata(self) -> np.ndarray:
        """Codes to stratify by: the class, or the quantile of a quantity."""
        if self.classes is not None:
            return np.nan_to_num(self.values, nan=len(self.classes)).astype(np.intp)
        edges = np.nanquantile(self.values, np.linspace(0, 1, QUANTILES + 1)[1:-1])
        return np.searchsorted(edges, self.values)

    def show(self, row: int) -> str:
        value = self.values[row]
        return f"{value:g}" if self.classes is None or np.isnan(value) else repr(self.classes[int(value)])


def as_target(column: pd.Series, task: Task = "auto") -> Target:
    """Numbers are a quantity, unless they are few and whole."""
    if not column.count():
        raise InputError(f"the target {column.name!r} has no value in any row.")
    column = column.infer_objects()
    is_numeric = column.dtype.kind in "iuf"
    if task == "regression" and not is_numeric:
        raise InputError(f"the target {column.name!r} must hold numbers for a regression.")
    if is_numeric and task != "classification":
        values = column.to_numpy(np.float64, na_value=np.nan)
        if np.isinf(values).any():
            raise InputError(f"the target is infinite in row {column.index[np.isinf(values)][0]}.")
        distinct = pd.unique(values[~np.isnan(values)])
        if (
            task == "regression"
            or len(distinct) > MOST_NUMBERED_CLASSES
            or (len(distinct) > 2 and (distinct % 1).any())
        ):
            return Target(values, None)
    codes, classes = pd.factorize(column, sort=True)
    is_whole = classes.dtype.kind == "f" and not (classes % 1).any()  # 1.0 is class 1
    return Target(np.where(codes < 0, np.nan, codes), (classes.astype(int) if is_whole else classes).tolist())


def task_notes(column: pd.Series, target: Target) -> list[str]:
    """Whole numbers may be classes or a quantity, so the guess is said."""
    if column.dtype.kind not in "iuf" or (column % 1).any() or (count := column.nunique()) <= 2:
        return []
    readings = ["a quantity", "classes"]
    taken, other = reversed(readings) if target.classes else readings
    remedy = f"if they are {other}, set the task to {'regression' if target.classes else 'classification'}"
    return [f"the {count:,} whole numbers in {column.name} were taken for {taken}; {remedy}"]
