"""What every kind of model provides to the engine."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from leakworth.data.folds import Fold
from leakworth.data.table import Table
from leakworth.fit.inputs import Encoded, features_for
from leakworth.fit.weights import Weights
from leakworth.plan.plan import Inputs
from leakworth.settings.design import Protocol
from leakworth.settings.model import Model

# The predicted classes or quantities, the scores by class, and whether those are probabilities or decisions.
Output = tuple[np.ndarray, np.ndarray | None, str]


@dataclass(frozen=True)
class Materials:
    """What a model can learn from."""

    table: Table
    steps: Collection[str] = ()
    images: np.ndarray | None = None
    vectors: np.ndarray | None = None  # frozen features of the images
    weights: Weights | None = None  # to fine-tune, or behind the vectors
    design: Protocol = "paired"


class BaseLearner(ABC):
    library: str
    processor = "CPU"
    words = encoding = ""
    parameters: int | None = None
    reads_table = True
    is_thread_safe = True
    may_be_copied = True  # into other processes

    def __init__(self, model: Model, materials: Materials) -> None:
        self.model, self.materials, self.table = model, materials, materials.table
        self.params, self.vectors = model.params, materials.vectors
        self.sees = list(self.table.features)
        self._encoded: dict[Any, Encoded] = {}

    def encoded(self, inputs: Inputs) -> Encoded:
        key = inputs.hidden, inputs.as_computed
        if key not in self._encoded:
            if self.table.is_sparse:
                self._encoded[key] = Encoded(self.table.native, np.empty((len(self.table), 0), np.intp))
            else:
                self._encoded[key] = Encoded.of(features_for(self.table, inputs), self.vectors)
        return self._encoded[key]

    @abstractmethod
    def fit_predict(self, fold: Fold, inputs: Inputs, seed: int) -> Output: ...
