"""A pipeline whose steps see all rows before the split, as the leak would have it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.pipeline import Pipeline

from leakworth.data.folds import Fold
from leakworth.data.load import as_frame
from leakworth.data.native import params_for, take_rows
from leakworth.fit.parts import consumes

NEW = -1  # the origin of a row that a sampler made


class Prepared(NamedTuple):
    """What the last step is fitted on, and what it then predicts."""

    X: Any
    y: Any
    params: dict[str, Any]
    test: Any


def steps_of(estimator: Any) -> list[tuple[str, Any]]:
    """A pipeline's, with those of a pipeline that ends it. Any other estimator is its own only step."""
    if not isinstance(estimator, Pipeline):
        return [("", estimator)]
    *first, (name, last) = estimator.steps
    return [*first, *((f"{name}__{inner}" if inner else name, step) for inner, step in steps_of(last))]


def prepared_on_all_rows(pipeline: Any, X: Any, y: Any, params: Mapping[str, Any], fold: Fold, seed: int) -> Prepared:
    """Fit every step but the last on all rows.

    A sampler's new rows come from the test rows too. Training gets the share of them that a split would give it, and
    the test rows stay as they were, so that both arms are scored alike.
    """
    count, plain = len(y), X
    origins = np.arange(count)

    def own_params(name: str, step: Any, rows: np.ndarray) -> dict[str, Any]:
        if get_config()["enable_metadata_routing"]:
            own = {key: value for key, value in params.items() if consumes(step, "fit", key)}
        else:
            own = {key.removeprefix(f"{name}__"): value for key, value in params.items() if key.startswith(f"{name}__")}
        if own and (rows == NEW).any():
            raise ValueError(f"the rows that a sampler made have no {next(iter(own))}")
        return params_for(own, rows, count)

    for name, step in steps_of(pipeline)[:-1]:
        if hasattr(step, "fit_resample"):
            before, (X, y) = _keys(X, y), step.fit_resample(X, y, **own_params(name, step, origins))
            origins = np.append(origins, NEW)[before.get_indexer(_keys(X, y))]
        elif step not in (None, "passthrough"):
            is_plain, own = X is plain, own_params(name, step, origins)
            X = (
                step.fit_transform(X, y, **own)
                if hasattr(step, "fit_transform")
                else step.fit(X, y, **own).transform(X)
            )
            plain = X if is_plain else step.transform(plain)
    new = np.flatnonzero(origins == NEW)
    chosen = np.random.default_rng(seed).choice(new, round(len(new) * len(fold.train) / count), replace=False)
    places = pd.Series(np.arange(len(origins)), origins).drop(NEW, errors="ignore").reindex(fold.train).dropna()
    train = np.concatenate([places.to_numpy(np.intp), np.sort(chosen)])
    X, plain = (each.tocsr() if hasattr(each, "tocsr") else each for each in (X, plain))
    name, step = steps_of(pipeline)[-1]
    last = own_params(name, step, origins[train])
    return Prepared(take_rows(X, train), take_rows(y, train), last, take_rows(plain, fold.test))


def _keys(X: Any, y: Any) -> pd.MultiIndex:
    """Each row's content, and how many equal rows came before it. Few samplers say where their rows are from."""
    if hasattr(X, "tocsr"):
        X = X.tocsr().sorted_indices() @ np.random.default_rng(0).random(X.shape[1])
    frame = as_frame(X).infer_objects()
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(["number", "bool"]), float))
    hashes = pd.util.hash_pandas_object(frame.assign(**{"@y": np.asarray(y)}), index=False)
    return pd.MultiIndex.from_arrays([hashes, hashes.groupby(hashes.to_numpy()).cumcount()])
