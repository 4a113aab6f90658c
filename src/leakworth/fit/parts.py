"""The estimators and splitters inside a user's model: their seeds, threads and groups."""

import copy
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.utils.metadata_routing import get_routing_for_object

from leakworth.data.ids import partners
from leakworth.data.native import count_rows
from leakworth.data.table import Table

SEEDS = ("random_state", "random_seed", "seed")
THREADS = ("n_jobs", "thread_count", "nthread", "nthreads", "num_thread", "num_threads")
# Unless they are told otherwise, these libraries take every core, and one fixed seed.
BOOSTERS: dict[str, dict[str, Any]] = {
    "catboost": {"thread_count": 1, "allow_writing_files": False},
    "lightgbm": {"n_jobs": 1},
    "xgboost": {"n_jobs": 1},
}


def parts_of(value: Any) -> Iterator[Any]:
    """Every estimator that a fit may reach, outermost first, with the candidates of a search."""
    if isinstance(value, list | tuple | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from parts_of(each)
    elif hasattr(value, "get_params") and not isinstance(value, type | FrozenEstimator):
        yield value
        yield from parts_of(value.get_params(deep=False))


def fresh(estimator: Any) -> Any:
    try:
        return clone(estimator)
    except RuntimeError:  # CatBoost copies the lists that it is given, which `clone` takes for a fault
        return copy.deepcopy(estimator)


def for_one_fit(estimator: Any, seed: int, keeps_own_seeds: bool, groups: np.ndarray | None) -> Any:
    """A copy that is seeded, takes one thread and writes no files. Its grouped splitters get the `groups`."""
    estimator = fresh(estimator)
    for part in list(parts_of(estimator)):
        params, booster = part.get_params(deep=False), _booster(part)
        changes = {name: 1 for name in THREADS if params.get(name) is not None} | booster
        fixed = [name for name in SEEDS if params.get(name) is not None]
        if not (keeps_own_seeds and (fixed or booster)):
            unset = ["random_state"] if booster else [name for name in SEEDS if name in params]
            changes |= dict.fromkeys(fixed or unset, seed)
        if hasattr(splitter := params.get("cv"), "get_n_splits"):
            changes["cv"] = _inner_splitter(splitter, seed, keeps_own_seeds, groups)
        if changes:
            part.set_params(**changes)
    return estimator


def _booster(part: Any) -> dict[str, Any]:
    return next((BOOSTERS[name] for name in map(_library, type(part).__mro__) if name in BOOSTERS), {})


def _library(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _inner_splitter(splitter: Any, seed: int, keeps_own_seed: bool, groups: np.ndarray | None) -> Any:
    splitter = copy.copy(splitter)
    shuffles = hasattr(splitter, "random_state") and getattr(splitter, "shuffle", True)
    if shuffles and (splitter.random_state is None or not keeps_own_seed):
        splitter.random_state = seed
    return WithGroups(splitter, groups) if groups is not None and consumes(splitter, "split", "groups") else splitter


def inner_groups(table: Table) -> np.ndarray | None:
    """The coarsest, under ids that sort as the user's do, since a splitter deals them in that order."""
    if not table.groups:
        return None
    ids = table.frame[table.groups[0]].iloc[partners(table.units, np.arange(len(table)))]
    numbers = pd.to_numeric(ids, errors="coerce")
    return pd.factorize(numbers if numbers.nunique() == ids.nunique() and not numbers.hasnans else ids, sort=True)[0]


def consumes(part: Any, method: str, name: str) -> bool:
    """Whether metadata routing would hand it that."""
    return bool(get_routing_for_object(part).consumes(method, [name]))


class WithGroups:
    """A splitter that brings the training rows' groups, however deep in a model it sits."""

    def __init__(self, splitter: Any, groups: np.ndarray) -> None:
        self.splitter, self.groups = splitter, groups

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Any:
        if (rows := count_rows(X)) != len(self.groups):
            raise ValueError(
                f"{type(self.splitter).__name__} is given {rows:,} rows, and the groups are those of the "
                f"{len(self.groups):,} training rows. Put the search outermost, around the whole pipeline."
            )
        return self.splitter.split(X, y, self.groups)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.splitter.get_n_splits(X, y, self.groups)


def weight_key(estimator: Any) -> str:
    """What `fit` calls the weights of the last step, without metadata routing."""
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        return f"{name}__{weight_key(last)}"
    is_search = isinstance(estimator, GridSearchCV | RandomizedSearchCV)
    return weight_key(estimator.estimator) if is_search else "sample_weight"


def picks_columns(estimator: Any) -> bool:
    """Then it may do so by position, and no column may go missing."""
    return any(isinstance(part, ColumnTransformer) for part in parts_of(estimator))


def describe(estimator: Any) -> str:
    """Its classes, as in "GridSearchCV (SVC)"."""
    outer, *inner = dict.fromkeys(type(part).__name__ for part in [estimator, *parts_of(estimator)])
    return f"{outer} ({', '.join(inner)})" if inner else outer


def library_versions(estimator: Any) -> dict[str, str]:
    names = {_library(type(part)) for part in parts_of(estimator)} - {"sklearn"}
    return {name: str(version) for name in names if (version := getattr(sys.modules.get(name), "__version__", None))}
