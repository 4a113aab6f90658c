"""From a study's table to the numbers that one fit sees, with every step fitted on the rows that its arm allows."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from leakworth.data.table import COMPUTED, Table
from leakworth.data.text import is_text
from leakworth.plan.plan import Inputs

THUMBNAIL = 8
MOST_CATEGORIES = 50
SMOOTHING = 10  # rows' worth of the overall mean in each category's target encoding
MOST_SELECTED = 20


def features_for(table: Table, inputs: Inputs) -> pd.DataFrame:
    """The features as an arm has them. A hidden column is constant, so that every estimator still finds it."""
    X = (table.native if isinstance(table.native, pd.DataFrame) else table.frame[table.features]).copy(deep=False)
    changed = {name: table.frame[COMPUTED + name] for name in table.looking_ahead if inputs.as_computed}
    for name in inputs.hidden:
        column = X.iloc[:, table.features.index(name)]
        changed[name] = column.iloc[np.full(len(column), column.notna().argmax())]
    for name, column in changed.items():
        X.isetitem(table.features.index(name), column.array)
    return X


def thumbnails(images: np.ndarray) -> np.ndarray:
    """Each image as one row of its mean colours on a coarse grid."""
    edges = np.linspace(0, images.shape[1], THUMBNAIL + 1).astype(int)
    cells = [
        images[:, top:bottom, left:right].mean((1, 2))
        for top, bottom in pairwise(edges)
        for left, right in pairwise(edges)
    ]
    return np.hstack(cells) / 255


@dataclass(frozen=True)
class Encoded:
    """Numbers, and a code per category. The codes say nothing that a model could learn from."""

    numbers: Any
    codes: np.ndarray

    @classmethod
    def of(cls, X: pd.DataFrame, vectors: np.ndarray | None) -> "Encoded":
        text = np.array([kind.kind not in "iufbM" for kind in X.dtypes], bool)
        plain = X.loc[:, ~text]
        dates = {
            name: (plain[name] - plain[name].min()) / pd.Timedelta(days=1)
            for name in plain.select_dtypes(["datetime", "datetimetz"])
        }
        numbers = (plain.assign(**dates) if dates else plain).to_numpy(float, na_value=np.nan)
        codes = [pd.factorize(column, sort=is_text(column))[0] + 1 for _, column in X.loc[:, text].items()]
        numbers = np.ascontiguousarray(numbers) if vectors is None else np.hstack([numbers, vectors])
        return cls(numbers, np.array(codes, np.intp).reshape(len(codes), len(X)).T)

    def prepared(self, table: Table, steps: Collection[str], train: np.ndarray, global_step: str | None) -> Any:
        """Every row's features after the steps."""

        def rows(step: str) -> Any:
            return slice(None) if step == global_step else train

        X = self.numbers
        if "impute" in steps and isinstance(X, np.ndarray) and np.isnan(X).any():
            X = np.where(np.isnan(X), pd.DataFrame(X[rows("impute")]).median().fillna(0).to_numpy(), X)
        if "target_encode" in steps:
            encoded = [_target_means(codes, table, rows("target_encode")) for codes in self.codes.T]
            X = np.hstack([X, *encoded]) if encoded else X
        if "scale" in steps:
            X = _scaled(X, rows("scale"))
        if "target_encode" not in steps and self.codes.size:
            X = np.hstack([X, *(_one_hot(codes, train) for codes in self.codes.T)])
        if "select" in steps:
            X = X[:, _strongest(X[rows("select")], table.truth[rows("select")], table.is_classification)]
        return X


def oversampled(table: Table, train: np.ndarray, inputs: Inputs, seed: int) -> np.ndarray:
    """The training rows, and copies that bring each class up to the largest."""
    random, labels = np.random.default_rng(seed), table.truth
    pool = np.arange(len(labels)) if inputs.global_step == "oversample" else train
    counts = np.bincount(labels[train])
    copies = [
        random.choice(pool[labels[pool] == label], counts.max() - counts[label]) for label in np.flatnonzero(counts)
    ]
    return np.concatenate([train, *copies])


def _scaled(X: Any, rows: Any) -> Any:
    if not isinstance(X, np.ndarray):
        from sklearn.preprocessing import MaxAbsScaler

        return MaxAbsScaler().fit(X[rows]).transform(X)
    seen = X[rows]
    mean, spread = seen.mean(0), seen.std(0)
    return (X - mean) / np.where(spread > 1e-12 * np.abs(mean), spread, 1)


def _one_hot(codes: np.ndarray, train: np.ndarray) -> np.ndarray:
    counts = np.bincount(codes[train])
    commonest = np.argsort(-counts, kind="stable")[: min(MOST_CATEGORIES, np.count_nonzero(counts))]
    return (codes[:, None] == np.sort(commonest)).astype(float)


def _target_means(codes: np.ndarray, table: Table, rows: Any) -> np.ndarray:
    truth, count = table.truth[rows], codes.max() + 1
    outcomes = [truth == label for label in range(1, len(table.classes))] or [truth]
    sizes = np.bincount(codes[rows], minlength=count) + SMOOTHING
    means = [(np.bincount(codes[rows], outcome, count) + SMOOTHING * outcome.mean()) / sizes for outcome in outcomes]
    return np.transpose(means)[codes]


def _strongest(X: Any, truth: np.ndarray, is_classification: bool) -> np.ndarray:
    from sklearn.feature_selection import f_classif, f_regression

    strengths = np.nan_to_num((f_classif if is_classification else f_regression)(X, truth)[0])
    return np.sort(np.argsort(-strengths, kind="stable")[: max(1, min(MOST_SELECTED, X.shape[1] // 2))])
