"""The split itself: its indices, its classes and its two populations."""

from typing import Any

import numpy as np

from leakworth.checks.findings import MOST_ROWS, Finding, Severity
from leakworth.data.dataset import Dataset
from leakworth.data.folds import Fold
from leakworth.data.ids import entity_codes
from leakworth.data.matrix import pick
from leakworth.errors import InputError, listing

CHECK = "split"
SHIFT_ROWS = 2000
VISIBLE_SHIFT = 0.25  # the largest gap between two cumulative distributions


def as_positions(side: Any, name: str, rows: int) -> np.ndarray:
    """Row positions, from positions, a mask or a slice."""
    given = np.arange(rows)[side] if isinstance(side, slice) else np.asarray(side)
    if given.ndim != 1 or (given.size and given.dtype.kind not in "iub"):
        raise InputError(f"`{name}` must be a flat list of row positions, or a boolean mask.")
    if given.dtype.kind == "b" and len(given) != rows:
        raise InputError(f"The `{name}` mask has {len(given):,} entries for {rows:,} rows.")
    return np.flatnonzero(given) if given.dtype.kind == "b" else given.astype(np.intp)


def unusable_sides(fold: Fold, rows: int) -> list[Finding]:
    """Faults that leave nothing to audit."""
    findings = []
    for name, side in zip(("training", "test"), fold, strict=True):
        outside = side[(side < 0) | (side >= rows)]
        if len(outside):
            summary = f"{len(outside):,} {name} indices are out of range for {rows:,} rows: {listing(outside)}."
            advice = "Give positions from 0, not index labels, or give a boolean mask."
            evidence = outside[:MOST_ROWS].tolist()
            findings.append(Finding(CHECK, Severity.CRITICAL, summary, advice, evidence, counts={"rows": len(outside)}))
        if not len(side):
            findings.append(Finding(CHECK, Severity.CRITICAL, f"The {name} side is empty.", "Give each side rows."))
    return findings


def check(data: Dataset, fold: Fold) -> list[Finding]:
    return [*_on_both_sides(data, fold), *_missing_classes(data, fold), *_shift(data, fold)]


def _on_both_sides(data: Dataset, fold: Fold) -> list[Finding]:
    both = fold.test[np.isin(fold.test, fold.train, kind="table")]
    if not len(both):
        return []
    summary = f"{len(both):,} of {len(fold.test):,} test rows are also training rows."
    counts: dict[str, float] = {"rows": len(both), "test_rows": len(fold.test)}
    example = f"row {data.row_numbers[both[0]]}"
    return [
        Finding(
            CHECK, Severity.CRITICAL, summary, "Put each row on one side.", data.numbered(both), [], counts, example
        )
    ]


def _missing_classes(data: Dataset, fold: Fold) -> list[Finding]:
    if data.target is None or data.target.classes is None:
        return []
    labels, classes = data.target.strata, data.target.classes
    findings = []
    for name, side, other in (("training", fold.train, fold.test), ("test", fold.test, fold.train)):
        absent = np.bincount(labels[side], minlength=len(classes) + 1) == 0
        absent[len(classes)] = False  # rows without a label
        stranded = other[absent[labels[other]]]
        if not len(stranded) or absent[: len(classes)].all():  # or a side that has no labels at all
            continue
        missing = np.unique(labels[stranded])
        summary = f"Class {listing(repr(classes[label]) for label in missing)} is missing from the {name} side."
        # A small test set misses rare classes by chance, and the more so when it is a few whole groups.
        draws = min([len(side), *(entity_codes(ids.iloc[side]).max() + 1 for ids in data.groups.values())])
        expected = np.bincount(labels[stranded]).max() / (len(side) + len(other)) * draws
        severity = Severity.WARNING if name == "training" or expected > 8 else Severity.INFO
        advice = "Stratify the split by class, or say that the score leaves that class out."
        findings.append(
            Finding(CHECK, severity, summary, advice, data.numbered(stranded), counts={"rows": len(stranded)})
        )
    return findings


def _shift(data: Dataset, fold: Fold) -> list[Finding]:
    features = data.features
    if features is None or not features.names:
        return []
    train, test = (features.values[pick(side, SHIFT_ROWS)] for side in fold)
    columns = [*features.numeric, *(column for column in features.categories if features.levels[column] <= 20)]
    gaps = np.array([_largest_gap(train[:, column], test[:, column]) for column in columns])
    noise = np.sqrt(np.log(2000 * max(len(columns), 1)) / 2 * (1 / len(train) + 1 / len(test)))  # Smirnov's bound
    shifted = features.named(columns[at] for at in np.argsort(-gaps) if gaps[at] > max(VISIBLE_SHIFT, noise))
    if not shifted:
        return []
    summary = f"Training and test rows look like different populations in {listing(shifted)}."
    advice = "That is no leak, and is expected of a split by time or by site. Check that you meant it."
    return [
        Finding(CHECK, Severity.INFO, summary, advice, columns=shifted, counts={"largest_gap": round(gaps.max(), 3)})
    ]


def _largest_gap(one: np.ndarray, other: np.ndarray) -> float:
    one, other = np.sort(one), np.sort(other)
    points = np.concatenate([one, other])
    return np.abs(one.searchsorted(points, "right") / len(one) - other.searchsorted(points, "right") / len(other)).max()
