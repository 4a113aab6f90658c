"""Audit a split: run every check that the input allows, and say which could not run."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from leakworth.checks import duplicates, groups, hints, near, preprocessing, split, target, time, windows
from leakworth.checks.findings import Finding, Report, Severity
from leakworth.data.dataset import CheckSkippedError, Dataset, as_dataset
from leakworth.data.folds import Fold
from leakworth.data.target import Task

Check = Callable[[Dataset, Fold], list[Finding]]
CHECKS: dict[str, Check] = {
    "split": split.check,
    "group_overlap": groups.check,
    "duplicate_rows": duplicates.check,
    "near_duplicates": near.check,
    "overlapping_windows": windows.check,
    "embeddings": near.check_embeddings,
    "target_leakage": target.check,
    "preprocessing_leakage": preprocessing.check,
    "temporal_order": time.check,
}


def audit_split(
    X: Any,
    y: Any,
    train: Any,
    test: Any,
    groups: Any = None,
    times: Any = None,
    *,
    embargo: Any = None,
    entities: Any = None,
    embeddings: Any = None,
    task: Task = "auto",
    fail_on: Severity | str = Severity.WARNING,
) -> Report:
    """Report every leak that the table can show for this split, without training a model.

    `X` is a NumPy, pandas, Polars or SciPy sparse table. `train` and `test` are row positions or masks.
    `y`, `groups`, `times` and `entities` are arrays, matched by position, or names of columns of `X`.
    `groups` may hold several levels. With `entities`, time must be in order within each entity only.
    """
    data = as_dataset(X, y, groups, times, entities=entities, embargo=embargo, embeddings=embeddings, task=task)
    return audit_fold(data, as_fold(train, test, len(data)), Severity.parse(fail_on))


def as_fold(train: Any, test: Any, rows: int) -> Fold:
    return Fold(split.as_positions(train, "train", rows), split.as_positions(test, "test", rows))


def audit_fold(data: Dataset, fold: Fold, fail_on: Severity = Severity.WARNING) -> Report:
    findings, skipped = split.unusable_sides(fold, len(data)), {}
    if findings:
        skipped = {name: "the split is not usable" for name in CHECKS if name != "split"}
    else:
        for name, check in CHECKS.items():
            try:
                findings += check(data, fold)
            except CheckSkippedError as reason:
                skipped[name] = str(reason)
        if not data.groups:
            findings += hints.possible_groups(data, fold)
    notes = {name: note for name, note in data.notes.items() if name not in skipped}
    if data.features is not None and data.features.sparse is not None:
        notes["sparse"] = f"checks other than duplicate_rows read the {len(data.features.names):,} fullest columns"
    metadata = {
        "rows": len(data),
        "splits": {"train vs test": {"train": len(fold.train), "test": len(fold.test)}},
        "checks_run": [name for name in CHECKS if name not in skipped],
        "skipped_checks": skipped,
        "notes": notes,
    }
    return Report(findings, metadata, fail_on)


def audit_folds(data: Dataset, folds: dict[str, Fold], fail_on: Severity = Severity.WARNING) -> Report:
    """One report on several named splits of a table. A finding that they all share is listed once."""
    reports = {name: audit_fold(data, fold, fail_on) for name, fold in folds.items()}
    first, *others = reports.values()
    shared = [finding for finding in first.findings if all(finding in other.findings for other in others)]
    own = [
        replace(finding, summary=f"{name}: {finding.summary}")
        for name, report in reports.items()
        for finding in report.findings
        if finding not in shared
    ]
    skipped = {
        check: reason
        if all(check in report.metadata["skipped_checks"] for report in reports.values())
        else f"{name}: {reason}"
        for name, report in reports.items()
        for check, reason in report.metadata["skipped_checks"].items()
    }
    metadata = {
        "rows": len(data),
        "splits": {name: {"train": len(fold.train), "test": len(fold.test)} for name, fold in folds.items()},
        "checks_run": [name for name in CHECKS if name not in skipped],
        "skipped_checks": skipped,
        "notes": {name: note for report in reports.values() for name, note in report.metadata["notes"].items()},
    }
    return Report(shared + own, metadata, fail_on)


def _run(data: Dataset, train: Any, test: Any, check: Check) -> list[Finding]:
    fold = as_fold(train, test, len(data))
    return split.unusable_sides(fold, len(data)) or check(data, fold)


def check_group_overlap(groups: Any, train: Any, test: Any) -> list[Finding]:
    """Entities on both sides. Like each `check_` function, it raises `CheckSkippedError` if it cannot run."""
    return _run(as_dataset(groups=groups), train, test, CHECKS["group_overlap"])


def check_duplicate_rows(X: Any, train: Any, test: Any, y: Any = None) -> list[Finding]:
    """Exact copies across the split."""
    return _run(as_dataset(X, y), train, test, duplicates.check)


def check_near_duplicates(X: Any, train: Any, test: Any) -> list[Finding]:
    """Rounded, jittered or resampled copies across the split."""
    return _run(as_dataset(X), train, test, near.check)


def check_target_leakage(X: Any, y: Any, groups: Any = None) -> list[Finding]:
    """Features that give the target away."""
    return target.check(as_dataset(X, y, groups))


def check_preprocessing_leakage(X: Any, train: Any, test: Any = None, y: Any = None) -> list[Finding]:
    """Scaling, imputation, encoding or oversampling that saw the test rows, which by default are all the others."""
    data = as_dataset(X, y)
    if test is None:
        test = np.setdiff1d(np.arange(len(data)), split.as_positions(train, "train", len(data)))
    return _run(data, train, test, preprocessing.check)


def check_temporal_order(times: Any, train: Any, test: Any, embargo: Any = None, entities: Any = None) -> list[Finding]:
    """Training rows that are later than test rows, tied with them, or inside the embargo."""
    return _run(as_dataset(times=times, embargo=embargo, entities=entities), train, test, time.check)
