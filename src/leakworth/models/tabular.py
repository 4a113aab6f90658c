"""scikit-learn models, with all their preprocessing fitted inside each fold."""

from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from leakworth.errors import InputError, suggestion
from leakworth.models.choice import Model
from leakworth.tables.columns import is_text

THUMBNAIL = 8
MOST_CATEGORIES = 50


class Learner:
    """Fits a model on some rows of a table, with thumbnails if there are images, and predicts others."""

    library = "scikit-learn"
    processor = "CPU"

    def __init__(self, model: Model, table: pd.DataFrame, images: np.ndarray | None) -> None:
        self.columns = list(table.columns)
        self.image_size = None if images is None else THUMBNAIL
        self.parameters: int | None = None
        text = np.array([is_text(column) for _, column in table.items()], dtype=bool)
        parts = [table.loc[:, ~text].to_numpy(float, na_value=np.nan)]
        if images is not None:
            parts.append(thumbnails(images))
        numbers = sum(part.shape[1] for part in parts)
        # A code is only a category's name: the encoder learns which ones exist from the training rows.
        parts += [pd.factorize(column, sort=True)[0][:, None] for _, column in table.loc[:, text].items()]
        self.features = np.hstack(parts)
        self.pipeline = _pipeline(_estimator(model), numbers)

    def fit_predict(
        self, train: np.ndarray, labels: np.ndarray, test: np.ndarray, classes: int, seed: int
    ) -> np.ndarray:
        """Class probabilities for the test rows."""
        pipeline = clone(self.pipeline)
        pipeline[-1].set_params(random_state=seed)
        probabilities = np.zeros((len(test), classes))
        with threadpool_limits(1):  # sums depend on the thread count
            pipeline.fit(self.features[train], labels)
            probabilities[:, pipeline.classes_] = pipeline.predict_proba(self.features[test])
        if hasattr(pipeline[-1], "coef_"):
            self.parameters = pipeline[-1].coef_.size + np.size(pipeline[-1].intercept_)
        return probabilities


def thumbnails(images: np.ndarray) -> np.ndarray:
    """Each image as one row of its mean colours on a coarse grid."""
    edges = np.linspace(0, images.shape[1], THUMBNAIL + 1).astype(int)
    cells = [
        images[:, top:bottom, left:right].mean((1, 2))
        for top, bottom in pairwise(edges)
        for left, right in pairwise(edges)
    ]
    return np.hstack(cells) / 255


def _estimator(model: Model) -> BaseEstimator:
    if model.model == "linear":
        from sklearn.linear_model import LogisticRegression

        estimator = LogisticRegression(max_iter=1000)
    else:
        from sklearn.ensemble import RandomForestClassifier

        estimator = RandomForestClassifier(n_estimators=100)
    known = set(estimator.get_params()) - {"random_state", "n_jobs"}  # the workflow sets these
    for name in model.params:
        if name not in known:
            raise InputError(f"{name!r} is not a parameter of {model.label}. {suggestion(name, sorted(known))}")
    return estimator.set_params(**model.params)


def _pipeline(estimator: BaseEstimator, numbers: int) -> Pipeline:
    """The first `numbers` columns are filled in and scaled, and the rest are one-hot encoded."""
    scale = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    encode = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False)
    return make_pipeline(make_column_transformer((scale, slice(numbers)), remainder=encode), estimator)
