"""What a study's table holds, and how many test rows ordinary splits of it leak."""

import numpy as np

from leakworth.data.folds import Fold
from leakworth.data.ids import shared_with_training
from leakworth.data.parts import part_pairs
from leakworth.data.table import Samples
from leakworth.plan.dealing import hold_out
from leakworth.stages.files import Record

HOLDOUT_SEEDS = 20


def leaked_rows(levels: list[np.ndarray], fold: Fold) -> np.ndarray:
    """The test rows that are training rows, or share a code with one at any level."""
    shared = [shared_with_training(codes, *fold) for codes in levels]
    return np.unique(np.concatenate([fold.test[np.isin(fold.test, fold.train, kind="table")], *shared]))


def count_overlap(levels: list[np.ndarray], fold: Fold) -> Record:
    return {"train": len(fold.train), "test": len(fold.test), "leaked": len(leaked_rows(levels, fold))}


def describe_corpus(samples: Samples) -> Record:
    sizes = np.bincount(samples.truth).tolist() if samples.classes else []
    return {
        "rows": len(samples),
        "dropped_rows": samples.dropped_rows,
        "target": samples.target,
        "classes": dict(zip(map(str, samples.classes), sizes, strict=True)),
        "levels": [_describe_level(samples, name, codes) for name, codes in samples.levels.items()],
        "withheld": samples.withheld,
    }


def _describe_level(samples: Samples, name: str, codes: np.ndarray) -> Record:
    sizes = samples.table[name].value_counts().to_numpy()
    return {
        "name": name,
        "groups": len(sizes),
        "respelt": len(sizes) - int(codes.max()) - 1,
        "repeated": int((sizes > 1).sum()),
        "rows_in_repeated": int(sizes[sizes > 1].sum()),
        "largest": int(sizes.max()),
    }


def measure_leakage(samples: Samples, test_share: float) -> Record:
    """The overlap of ordinary holdouts, by row and by group, and of the user's own split."""
    levels = list(samples.levels.values())
    splits = {"row": np.arange(len(samples)), "group": samples.units} if levels else {}
    holdouts = {
        kind: [count_overlap(levels, hold_out(units, test_share, seed)) for seed in range(HOLDOUT_SEEDS)]
        for kind, units in splits.items()
        if 0 < round((units.max() + 1) * test_share) <= units.max()
    }
    pairs = part_pairs(samples.table[samples.split]) if samples.split and levels else {}
    own = {name: count_overlap(levels, Fold(*sides)) for name, sides in pairs.items()}
    return {"corpus": describe_corpus(samples), "test_share": test_share, "holdouts": holdouts, "own_split": own}
