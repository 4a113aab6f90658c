"""How many test rows share a group with the training rows."""

import numpy as np

from leakworth.errors import InputError, listing
from leakworth.folds import Fold
from leakworth.groups import shared_with_training
from leakworth.samples import Samples
from leakworth.splits import CORRECT, Plan, hold_out
from leakworth.store import Record

HOLDOUT_SEEDS = 20


def leaked_rows(samples: Samples, fold: Fold) -> np.ndarray:
    """The test rows that have a relative in training, at any level."""
    leaked = np.zeros(len(samples), dtype=bool)
    for codes in [np.arange(len(samples)), *samples.levels.values()]:
        leaked[shared_with_training(codes, *fold)] = True
    return np.flatnonzero(leaked)


def count_overlap(samples: Samples, fold: Fold) -> Record:
    return {"train": len(fold.train), "test": len(fold.test), "leaked": len(leaked_rows(samples, fold))}


def audit_plan(samples: Samples, plan: Plan) -> Record:
    """The overlap in every fold of every arm. Raise if the correct arm has any."""
    for number, fold in enumerate(plan.arms[CORRECT]):
        if len(leaked := leaked_rows(samples, fold)):
            raise InputError(
                f"Group overlap in fold {number} of the correct arm, seed {plan.seed}: {len(leaked):,} test rows "
                f"(row {listing(samples.table.index[leaked])}) share a group with training rows.\n"
                "Nothing is trained on this split. Delete the split file and run again; report it if it recurs."
            )
    return {arm: [count_overlap(samples, fold) for fold in folds] for arm, folds in plan.arms.items()}


def describe_corpus(samples: Samples) -> Record:
    return {
        "rows": len(samples),
        "dropped_rows": samples.dropped_rows,
        "target": samples.target,
        "classes": dict(zip(samples.classes, np.bincount(samples.labels).tolist(), strict=True)),
        "levels": [_describe_level(samples, name, codes) for name, codes in samples.levels.items()],
        "confined_classes": [
            name for label, name in enumerate(samples.classes) if np.ptp(samples.units[samples.labels == label]) == 0
        ],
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
    splits = {"row": np.arange(len(samples)), "group": samples.units} if samples.levels else {}
    holdouts = {
        kind: [count_overlap(samples, hold_out(units, test_share, seed)) for seed in range(HOLDOUT_SEEDS)]
        for kind, units in splits.items()
        if 0 < round((units.max() + 1) * test_share) <= units.max()
    }
    return {"corpus": describe_corpus(samples), "test_share": test_share, "holdouts": holdouts}
