"""An estimator that replays stored predictions, so that a scorer needs no refit."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if

from leakworth.data.load import as_frame
from leakworth.fit.predictions import DECISION, PROBABILITY, Predictions

ONLY_PREDICTIONS = "and only the test rows' predictions are kept. Call predict(X) or predict_proba(X), and use those."


class Replay(BaseEstimator):
    """`labels` are what the scorer calls each class. `asked` collects the methods that it uses on the rows `X`."""

    def __init__(self, made: Predictions, labels: np.ndarray, asked: set[str], X: Any) -> None:
        self.made, self.labels, self.asked, self.X = made, labels, asked, X
        self.classes_ = np.sort(labels)

    def __getattr__(self, name: str) -> Any:
        if name in ("predict_proba", "decision_function"):
            raise AttributeError(f"the model has no {name}, or only its probabilities are kept.")
        raise AttributeError(f"it asks the fitted model for {name!r}, {ONLY_PREDICTIONS}")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if len(self.labels) else "regressor"
        return tags

    def predict(self, X: Any) -> np.ndarray:
        self._ask("predict", X)
        return self.labels[self.made.predicted] if len(self.labels) else self.made.predicted

    @available_if(lambda self: self.made.scores is not None and self.made.kind == PROBABILITY)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._scores(X)

    @available_if(lambda self: self.made.scores is not None and self.made.kind == DECISION)
    def decision_function(self, X: Any) -> np.ndarray:
        return self._scores(X)[:, 1] if len(self.labels) == 2 else self._scores(X)

    def _ask(self, method: str, X: Any) -> None:
        if X is not self.X and not np.array_equal(*(as_frame(each).to_numpy().astype(str) for each in (X, self.X))):
            raise ValueError(f"it predicts other rows than it is given, {ONLY_PREDICTIONS}")
        self.asked.add(method)

    def _scores(self, X: Any) -> np.ndarray:
        assert self.made.scores is not None
        self._ask("scores", X)
        return self.made.scores[:, np.argsort(self.labels)]
