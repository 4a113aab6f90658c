"""Fit a model on each fold of each arm, and keep its prediction for every test row."""

import importlib
import time
from collections.abc import Iterable
from typing import Protocol

import numpy as np
import pandas as pd

from leakworth.errors import InputError
from leakworth.machine import describe_machine, versions
from leakworth.models.choice import Model
from leakworth.samples import Samples
from leakworth.splits import Plan
from leakworth.store import Record


class Learner(Protocol):
    """What a model's module provides. Only the training rows' labels ever reach it."""

    library: str
    processor: str
    columns: list[str]
    image_size: int | None
    parameters: int | None

    def fit_predict(
        self, train: np.ndarray, labels: np.ndarray, test: np.ndarray, classes: int, seed: int
    ) -> np.ndarray: ...


def train(
    model: Model, samples: Samples, images: np.ndarray | None, plan: Plan, folds: Iterable[int]
) -> tuple[pd.DataFrame, Record]:
    """The predictions for those folds of every arm, and a record of how they were made."""
    table = samples.table[samples.features]
    learner: Learner = importlib.import_module(model.module).Learner(model, table, images)
    started = time.process_time()
    predictions = [_fit_fold(learner, model, samples, plan, arm, fold) for fold in folds for arm in plan.arms]
    return pd.concat(predictions, ignore_index=True), {
        "model": model.label,
        "seed": plan.seed,
        "params": model.params,
        "columns": learner.columns,
        "image_size": learner.image_size,
        "parameters": learner.parameters,
        "fits": len(predictions),
        "seconds": time.process_time() - started,
        "processor": learner.processor,
        "machine": describe_machine(),
        "versions": versions(learner.library),
    }


def _fit_fold(learner: Learner, model: Model, samples: Samples, plan: Plan, arm: str, fold: int) -> pd.DataFrame:
    rows, test = plan.arms[arm][fold]
    labels, classes = samples.labels[rows], samples.classes
    seed = int(np.random.SeedSequence([plan.seed, fold]).generate_state(1)[0])  # the same in every arm
    try:
        if labels.min() == labels.max():
            raise ValueError(f"every training row is {classes[labels[0]]!r}; the other classes need more groups")
        probabilities = learner.fit_predict(rows, labels, test, len(classes), seed)
        if not np.isfinite(probabilities).all():
            raise ValueError("its predictions are not finite")
    except ValueError as error:
        raise InputError(
            f"{model.label} could not be fitted on fold {fold} of the {arm} arm, seed {plan.seed}: {error}"
        ) from None
    return pd.DataFrame(
        {
            "model": model.label,
            "arm": arm,
            "fold": fold,
            "row": samples.table.index[test],
            "truth": pd.Categorical.from_codes(samples.labels[test], classes),
            "predicted": pd.Categorical.from_codes(probabilities.argmax(1), classes),
            **{f"p({name})": column for name, column in zip(classes, probabilities.T.astype("f4"), strict=True)},
        }
    )
