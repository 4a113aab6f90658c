"""Rows whose features are exactly equal."""

import numpy as np
import pandas as pd

from leakworth.checks.findings import Finding, Severity
from leakworth.data.dataset import Dataset
from leakworth.data.folds import Fold
from leakworth.data.ids import partners
from leakworth.errors import listing
from leakworth.relations.rarity import unexplained

CHECK = "duplicate_rows"


def patterns(data: Dataset) -> np.ndarray:
    """A code per row, the same for equal rows."""
    return pd.factorize(data.require_features().hashes)[0]


def has_copies(data: Dataset) -> bool:
    """Whether the whole table repeats rows more often than chance explains."""
    codes = data.once(patterns)
    repeated = np.flatnonzero(np.bincount(codes)[codes] > 1)
    return len(repeated) > 0 and unexplained(data, repeated, np.arange(len(data)), len(data) // 2)


def copied_rows(data: Dataset, fold: Fold) -> tuple[np.ndarray, np.ndarray]:
    """The test rows that equal a training row, and that training row."""
    partner = partners(data.once(patterns), fold.train)[fold.test]
    return fold.test[partner >= 0], partner[partner >= 0]


def check(data: Dataset, fold: Fold) -> list[Finding]:
    if ids := data.require_features().row_ids:
        data.notes[CHECK] = f"set {listing(ids)} aside as row ids"
    copies, originals = copied_rows(data, fold)
    is_leak = len(copies) > 0 and unexplained(data, copies, fold.test, len(fold.train))
    findings = [_across(data, fold, copies, originals, is_leak)] if len(copies) else []
    findings += _within(data, fold)
    if is_leak or data.once(has_copies):
        findings += data.once(_conflicts)
    return findings


def _across(data: Dataset, fold: Fold, copies: np.ndarray, originals: np.ndarray, is_leak: bool) -> Finding:
    share = f"{len(copies):,} of {len(fold.test):,} test rows ({len(copies) / len(fold.test):.1%})"
    if is_leak:
        summary = f"{share} are exact copies of training rows."
        advice = "Drop the copies, or keep each set of them on one side with `leakworth split`."
    else:
        summary = f"{share} equal a training row, which chance can explain in columns like these."
        advice = "Nothing, unless you know that these rows are one record."
    example = f"test row {data.row_numbers[copies[0]]} equals training row {data.row_numbers[originals[0]]}"
    counts: dict[str, float] = {"rows": len(copies), "test_rows": len(fold.test)}
    severity = Severity.CRITICAL if is_leak else Severity.INFO
    return Finding(CHECK, severity, summary, advice, data.numbered(copies), [], counts, example)


def _within(data: Dataset, fold: Fold) -> list[Finding]:
    codes, findings = data.once(patterns), []
    if codes.max() + 1 == len(codes):
        return []
    for name, side in zip(("training", "test"), fold, strict=True):
        first = partners(codes, side)[side]
        repeats, originals = side[first != side], first[first != side]
        if len(repeats):
            summary = f"{len(repeats):,} {name} rows repeat another {name} row."
            advice = "That is no leak, but each repeat adds weight to its row."
            example = f"row {data.row_numbers[repeats[0]]} equals row {data.row_numbers[originals[0]]}"
            counts: dict[str, float] = {"rows": len(repeats)}
            findings.append(
                Finding(
                    "repeats_within_side", Severity.INFO, summary, advice, data.numbered(repeats), [], counts, example
                )
            )
    return findings


def _conflicts(data: Dataset) -> list[Finding]:
    if data.target is None:
        return []
    values, known = data.target.values, np.flatnonzero(~np.isnan(data.target.values))
    first = partners(data.once(patterns), known)
    rows = known[values[known] != values[first[known]]]
    if not len(rows):
        return []
    summary = f"{len(rows):,} rows have a copy with a different label."
    example = " and ".join(
        f"row {data.row_numbers[row]} is {data.target.show(row)}" for row in (first[rows[0]], rows[0])
    )
    advice = "Find out which label is right; no model can predict both."
    return [
        Finding(
            "conflicting_labels", Severity.INFO, summary, advice, data.numbered(rows), [], {"rows": len(rows)}, example
        )
    ]
