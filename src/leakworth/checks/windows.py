"""Rows that are overlapping windows of one signal."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from leakworth.checks.duplicates import patterns
from leakworth.checks.findings import Finding, Severity
from leakworth.data.dataset import CheckSkippedError, Dataset
from leakworth.data.folds import Fold
from leakworth.data.matrix import hash_cells, pick
from leakworth.relations.chance import ALPHA, poisson_tail

CHECK = "overlapping_windows"
RUNS = (3, 6, 12)  # short runs find small overlaps; long ones tell in a coarsely rounded signal
MOST_CELLS = 100_000


def check(data: Dataset, fold: Fold) -> list[Finding]:
    """A window that overlaps another holds that one's first or last values, at another place.

    The same values in reverse order are just as likely by chance, so they serve as the control.
    """
    features = data.require_features()
    columns = features.measured
    if len(columns) < 5:
        raise CheckSkippedError("it needs five numeric columns with many values")
    queries = pick(fold.test, max(500, MOST_CELLS // len(columns)))
    if len(queries) < len(fold.test):
        data.notes[CHECK] = f"compared {len(queries):,} sampled test rows with every training row"
    windows = features.values[queries][:, columns]
    for run, ends in data.once(_ends).items():
        ahead, control = _shifted_partners(windows, run, ends, fold.train)
        hits = np.flatnonzero((ahead >= 0) & (data.once(patterns)[ahead] != data.once(patterns)[queries]))
        # The control may well find nothing; how often single values are equal then sets the bar.
        least = min(1, 2 * windows.size * len(fold.train) * data.once(_collisions) ** (0.7 * run))
        if poisson_tail(len(hits), 2 * (control >= 0).sum() + least) < ALPHA:
            return [_finding(data, fold, queries[hits], ahead[hits], len(queries))]
    return []


def _collisions(data: Dataset) -> float:
    """The chance that two values of one column are equal."""
    features = data.require_features()
    sample = features.glance[:2000, features.measured[:50]]
    counts = [np.unique(column[~np.isnan(column)], return_counts=True)[1] for column in sample.T]
    return float(np.mean([(count @ (count - 1) + 1) / count.sum() ** 2 for count in counts if len(count)] or [1]))


def _ends(data: Dataset) -> dict[int, list[np.ndarray]]:
    """The hashes of every row's first and last values, by the length of the run."""
    features = data.require_features()
    columns = features.measured
    first, last = (hash_cells(features.values[:, part]) for part in (columns[: RUNS[-1]], columns[-RUNS[-1] :]))
    return {
        run: [_hash_runs(bits, run)[:, 0] for bits in (first[:, :run], last[:, -run:])]
        for run in RUNS
        if run < len(columns)
    }


def _hash_runs(bits: np.ndarray, run: int, reverse: bool = False) -> np.ndarray:
    weights = np.random.default_rng(0).integers(1 << 62, size=run, dtype=np.uint64) | np.uint64(1)
    return sliding_window_view(bits, run, axis=1) @ (weights[::-1] if reverse else weights)


def _shifted_partners(windows: np.ndarray, run: int, ends: list[np.ndarray], train: np.ndarray) -> np.ndarray:
    """For each window, a training row whose first or last run lies elsewhere inside it, or -1; then the control."""
    bits, runs = hash_cells(windows), sliding_window_view(windows, run, axis=1)
    wanted = np.stack([_hash_runs(bits, run), _hash_runs(bits, run, reverse=True)])
    partner = np.full((2, len(windows)), -1)
    for hashes, own_place in zip(ends, (0, runs.shape[1] - 1), strict=True):
        matched = train[pd.Series(hashes[train]).isin(wanted.ravel())]
        distinct, first = np.unique(hashes[matched], return_index=True)
        side, row, place = np.nonzero(pd.Series(wanted.ravel()).isin(distinct).to_numpy().reshape(wanted.shape))
        steps = np.diff(runs[row, place].astype(float).clip(-1e300, 1e300))
        varies = (np.abs(steps) > 0).sum(1) >= min(run - 1, 2 + run // 2)
        telling = varies & (np.ptp(steps, axis=1) > 1e-9 * np.abs(steps).max(1)) & (place != own_place)  # no ramp
        source = matched[first[distinct.searchsorted(wanted[side, row, place])]]
        partner[side[telling], row[telling]] = source[telling]
    return partner


def _finding(data: Dataset, fold: Fold, rows: np.ndarray, partner: np.ndarray, compared: int) -> Finding:
    summary = f"{len(rows):,} of {compared:,} compared test rows repeat a stretch of a training row, shifted."
    width = len(data.require_features().measured)
    in_order = fold.train.max() < fold.test.min()
    at_the_cut = in_order and (rows - partner).max() <= width and len(rows) < compared / 2
    advice = (
        "They lie at the cut of an ordered split, as lags do. If they are windows, leave a gap of one window."
        if at_the_cut
        else "Split the recordings before cutting windows, or split in blocks with a gap of one window."
    )
    example = f"test row {data.row_numbers[rows[0]]} and training row {data.row_numbers[partner[0]]}"
    counts: dict[str, float] = {"rows": len(rows), "compared_rows": compared}
    return Finding(
        CHECK,
        Severity.INFO if at_the_cut else Severity.WARNING,
        summary,
        advice,
        data.numbered(rows),
        [],
        counts,
        example,
    )
