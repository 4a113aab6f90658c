"""Does the 95% interval hold? Simulate many cohorts of one kind, and count."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from leakworth import synthetic
from leakworth.measure import measure_inflation
from leakworth.store import Record

FIRST_SEED = 1_000_000  # the interval's constants were chosen on lower seeds


@dataclass(frozen=True)
class Cell:
    name: str
    model: str
    make: Callable[..., synthetic.Simulated]
    is_clean: bool = False
    settings: dict[str, Any] = field(default_factory=dict)


def _grouped(groups: int, shape: str, signature: float, model: str) -> Cell:
    shapes: dict[str, dict[str, float]] = {
        "even sizes": {},
        "skewed sizes": {"size_spread": 1.0},
        "a rare class": {"positive_share": 0.2 if groups < 100 else 0.05},
        "size by class": {"positive_size_ratio": 3},
    }
    rows = {20: 10, 60: 5, 300: 3, 2000: 2}[groups]
    make = partial(synthetic.make_grouped_classification, groups, rows, signature, **shapes[shape])  # type: ignore[arg-type]
    return Cell(f"{groups:,} groups, {shape}, signature {signature:g}", model, make, signature == 0)


_noise = partial(synthetic.make_noise_classification, 100, 200)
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
    Cell("30 schools, split by child", "linear", synthetic.make_nested_classification, settings={"leak": "school"}),
    Cell(
        "30% of rows copied",
        "nearest",
        synthetic.make_duplicated_classification,
        settings={"screen": True, "leak": "duplicates"},
    ),
    Cell("a lingering series (R²)", "nearest", synthetic.make_drifting_regression),
    Cell("a series without memory (R²)", "linear", partial(synthetic.make_drifting_regression, persistence=0), True),
    Cell(
        "a leaking column (AUC)", "linear", synthetic.make_leaky_column, settings={"suspect": 10, "metric": "roc_auc"}
    ),
    Cell("feature selection on noise", "linear", _noise, settings={"preprocess": "select"}),
    *(
        Cell(
            f"oversampling, {width} features",
            "nearest",
            partial(synthetic.make_noise_classification, 200, width, 0.2),
            settings={"preprocess": "oversample"},
        )
        for width in (10, 200)
    ),
    Cell(
        "an own split of 300 groups",
        "nearest",
        partial(synthetic.make_grouped_classification, 300, 2, 1),
        settings={"split": np.where(np.arange(600) % 7 == 0, "test", "train")},
    ),
]


def calibrate(cell: Cell, cohorts: int, first_seed: int = FIRST_SEED) -> Record:
    """Coverage of the mean inflation over the cohorts, and the width against what their spread calls for."""
    results = []
    for seed in range(first_seed, first_seed + cohorts):
        data = cell.make(seed=seed)
        settings: dict[str, Any] = {
            "screen": False,
            "metric": "balanced_accuracy" if data.times is None else "r2",
        } | cell.settings
        seeds = range(3 * seed, 3 * seed + 3)
        result = measure_inflation(
            cell.model, data.X, data.y, data.groups, times=data.times, seeds=seeds, n_jobs=1, **settings
        )
        results.append([result.inflation, *result.interval])
    estimates, lows, highs = np.transpose(results)
    truth = estimates.mean()
    return {
        "name": cell.name,
        "model": cell.model,
        "is_clean": cell.is_clean,
        "cohorts": cohorts,
        "mean": truth,
        "coverage": np.mean((lows <= truth) & (truth <= highs)),
        "width": np.mean(highs - lows) / (2 * 1.96 * estimates.std(ddof=1)),
        "excludes_zero": np.mean((lows > 0) | (highs < 0)),
    }
