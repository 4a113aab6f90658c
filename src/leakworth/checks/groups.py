"""Entities that have rows on both sides."""

import numpy as np
import pandas as pd

from leakworth.checks.findings import Finding, Severity
from leakworth.data.columns import FEWEST_IDS
from leakworth.data.dataset import CheckSkippedError, Dataset
from leakworth.data.folds import Fold
from leakworth.data.ids import entity_codes, partners, shared_with_training

CHECK = "group_overlap"


def check(data: Dataset, fold: Fold) -> list[Finding]:
    if not data.groups:
        raise CheckSkippedError("no groups were given")
    findings = []
    for name, (exact, loose) in data.once(_codes).items():
        leaked = shared_with_training(exact, *fold)
        respelt = np.setdiff1d(shared_with_training(loose, *fold), leaked) if loose is not exact else leaked[:0]
        unnamed = np.concatenate([side[exact[side] < 0] for side in fold])
        if len(leaked):
            claim = f"share their {name} with training rows"
            advice = f"Split by {name}, with `grouped_kfold` or `leakworth split`."
            findings.append(_overlap(data, fold, name, exact, leaked, Severity.CRITICAL, claim, advice))
        if len(respelt):
            claim = f"may be a training entity: their {name} differs only in case, spaces or spelling"
            advice = "If they are one entity, spell the id in one way and split again."
            findings.append(_overlap(data, fold, name, loose, respelt, Severity.WARNING, claim, advice))
        if loose.max() + 1 == len(loose) > FEWEST_IDS:
            summary = f"No two rows share a {name}, so no split could overlap in it."
            advice = "If the entity's id is only a part of it, cut that out with a group pattern."
            findings.append(Finding(CHECK, Severity.INFO, summary, advice, columns=[name]))
        if len(unnamed):
            summary = f"{len(unnamed):,} rows have no {name}, so their overlap cannot be checked."
            advice = "Fill in the ids, or leave those rows out of both sides."
            rows, example = data.numbered(unnamed), f"row {data.row_numbers[unnamed[0]]}"
            findings.append(
                Finding(CHECK, Severity.WARNING, summary, advice, rows, [name], {"rows": len(unnamed)}, example)
            )
    return findings


def _codes(data: Dataset) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each level's codes by exact id, and by id whatever its spelling."""
    levels = {}
    for name, ids in data.groups.items():
        exact, loose = pd.factorize(ids)[0], entity_codes(ids)
        levels[name] = exact, (exact if loose.max() == exact.max() else loose)
    return levels


def _overlap(
    data: Dataset,
    fold: Fold,
    name: str,
    codes: np.ndarray,
    rows: np.ndarray,
    severity: Severity,
    claim: str,
    advice: str,
) -> Finding:
    ids, row = data.groups[name], rows[0]
    partner = partners(codes, fold.train)[row]
    example = (
        f"test row {data.row_numbers[row]} is {ids.iloc[row]!r} "
        f"and training row {data.row_numbers[partner]} is {ids.iloc[partner]!r}"
    )
    summary = f"{len(rows):,} of {len(fold.test):,} test rows ({len(rows) / len(fold.test):.1%}) {claim}."
    counts: dict[str, float] = {"rows": len(rows), "test_rows": len(fold.test), "groups": len(pd.unique(codes[rows]))}
    return Finding(CHECK, severity, summary, advice, data.numbered(rows), [name], counts, example)
