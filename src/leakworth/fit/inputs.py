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
MOST_CATEGORIES = 50  # get a column each, and the rarer ones share one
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
        """Every row's features after the steps. A network on images never gets here, and so loads no scikit-learn."""
        from sklearn import config_context
        from sklearn.feature_selection import SelectKBest, f_classif, f_regression
        from sklearn.impute import SimpleImputer
        from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, StandardScaler, TargetEncoder

        def fitted(step: str, transformer: Any, X: Any) -> Any:
            rows = slice(None) if step == global_step else train
            return transformer.fit(X[rows], table.truth[rows]).transform(X)

        X, has_codes = self.numbers, bool(self.codes.size)
        with config_context(assume_finite=True, skip_parameter_validation=True):  # the table was checked once
            if "impute" in steps and not table.is_sparse and np.isnan(X).any():
                X = fitted("impute", SimpleImputer(strategy="median", keep_empty_features=True), X)
            if "target_encode" in steps and has_codes:
                kind = "auto" if table.classes else "continuous"
                X = np.hstack(
                    [X, fitted("target_encode", TargetEncoder(target_type=kind, smooth=SMOOTHING), self.codes)]
                )
            if "scale" in steps and X.shape[1]:
                X = fitted("scale", MaxAbsScaler() if table.is_sparse else StandardScaler(), X)
            if "target_encode" not in steps and has_codes:
                one_hot = OneHotEncoder(
                    max_categories=MOST_CATEGORIES + 1, handle_unknown="ignore", sparse_output=False
                )
                X = np.hstack([X, fitted("one_hot", one_hot, self.codes)])
            if "select" in steps:
                count = max(1, min(MOST_SELECTED, X.shape[1] // 2))
                X = fitted("select", SelectKBest(f_classif if table.is_classification else f_regression, k=count), X)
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
