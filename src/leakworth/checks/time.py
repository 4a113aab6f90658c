"""Training rows that are not safely before the test rows."""

import numpy as np
import pandas as pd

from leakworth.checks.findings import Finding, Severity
from leakworth.checks.sides import Sides
from leakworth.data.folds import Fold
from leakworth.data.table import ENTITY, TIME, Table
from leakworth.errors import CheckSkippedError, agreeing, counted

CHECK = "temporal_order"


def check(table: Table, fold: Fold) -> list[Finding]:
    if table.times is None:
        raise CheckSkippedError("no times were given")
    times, entities = table.times, table.entities
    unknown = pd.isna(times) | (entities < 0)
    train, test = (side[~unknown[side]] for side in fold)
    findings = _unknown(table, np.concatenate([side[unknown[side]] for side in fold]))

    earliest = pd.Series(times[test], index=test).groupby(entities[test]).idxmin()
    opener = np.full(entities.max() + 2, -1)
    opener[earliest.index] = earliest
    train = train[opener[entities[train]] >= 0]
    first = opener[entities[train]]  # the earliest test row of each training row's entity
    own, start = times[train], times[first]
    sides = Sides(table, fold)
    scope = f"the first {sides.test} row" + (" of the same entity" if ENTITY in table.frame else "")
    cases = [
        (
            own > start,
            Severity.CRITICAL,
            f"later than {scope}",
            "Train on the past only: `leakworth split --time`.",
        ),
        (own == start, Severity.WARNING, f"at the same time as {scope}", "Keep rows of one time on one side."),
    ]
    if table.embargo:
        inside = (own < start) & (start - own < table.gap)
        span = pd.Timedelta(table.gap) if times.dtype.kind in "mM" else table.gap
        cases.append((inside, Severity.WARNING, f"less than the embargo of {span} before {scope}", "Leave them out."))
    for broken, severity, claim, advice in cases:
        if len(rows := train[broken]):
            row, other = rows[0], first[broken][0]
            whole = counted(len(fold.train), f"{sides.train} row")
            summary = f"{len(rows):,} of {whole} {agreeing(len(rows), 'is', 'are')} {claim}."
            example = (
                f"{sides.train} row {table.row_numbers[row]} is at {table.frame[TIME].iloc[row]} "
                f"and {sides.test} row {table.row_numbers[other]} at {table.frame[TIME].iloc[other]}"
            )
            finding = Finding(CHECK, severity, summary, advice)
            findings.append(finding.at(table, rows, example, training_rows=len(fold.train)))
    return findings


def _unknown(table: Table, rows: np.ndarray) -> list[Finding]:
    if not len(rows):
        return []
    lacking = "time or no entity" if ENTITY in table.frame else "time"
    summary = f"{counted(len(rows), 'row has', 'rows have')} no {lacking}, so that order cannot be checked."
    advice, example = "Fill them in, or leave those rows out.", f"row {table.row_numbers[rows[0]]}"
    return [Finding(CHECK, Severity.WARNING, summary, advice).at(table, rows, example)]
