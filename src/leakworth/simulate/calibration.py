"""Does the 95% interval hold? Simulate many cohorts of one kind, and count."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from leakworth.settings.model import Model
from leakworth.simulate import cohorts
from leakworth.simulate.dose import price_cohort
from leakworth.simulate.results import Coverage

FIRST_SEED = 2_000_000  # the interval's constants were chosen on lower seeds


@dataclass(frozen=True)
class Cell:
    name: str
    model: str
    make: Callable[..., cohorts.Simulated]
    is_clean: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)  # the model's
    is_hard: bool = False  # where the interval is known to fall short


def _grouped(groups: int, shape: str, signature: float, model: str) -> Cell:
    shapes: dict[str, dict[str, float]] = {
        "even sizes": {},
        "skewed sizes": {"size_spread": 1.0},
        "a rare class": {"positive_share": 0.2 if groups < 100 else 0.05},
        "size by class": {"positive_size_ratio": 3},
    }
    rows = {20: 10, 60: 5, 300: 3, 2000: 2}[groups]
    make = partial(cohorts.make_grouped_classification, groups, rows, signature, **shapes[shape])  # type: ignore[arg-type]
    return Cell(f"{groups:,} groups, {shape}, signature {signature:g}", model, make, signature == 0)


def _priced(name: str, model: str, make: Callable[..., cohorts.Simulated], **settings: Any) -> Cell:
    return Cell(name, model, make, settings=settings)


_groups, _series = cohorts.make_grouped_classification, cohorts.make_drifting_regression
_noise = cohorts.make_noise_classification
CELLS = [
    *(
        _grouped(20, shape, signature, model)
        for shape in ("even sizes", "skewed sizes", "a rare class", "size by class")
        for signature, model in ((0, "linear"), (1, "linear"), (2, "nearest"))
    ),
    _grouped(20, "even sizes", 0, "nearest"),
    _grouped(60, "skewed sizes", 0, "nearest"),
    _grouped(60, "skewed sizes", 1, "nearest"),
    _grouped(60, "size by class", 2, "linear"),
    _grouped(300, "a rare class", 0, "linear"),
    _grouped(300, "a rare class", 2, "nearest"),
    _grouped(300, "skewed sizes", 2, "linear"),
    _grouped(2000, "even sizes", 0, "linear"),
    _grouped(2000, "even sizes", 1, "nearest"),
    _priced("4 groups in a class, 5 features", "nearest", partial(_groups, 20, 3, 1, n_features=5, positive_share=0.2)),
    _priced("60 groups, signature 1 (AUC)", "linear", partial(_groups, 60, 5, 1), metrics="roc_auc"),
    _priced("60 groups, signature 1 (R²)", "linear", cohorts.make_grouped_regression, metrics="r2"),
    Cell("300 groups, signature 0", "sklearn.linear_model.SGDClassifier", partial(_groups, 300, 3, 0), True),
    Cell(
        "60 groups, signature 1",
        "sklearn.neural_network.MLPClassifier",
        partial(_groups, 60, 5, 1),
        params={"hidden_layer_sizes": [16], "learning_rate_init": 0.05, "max_iter": 15},
    ),
    _priced("30 schools, split by child", "linear", cohorts.make_nested_classification, leak="school"),
    _priced("30% of rows copied", "nearest", cohorts.make_duplicated_classification, screen=True, leak="duplicates"),
    _priced("a lingering series (R²)", "nearest", _series, metrics="r2"),
    Cell("a series without memory (R²)", "linear", partial(_series, persistence=0), True, {"metrics": "r2"}),
    _priced("a leaking column (AUC)", "linear", cohorts.make_leaky_column, suspect=10, metrics="roc_auc"),
    _priced("a leaking column", "nearest", cohorts.make_leaky_column, suspect=10),
    _priced("feature selection on noise", "linear", partial(_noise, 100, 200), preprocess="select"),
    _priced("oversampling, 10 features", "nearest", partial(_noise, 200, 10, 0.2), preprocess="oversample"),
    _priced("oversampling, 200 features", "nearest", partial(_noise, 200, 200, 0.2), preprocess="oversample"),
    _priced(
        "an own split of 300 groups",
        "nearest",
        partial(_groups, 300, 2, 1),
        split=np.where(np.arange(600) % 7 == 0, "test", "train"),
    ),
]
_HARD = [
    _priced("20 groups, skewed sizes, 5 features", "linear", partial(_groups, 20, 15, 1, n_features=5, size_spread=1)),
    _priced("20 groups, signature 1 (AUC)", "linear", partial(_groups, 20, 10, 1), metrics="roc_auc"),
    _priced("a series that barely moves (R²)", "linear", partial(_series, persistence=0.99), metrics="r2"),
]
CELLS += [replace(cell, is_hard=True) for cell in _HARD]


def calibrate(cell: Cell, count: int, first_seed: int = FIRST_SEED) -> Coverage:
    model, results = Model(model=cell.model, params=cell.params), []
    for seed in range(first_seed, first_seed + count):
        gain, _ = price_cohort(cell.make(seed=seed), model, seeds=range(3 * seed, 3 * seed + 3), **cell.settings)
        results.append([gain.estimate, *(gain.interval or (None, None))])
    estimates, lows, highs = np.array(results, float).T
    truth = estimates.mean()
    return Coverage(
        name=cell.name,
        model=model.label,
        is_clean=cell.is_clean,
        is_hard=cell.is_hard,
        cohorts=count,
        mean=truth,
        coverage=np.mean((lows <= truth) & (truth <= highs)),
        width=np.mean(highs - lows) / (2 * 1.96 * estimates.std(ddof=1)),
        excludes_zero=np.mean((lows > 0) | (highs < 0)),
    )
