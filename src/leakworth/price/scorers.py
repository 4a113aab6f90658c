"""From what a user calls a metric to a `Metric`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from leakworth.data.functions import load_function
from leakworth.data.table import Table
from leakworth.errors import InputError, suggestion
from leakworth.fit.predictions import Predictions
from leakworth.price.called import MOST_BLOCKS, Called, from_callable, from_scorer, numbered
from leakworth.price.metrics import FOR_CLASSES, FOR_QUANTITIES, Metric, class_scores

AT_RATE = r"(precision|recall)(?:@|_at_)fpr[=_](0?\.\d+)"
SHORT_NAMES = {
    "auc": "roc_auc",
    "macro_f1": "f1_macro",
    "rmse": "root_mean_squared_error",
    "mae": "mean_absolute_error",
    "mse": "mean_squared_error",
}


def resolve_metrics(given: Sequence[Any] | Mapping[str, Any], table: Table) -> list[Metric]:
    """A mapping's keys name its metrics. Different ones that share a name are numbered."""
    if isinstance(given, Mapping):
        return [_renamed(_resolve(each, table), str(name)) for name, each in given.items()]
    metrics: dict[str, Metric] = {}
    distinct = {SHORT_NAMES.get(each, each) if isinstance(each, str) else id(each): each for each in given}
    for metric in (_resolve(each, table) for each in distinct.values()):
        name = next(name for at in count(1) if (name := metric.name + f" ({at})" * (at > 1)) not in metrics)
        metrics[name] = metric if name == metric.name else _renamed(metric, name)
    return list(metrics.values())


def _renamed(metric: Metric, name: str) -> Metric:
    return replace(metric, name=name, words=name.replace("_", " "))


def _resolve(given: Any, table: Table) -> Metric:
    if callable(given):
        return from_callable(given, table)
    if not isinstance(given, str):
        raise InputError(f"A metric must be a name, a scorer or a function, and one is {given!r:.60}.")
    own, other = (FOR_CLASSES, FOR_QUANTITIES) if table.is_classification else (FOR_QUANTITIES, FOR_CLASSES)
    name, known = SHORT_NAMES.get(given, given), {metric.name: metric for metric in own}
    if name in known:
        return known[name]
    if name in {metric.name for metric in other}:
        raise InputError(f"The metric {name} does not suit a target of {'classes' if table.classes else 'quantities'}.")
    if match := re.fullmatch(AT_RATE, name):
        return _at_rate(name, match[1], float(match[2]), table)
    if ":" in name:
        return from_callable(load_function(name), table, name.rpartition(":")[2])
    from sklearn.metrics import get_scorer, get_scorer_names

    if name not in get_scorer_names():
        raise InputError(f"There is no metric {name!r}. {suggestion(name, [*known, *get_scorer_names()])}")
    # A named scorer takes 1 for the positive class, whatever the classes are called.
    in_points = table.is_classification and not name.startswith("neg_") and "ratio" not in name
    return replace(from_scorer(name, get_scorer(name), numbered(table), table), in_points=in_points)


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
