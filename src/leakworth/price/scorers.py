"""Any other metric: scikit-learn's scorers, the user's functions, and precision or recall at a false-positive rate."""

import inspect
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from leakworth.data.functions import load_function
from leakworth.data.table import Table
from leakworth.errors import InputError, suggestion
from leakworth.fit.predictions import PROBABILITY, Predictions
from leakworth.price.metrics import FOR_CLASSES, FOR_QUANTITIES, Metric, Reads, class_scores

AT_RATE = r"(precision|recall)(?:@|_at_)fpr[=_](0?\.\d+)"
SHORT_NAMES = {
    "auc": "roc_auc",
    "macro_f1": "f1_macro",
    "rmse": "root_mean_squared_error",
    "mae": "mean_absolute_error",
    "mse": "mean_squared_error",
}
MOST_BLOCKS = 30  # each costs one more call


@dataclass(frozen=True, kw_only=True)
class Called(Metric):
    """A function of the predictions. One that ranks by score is computed within each fold, and averaged."""

    function: Callable[[Table, Predictions], float]

    def score(self, table: Table, made: Predictions) -> float:
        return _mean([self._call(table, made[part]) for part in self._parts(made)])

    def jackknife(self, table: Table, made: Predictions, blocks: np.ndarray) -> tuple[float, np.ndarray]:
        parts = self._parts(made)
        whole = [self._call(table, made[part]) for part in parts]
        without = np.tile(whole, (blocks.max() + 1, 1))
        for at, part in enumerate(parts):
            for block in np.unique(blocks[part]):
                without[block, at] = self._call(table, made[part & (blocks != block)])
        return _mean(whole), np.array([_mean(values) for values in without])

    def _parts(self, made: Predictions) -> list[np.ndarray]:
        return [made.folds == fold for fold in np.unique(made.folds)] if self.reads == "ranks" else [made.folds >= 0]

    def _call(self, table: Table, made: Predictions) -> float:
        if not len(made.rows) or (self.reads == "ranks" and np.ptp(table.truth[made.rows]) == 0):
            return np.nan
        try:
            with warnings.catch_warnings(action="ignore"):
                return float(self.function(table, made))
        except Exception as error:  # the user's own function may raise anything
            raise InputError(f"The metric {self.name} failed: {type(error).__name__}: {error}") from error


def _mean(values: Any) -> float:
    known = np.asarray(values)[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan


def resolve_metrics(given: Sequence[Any], table: Table) -> list[Metric]:
    metrics = [_resolve(each, table) for each in given]
    return list({metric.name: metric for metric in metrics}.values())


def _resolve(given: Any, table: Table) -> Metric:
    if callable(given):
        return _from_callable(getattr(getattr(given, "_score_func", given), "__name__", "score"), given, table)
    own, other = (FOR_CLASSES, FOR_QUANTITIES) if table.is_classification else (FOR_QUANTITIES, FOR_CLASSES)
    name, known = SHORT_NAMES.get(given, given), {metric.name: metric for metric in own}
    if name in known:
        return known[name]
    if name in {metric.name for metric in other}:
        raise InputError(f"The metric {name} does not suit a target of {'classes' if table.classes else 'quantities'}.")
    if match := re.fullmatch(AT_RATE, name):
        return _at_rate(name, match[1], float(match[2]), table)
    if ":" in name:
        return _from_callable(name.rpartition(":")[2], load_function(name), table)
    from sklearn.metrics import get_scorer, get_scorer_names

    if name not in get_scorer_names():
        raise InputError(f"There is no metric {name!r}. {suggestion(name, [*known, *get_scorer_names()])}")
    # A named scorer takes 1 for the positive class, whatever the classes are called.
    codes = np.arange(len(table.classes))
    labels = (codes == table.positive).astype(int) if len(codes) == 2 else codes
    in_points = table.is_classification and not name.startswith("neg_") and "ratio" not in name
    return replace(_from_scorer(name, get_scorer(name), labels, table), in_points=in_points)


def _at_rate(name: str, which: str, rate: float, table: Table) -> Metric:
    if len(table.classes) != 2:
        raise InputError(f"The metric {name} needs two classes.")

    def measure(table: Table, made: Predictions) -> float:
        scores, is_positive = (
            class_scores(name, made)[:, table.positive],
            table.truth[made.rows] == table.positive,
        )
        negatives = np.sort(scores[~is_positive])[::-1]
        flagged = scores > negatives[int(rate * len(negatives) + 1e-9)]
        return (flagged & is_positive).sum() / max((is_positive if which == "recall" else flagged).sum(), 1)

    words = f"{which} at a false-positive rate of {rate:g}"
    return Called(name, words, most_blocks=MOST_BLOCKS, function=measure, reads="ranks")


def _from_callable(name: str, function: Callable[..., float], table: Table) -> Metric:
    """A scorer takes (estimator, X, y). A plain metric takes (truth, predicted), or scores if its argument says so."""
    arguments = [each for each in inspect.signature(function).parameters.values() if each.default is each.empty]
    arguments = [each for each in arguments if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    labels = np.asarray(table.classes)
    if len(arguments) >= 3:
        return _from_scorer(name, function, labels, table)
    ranks = table.is_classification and len(arguments) == 2 and bool(re.search("score|prob", arguments[1].name))

    def measure(table: Table, made: Predictions) -> float:
        truth = table.truth[made.rows]
        if not table.is_classification:
            return function(truth, made.predicted)
        if not ranks:
            return function(labels[truth], labels[made.predicted])
        scores = class_scores(name, made)
        return (
            function((truth == table.positive).astype(int), scores[:, table.positive])
            if len(labels) == 2
            else function(truth, scores)
        )

    return _called(name, measure, ranks, table)


def _from_scorer(name: str, scorer: Callable[..., float], labels: np.ndarray, table: Table) -> Metric:
    from leakworth.price.replay import Replay

    asked: set[str] = set()
    reads_features = not hasattr(scorer, "_score_func")  # scikit-learn's own only hand X to the estimator

    def measure(table: Table, made: Predictions) -> float:
        truth = labels[table.truth[made.rows]] if len(labels) else table.truth[made.rows]
        X = table.frame[table.features].iloc[made.rows] if reads_features else made.rows[:, None]
        return scorer(Replay(made, labels, asked), X, truth)

    metric = _called(name, measure, False, table)
    return replace(metric, reads="ranks") if asked - {"predict"} else metric


def _called(name: str, function: Callable[[Table, Predictions], float], ranks: bool, table: Table) -> Called:
    """A loss is told from a score by whether it prefers good predictions to shuffled ones."""
    reads: Reads = "ranks" if ranks else "labels" if table.is_classification else "values"
    metric = Called(
        name, name.replace("_", " "), in_points=False, reads=reads, most_blocks=MOST_BLOCKS, function=function
    )
    random, rows = np.random.default_rng(0), np.arange(len(table))
    values = []
    for share in (0.9, 0.1):
        predicted = np.where(random.random(len(rows)) < share, table.truth, random.permutation(table.truth))
        count = len(table.classes)
        scores = (
            0.8 * pd.get_dummies(pd.Categorical(predicted, range(count))).to_numpy() + 0.2 / count if count else None
        )
        if not count:
            predicted = share * table.truth + (1 - share) * random.permutation(table.truth)
        values.append(metric.score(table, Predictions(rows, np.zeros_like(rows), predicted, scores, PROBABILITY)))
    return replace(metric, sign=-1 if values[0] < values[1] else 1)
