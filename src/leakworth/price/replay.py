"""An estimator that replays stored predictions, so that a scorer needs no refit."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if

from leakworth.fit.predictions import DECISION, PROBABILITY, Predictions


class Replay(BaseEstimator):
    """`labels` are what the scorer calls each class. `asked` collects the methods that it uses."""

    def __init__(self, made: Predictions, labels: np.ndarray, asked: set[str]) -> None:
        self.made, self.labels, self.asked = made, labels, asked
        self.classes_ = np.sort(labels)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if len(self.labels) else "regressor"
        return tags

    def predict(self, X: Any) -> np.ndarray:
        self.asked.add("predict")
        return self.labels[self.made.predicted] if len(self.labels) else self.made.predicted

    @available_if(lambda self: self.made.scores is not None and self.made.kind == PROBABILITY)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._scores()

    @available_if(lambda self: self.made.scores is not None and self.made.kind == DECISION)
    def decision_function(self, X: Any) -> np.ndarray:
        return self._scores()[:, 1] if len(self.labels) == 2 else self._scores()

    def _scores(self) -> np.ndarray:
        assert self.made.scores is not None
        self.asked.add("scores")
        return self.made.scores[:, np.argsort(self.labels)]
