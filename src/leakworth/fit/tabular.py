"""scikit-learn estimators: the built-in ones, and the user's own."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline

from leakworth.data.folds import Fold
from leakworth.data.functions import load_function
from leakworth.errors import InputError
from leakworth.fit import built_in
from leakworth.fit.inputs import THUMBNAIL, features_for, oversampled, thumbnails
from leakworth.fit.learner import BaseLearner, Materials, Output
from leakworth.fit.predictions import DECISION, PROBABILITY
from leakworth.plan.plan import Inputs
from leakworth.settings.model import Model

# A pipeline with such a step expects the table as it is.
TABLE_READERS = ("ColumnTransformer", "Encoder", "Vectorizer", "FunctionTransformer", "Imputer")


class Learner(BaseLearner):
    library = "scikit-learn"

    def __init__(self, model: Model, materials: Materials, estimator: Any = None) -> None:
        super().__init__(model, materials)
        if materials.vectors is not None:
            self.sees.append(f"frozen ResNet-18 features ({model.weights})")
        elif materials.images is not None:
            self.vectors = thumbnails(materials.images)
            self.sees.append(f"{THUMBNAIL} x {THUMBNAIL} pixels")
        is_classification = self.table.is_classification
        if estimator is not None or model.own_code:
            self.estimator = _own_estimator(model.own_code, model) if model.own_code else estimator
        else:
            self.params = built_in.default_params(model, materials) | model.params
            self.estimator = built_in.build(model, self.params, is_classification)
            self.words = built_in.describe(model, self.estimator, is_classification)
        if (is_regressor if is_classification else is_classifier)(self.estimator):
            task = "classes" if is_classification else "a quantity"
            raise InputError(f"{model.label} cannot predict {task}. Choose another model, or set the task.")
        self.takes_table = reads_tables(self.estimator) and self.vectors is None
        self.steps = {
            *materials.steps,
            "impute",
            *["scale"] * (estimator is None and model.model in ("linear", "nearest")),
        }
        if "pipeline" in self.steps and not (isinstance(self.estimator, Pipeline) and len(self.estimator) > 1):
            raise InputError(f"{model.label} is no Pipeline with preprocessing steps, so `pipeline` cannot be priced.")
        if self.takes_table and set(materials.steps) - {"pipeline", "oversample"}:
            raise InputError(f"{model.label} prepares the table itself. Price that with `preprocess: pipeline`.")
        if "oversample" in self.steps and not is_classification:
            raise InputError("Oversampling needs classes.")
        self.seeded = [name for name in self.estimator.get_params() if name.rpartition("__")[2] == "random_state"]
        self.labels = np.asarray(self.table.classes)[self.table.truth] if is_classification else self.table.truth

    def fit_predict(self, fold: Fold, inputs: Inputs, seed: int) -> Output:
        estimator = clone(self.estimator).set_params(**dict.fromkeys(self.seeded, seed))
        if self.takes_table and self.table.features:
            X = features_for(self.table, inputs)
        else:
            X = self.encoded(inputs).prepared(self.table, self.steps, fold.train, inputs.global_step)
        if inputs.global_step == "pipeline":
            X, estimator = estimator[:-1].fit_transform(X, self.labels), estimator[-1]
        train = oversampled(self.table, fold.train, inputs, seed) if "oversample" in self.steps else fold.train
        estimator.fit(_rows(X, train), self.labels[train])
        if isinstance(getattr(estimator, "coef_", None), np.ndarray):
            self.parameters = estimator.coef_.size + np.size(getattr(estimator, "intercept_", []))
        X = _rows(X, fold.test)
        if type(estimator) is Pipeline and len(estimator) > 1:  # prepare the test rows once for both kinds of output
            X, estimator = estimator[:-1].transform(X), estimator[-1]
        return self._output(estimator, X)

    def _output(self, estimator: Any, X: Any) -> Output:
        if not self.table.is_classification:
            return np.ravel(estimator.predict(X)), None, PROBABILITY
        classes = np.asarray(self.table.classes)
        seen = classes.searchsorted(estimator.classes_)
        kind = PROBABILITY if hasattr(estimator, "predict_proba") else DECISION
        if kind == DECISION and not hasattr(estimator, "decision_function"):
            return classes.searchsorted(estimator.predict(X)), None, kind
        raw = estimator.predict_proba(X) if kind == PROBABILITY else estimator.decision_function(X)
        raw = np.column_stack([-raw, raw]) if raw.ndim == 1 else raw
        scores = np.full((len(raw), len(classes)), 0 if kind == PROBABILITY else raw.min() - 1, float)
        scores[:, seen] = raw
        # The user's estimator may have a threshold of its own.
        is_built_in = self.model.own_code is None and self.model.model is not None
        return scores.argmax(1) if is_built_in else classes.searchsorted(estimator.predict(X)), scores, kind


def reads_tables(estimator: Any) -> bool:
    return any(type(part).__name__.endswith(TABLE_READERS) for part in estimator.get_params().values())


def _rows(X: Any, rows: np.ndarray) -> Any:
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def _own_estimator(reference: str, model: Model) -> Any:
    try:
        return load_function(reference)(**model.params)
    except TypeError as error:
        raise InputError(f"Could not build {model.model}: {error}.") from None
