"""predictions-*.parquet"""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from leakworth.data.table import Table
from leakworth.fit.predictions import Predictions, from_frame
from leakworth.plan.plan import Plan
from leakworth.stages.stored.files import read_frame


def load_predictions(
    paths: Sequence[Path], table: Table, plans: Sequence[Plan]
) -> dict[str, list[dict[str, Predictions]]]:
    """By model, seed and arm. A network's folds come in several files, and a job may have had no fold to fit."""
    files: dict[str, dict[int, list[pd.DataFrame]]] = {}
    for frame in (read_frame(path)[0] for path in paths):
        if len(frame):
            files.setdefault(frame["model"].iloc[0], {}).setdefault(frame["seed"].iloc[0], []).append(frame)
    return {name: [from_frame(pd.concat(own[plan.seed]), table, plan) for plan in plans] for name, own in files.items()}
