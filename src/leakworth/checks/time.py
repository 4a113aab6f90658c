"""Training rows that are not safely before the test rows."""

import numpy as np
import pandas as pd

from leakworth.checks.findings import Finding, Severity
from leakworth.data.dataset import CheckSkippedError, Dataset
from leakworth.data.folds import Fold
from leakworth.data.ids import entity_codes

CHECK = "temporal_order"


def check(data: Dataset, fold: Fold) -> list[Finding]:
    if data.times is None:
        raise CheckSkippedError("no times were given")
    times, entities = data.times.to_numpy(), data.once(_entities)
    unknown = pd.isna(times) | (entities < 0)
    train, test = (side[~unknown[side]] for side in fold)
    findings = _unknown(data, np.concatenate([side[unknown[side]] for side in fold]))

    earliest = pd.Series(times[test], index=test).groupby(entities[test]).idxmin()
    opener = np.full(entities.max() + 2, -1)
    opener[earliest.index] = earliest
    train = train[opener[entities[train]] >= 0]
    first = opener[entities[train]]  # the earliest test row of each training row's entity
    own, start = times[train], times[first]
    scope = "the first test row" + (" of their entity" if data.entities is not None else "")
    cases = [
        (
            own > start,
            Severity.CRITICAL,
            f"are later than {scope}",
            "Train on the past only: `leakworth split --time`.",
        ),
        (own == start, Severity.WARNING, f"have the same time as {scope}", "Keep rows of one time on one side."),
    ]
    if data.embargo is not None:
        inside = (own < start) & (start - own < data.embargo)
        span = pd.Timedelta(data.embargo) if times.dtype.kind in "mM" else data.embargo
        cases.append(
            (inside, Severity.WARNING, f"are less than the embargo of {span} before {scope}", "Leave them out.")
        )
    for broken, severity, claim, advice in cases:
        if len(rows := train[broken]):
            row, other = rows[0], first[broken][0]
            summary = f"{len(rows):,} of {len(fold.train):,} training rows {claim}."
            example = (
                f"training row {data.row_numbers[row]} is at {data.times.iloc[row]} "
                f"and test row {data.row_numbers[other]} at {data.times.iloc[other]}"
            )
            counts: dict[str, float] = {"rows": len(rows), "training_rows": len(fold.train)}
            findings.append(Finding(CHECK, severity, summary, advice, data.numbered(rows), [], counts, example))
    return findings


def _entities(data: Dataset) -> np.ndarray:
    return np.zeros(len(data), np.intp) if data.entities is None else entity_codes(data.entities)


def _unknown(data: Dataset, rows: np.ndarray) -> list[Finding]:
    if not len(rows):
        return []
    lacking = "time" if data.entities is None else "time or no entity"
    summary = f"{len(rows):,} rows have no {lacking}, so their order cannot be checked."
    advice, example = "Fill them in, or leave those rows out.", f"row {data.row_numbers[rows[0]]}"
    return [Finding(CHECK, Severity.WARNING, summary, advice, data.numbered(rows), [], {"rows": len(rows)}, example)]
