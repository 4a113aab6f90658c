"""The engine from Python."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import ValidationError

from leakworth.api.result import InflationResult
from leakworth.checks.split import as_positions
from leakworth.data.dataset import common_length, single_column, take_columns
from leakworth.data.matrix import as_frame, is_sparse
from leakworth.data.prepare import prepare_samples
from leakworth.data.table import Samples
from leakworth.data.target import Task
from leakworth.data.times import ROW_ORDER
from leakworth.errors import InputError, listing
from leakworth.price.experiment import Experiment
from leakworth.settings.base import explain
from leakworth.settings.design import Design
from leakworth.settings.model import Model
from leakworth.settings.roles import Roles
from leakworth.stages.files import Record

# Where several leaks are priced, the result is about the one that the caller asked for most directly.
PRECEDENCE = ["split", "suspect", "lookahead", "preprocessing", "groups", "time", "duplicates", "column"]


def measure_inflation(
    model: Any, X: Any, y: Any, groups: Any = None, *, leak: str | None = None, n_jobs: int = -1, **settings: Any
) -> InflationResult:
    """What each known leak adds to a model's score, with a 95% interval that covers the cohort and the seeds.

    `model` is a scikit-learn estimator or pipeline, or "linear", "forest" or "nearest". The other arguments are
    those of `Study`. The result is about `leak`, given by name or kind; its `leaks` hold the others.
    """
    if isinstance(model, str):
        return Study(X, y, groups, **settings).measure(model, leak, n_jobs)
    from sklearn.base import is_classifier, is_regressor

    from leakworth.fit.tabular import reads_tables

    if not (hasattr(model, "fit") and hasattr(model, "get_params")) or isinstance(model, type):
        raise InputError(f"The first argument must be a scikit-learn estimator, and it is {model!r:.60}.")
    task = "classification" if is_classifier(model) else "regression" if is_regressor(model) else "auto"
    suited: dict[str, Any] = {"task": task, "keep_table": reads_tables(model)}
    return Study(X, y, groups, **suited | settings).measure(model, leak, n_jobs)


class Study:
    """A data set, the leaks that it may have, and the folds that price them.

    `y`, `groups`, `times` and `split` are arrays, matched by position, or names of columns of `X`. `groups` may hold
    nested levels. `times="@row"` is the order of the rows. `split` may also be a pair (train, test).
    `suspect` and `trusted` name columns. `preprocess` names steps to apply and price, or is "pipeline" for the model's
    own. `feature_fn` builds the features from `X`, and its look-ahead is priced. `metric` is a name, a scorer or a
    function, or a list of them. With `screen`, copies and columns that give the target away are looked for, closed in
    the correct arm, and priced too. With `keep_table`, `X` reaches the model as it is, ids and all.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        *,
        times: Any = None,
        embargo: Any = None,
        split: Any = None,
        suspect: Any = (),
        trusted: Any = (),
        preprocess: Any = (),
        feature_fn: Callable[[Any], Any] | None = None,
        metric: Any = (),
        design: Literal["paired", "holdout", "kfold"] = "paired",
        n_splits: int = 5,
        test_share: float = 0.2,
        seeds: Sequence[int] | int = (0, 1, 2),
        task: Task = "auto",
        positive: Any = None,
        incomplete_rows: Literal["refuse", "drop"] = "refuse",
        screen: bool = True,
        keep_table: bool = False,
    ) -> None:
        try:
            layout = Design(design=design, folds=n_splits, test_share=test_share, preprocess=preprocess)
            roles = Roles(
                target="",
                task=task,
                suspect=suspect,
                trusted=trusted,
                incomplete_rows=incomplete_rows,
                embargo=None if embargo is None else str(embargo),
                positive=None if positive is None else str(positive),
            )
        except ValidationError as error:
            raise InputError(explain(error)) from None
        samples = _samples(X, {"y": y, "groups": groups, "times": times, "split": split}, roles, keep_table, feature_fn)
        metrics = list(metric) if isinstance(metric, list | tuple) else [metric]
        seeds = range(seeds) if isinstance(seeds, int) else [int(seed) for seed in seeds]
        self.experiment = Experiment(samples, layout, seeds, metrics, screen)
        if not self.experiment.plans[0].leaks:
            raise InputError(
                "There is nothing to price: no groups, times, split, suspect or preprocessing was given, and no copies "
                "or leaking columns were found. That does not show that the evaluation is free of leaks."
            )

    def measure(self, model: Any, leak: str | None = None, n_jobs: int = -1) -> InflationResult:
        """Train the model in every arm."""
        self._choose(leak)
        try:
            model = Model(model=model) if isinstance(model, str) else model
        except ValidationError as error:
            raise InputError(explain(error)) from None
        name = model.label if isinstance(model, Model) else type(model).__name__
        return self._result(self.experiment.run({name: model}, n_jobs), leak)

    def folds(self) -> pd.DataFrame:
        """Every arm's folds, for training elsewhere. `row` is a position in `X`."""
        return self.experiment.folds()

    def score(self, predictions: pd.DataFrame, leak: str | None = None) -> InflationResult:
        """The result for the test lines of `folds`, with a column `predicted` and perhaps a `p(CLASS)` per class."""
        return self._result(self.experiment.score(predictions), leak)

    def _result(self, record: Record, leak: str | None) -> InflationResult:
        return InflationResult(record, self._choose(leak), next(iter(record["models"])), record["metrics"][0]["name"])

    def _choose(self, wanted: str | None) -> str:
        leaks, named = self.experiment.plans[0].leaks, self.experiment.samples.suspects
        ordered = sorted(leaks, key=lambda leak: PRECEDENCE.index("suspect" if leak.name in named else leak.kind))
        matching = [leak for leak in ordered if wanted in (None, leak.name, leak.kind)]
        if not matching:
            raise InputError(f"The study has no leak {wanted!r}. It has {listing((leak.name for leak in leaks), 20)}.")
        return next((leak for leak in matching if leak.arm != leak.against), matching[0]).name


def _samples(X: Any, given: dict[str, Any], roles: Roles, keep_table: bool, feature_fn: Any) -> Samples:
    """The arguments as one table with named roles, which then takes the same road as a file."""
    by_row = isinstance(given["times"], str) and given["times"] == ROW_ORDER
    sides = given["split"] if isinstance(given["split"], tuple) and len(given["split"]) == 2 else None
    if feature_fn and isinstance(given["y"], str) and given["y"] not in as_frame(X):  # the function makes the label
        given = given | {"y": pd.Series(np.nan, range(len(as_frame(X))), name=given["y"])}
    table, frames = take_columns(
        X, **given | {"times": None if by_row else given["times"], "split": None if sides else given["split"]}
    )
    if table is None or "y" not in frames:
        raise InputError("Both X and y are needed.")
    single_column(frames["y"], "y")
    rows = common_length({"X": table, **frames})
    if sides:
        frames["split"] = _parts(sides, rows)
    features = pd.DataFrame(index=range(rows)) if is_sparse(table) else table.rename(columns=str).reset_index(drop=True)
    names: dict[str, list[str]] = {}
    columns = {}
    for role, frame in frames.items():
        for name, column in frame.items():
            if str(name) in features and features[str(name)].equals(column.reset_index(drop=True)):
                features, keep_table = (features, True) if keep_table else (features.drop(columns=str(name)), False)
            name = str(name) if str(name) not in features and str(name) not in columns else f"{name} ({role})"
            columns[name] = column.reset_index(drop=True)
            names.setdefault(role, []).append(name)
    if not features.columns.is_unique:
        raise InputError(f"X names {listing(features.columns[features.columns.duplicated()])} more than once.")
    is_named = not is_sparse(table) and any(isinstance(name, str) for name in table.columns)
    changes = {
        "target": names["y"][0],
        "group": names.get("groups", []),
        "time": names.get("times", []) + [ROW_ORDER] * by_row,
        "split": names.get("split", [None])[0],
        "features": [] if (is_named and not keep_table) or feature_fn else list(features.columns),
        "categorical": names["y"] if columns[names["y"][0]].dtype.kind not in "iufb" else [],
    }
    cells, roles = pd.concat([features, pd.DataFrame(columns)], axis=1), Roles(**roles.model_dump() | changes)
    if feature_fn:
        from leakworth.lookahead.known import known_features

        cells, _, note = known_features(X, cells, roles, feature_fn)
        return replace(prepare_samples(cells, roles), lookahead=note)
    samples = prepare_samples(cells, roles, needs_features=not is_sparse(table))
    if is_sparse(table):
        return replace(samples, native=table.tocsr()[samples.table.index.to_numpy()])
    return replace(samples, native=table.iloc[samples.table.index]) if keep_table else samples


def _parts(sides: tuple[Any, Any], rows: int) -> pd.DataFrame:
    parts = np.full(rows, "unused", object)
    for name, side in zip(("train", "test"), sides, strict=True):
        positions = as_positions(side, name, rows)
        if ((positions < 0) | (positions >= rows)).any() or (parts[positions] != "unused").any():
            raise InputError("The split has an index out of range, or a row on both sides. `audit_split` shows which.")
        parts[positions] = name
    return pd.DataFrame({"split": parts})
