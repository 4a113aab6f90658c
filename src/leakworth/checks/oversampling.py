"""Oversampling before the split: copies of one class, and SMOTE's points on lines between rows."""

import numpy as np

from leakworth.data.folds import Fold
from leakworth.data.table import Table
from leakworth.relations.chance import ALPHA, poisson_tail
from leakworth.relations.copies import equal_across
from leakworth.relations.space import affordable, feature_space, nearest

MOST_CLASSES = 50
NEIGHBOURS = 16
MOST_AXES = 64
STRAIGHT, BENT = 2e-3, 6e-2  # sines of the angle between two neighbours


def copied_minority(table: Table, fold: Fold) -> np.ndarray:
    """The copied test rows, if some class has many and another large one has next to none."""
    if not table.classes or table.image:
        return fold.test[:0]
    codes, labels = table.matrix.as_seen.patterns, table.strata
    if codes.max() + 1 == len(codes):
        return fold.test[:0]
    repeated = np.bincount(labels, np.bincount(codes)[codes] > 1)
    sizes = np.bincount(labels)
    rates = repeated / np.maximum(sizes, 1)
    spared = sizes[rates <= 0.02 * rates.max()].sum() / len(labels)
    is_selective = (1 - spared) ** (repeated.sum() / 2) < 0.01
    copies, _, is_leak = equal_across(table, fold) if is_selective else (fold.test, None, False)
    return copies if is_leak and len(copies) >= 2 else copies[:0]


def interpolated(table: Table, fold: Fold) -> np.ndarray:
    """The sampled test rows that lie on one line with two training rows of their class."""
    matrix = table.matrix
    if not 0 < len(table.classes) <= MOST_CLASSES or len(matrix.measured) < 3:
        return fold.test[:0]
    space, labels = table.once(feature_space), table.strata
    queries = affordable(fold.test, len(fold.train), space)
    if len(queries) < len(fold.test):
        table.notes["preprocessing_leakage"] = f"looked for SMOTE around {len(queries):,} sampled test rows"
    columns = matrix.measured[:MOST_AXES]
    scale = np.nanstd(matrix.glance[:, columns].clip(-1e15, 1e15), 0)
    straight, bent = [queries[:0]], 0
    for label in np.unique(labels[queries]):
        own, references = queries[labels[queries] == label], fold.train[labels[fold.train] == label]
        if len(references) < 4:
            continue
        around = nearest(space.points, own, references, min(NEIGHBOURS, len(references)))[1]
        with np.errstate(invalid="ignore"):
            arms = (
                matrix.values[around[..., None], columns].astype(float) - matrix.values[own[:, None], columns][:, None]
            )
        sines = _smallest_sines(np.nan_to_num(arms / scale, posinf=0, neginf=0))
        straight.append(own[sines < STRAIGHT])
        bent += int(((sines >= STRAIGHT) & (sines < BENT)).sum())
    rows = np.sort(np.concatenate(straight))
    # In a plane, the thinnest that data can be without being a line, small angles are evenly spread.
    return rows if poisson_tail(len(rows), (bent + 0.03) * 4 * STRAIGHT / BENT) < ALPHA else rows[:0]


def _smallest_sines(arms: np.ndarray) -> np.ndarray:
    """For each row, the smallest angle between the lines to two of its neighbours that no grid explains."""
    lengths = np.linalg.norm(arms, axis=2)
    usable = ((arms != 0).sum(2) >= 3) & (lengths > 0.02 * np.median(lengths, axis=1, keepdims=True))
    lengths = np.where(usable, lengths, 1)
    directions = arms / lengths[..., None]
    one, other = np.triu_indices(arms.shape[1], 1)
    sines = np.sqrt(np.maximum(1 - (directions @ directions.transpose(0, 2, 1))[:, one, other] ** 2, 0))
    ratios = np.maximum(lengths[:, one], lengths[:, other]) / np.minimum(lengths[:, one], lengths[:, other])
    on_grid = (np.abs(12 * ratios - (12 * ratios).round()) < 1e-4) | (ratios < 1.02)
    usable = usable[:, one] & usable[:, other]
    is_a_line = (usable & (sines < 5 * BENT)).sum(1) > 0.6 * usable.sum(1)
    return np.where(usable & ~on_grid & ~is_a_line[:, None], sines, 1).min(1)
