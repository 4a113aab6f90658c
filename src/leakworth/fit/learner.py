"""What every kind of model provides to the engine."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from leakworth.data.folds import Fold
from leakworth.data.table import Samples
from leakworth.fit.inputs import Matrix, table_for
from leakworth.plan.plan import Inputs
from leakworth.settings.model import Model

# The predicted classes or quantities, the scores by class, and whether those are probabilities or decisions.
Output = tuple[np.ndarray, np.ndarray | None, str]


@dataclass(frozen=True)
class Materials:
    """What a model can learn from."""

    samples: Samples
    steps: Collection[str] = ()
    images: np.ndarray | None = None
    vectors: np.ndarray | None = None  # frozen features of the images
    weights: Path | None = None


class BaseLearner(ABC):
    library: str
    processor = "CPU"
    parameters: int | None = None
    reads_table = True
    is_thread_safe = True

    def __init__(self, model: Model, materials: Materials) -> None:
        self.model, self.materials, self.samples = model, materials, materials.samples
        self.vectors = materials.vectors
        self.sees = list(self.samples.features)
        self._matrices: dict[Any, Matrix] = {}

    def matrix(self, inputs: Inputs) -> Matrix:
        key = inputs.hidden, inputs.as_computed
        if key not in self._matrices:
            if hasattr(self.samples.native, "tocsr"):
                self._matrices[key] = Matrix(self.samples.native, np.empty((len(self.samples), 0), np.intp))
            else:
                self._matrices[key] = Matrix.of(table_for(self.samples, inputs), self.vectors)
        return self._matrices[key]

    @abstractmethod
    def fit_predict(self, fold: Fold, inputs: Inputs, seed: int) -> Output: ...
