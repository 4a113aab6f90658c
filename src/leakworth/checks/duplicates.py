"""Rows whose features are exactly equal."""

import numpy as np

from leakworth.checks.findings import Finding, Severity
from leakworth.checks.related import share_of_test
from leakworth.data.folds import Fold
from leakworth.data.ids import partners
from leakworth.data.table import Table
from leakworth.errors import listing
from leakworth.relations.copies import equal_across, exact_copies

CHECK = "duplicate_rows"


def check(table: Table, fold: Fold) -> list[Finding]:
    copies, originals, is_leak = equal_across(table, fold)
    if ids := [name for name, column in table.columns.items() if column.names_rows]:
        table.notes[CHECK] = f"set {listing(ids)} aside as row ids"
    relation = table.once(exact_copies)
    codes = table.matrix.patterns if relation.is_empty else relation.codes
    findings = [_across(table, fold, copies, originals, is_leak)] if len(copies) else []
    findings += _within(table, fold, codes) if codes.max() + 1 < len(codes) else []
    return findings + (_conflicts(table, codes) if table.target and (is_leak or not relation.is_empty) else [])


def _across(table: Table, fold: Fold, copies: np.ndarray, originals: np.ndarray, is_leak: bool) -> Finding:
    if is_leak:
        summary = f"{share_of_test(copies, fold)} are exact copies of training rows."
        advice = "Drop the copies, or keep each set of them on one side with `leakworth split`."
    else:
        summary = f"{share_of_test(copies, fold)} equal a training row, which chance can explain in columns like these."
        advice = "Nothing, unless you know that these rows are one record."
    example = f"test row {table.row_numbers[copies[0]]} equals training row {table.row_numbers[originals[0]]}"
    finding = Finding(CHECK, Severity.CRITICAL if is_leak else Severity.INFO, summary, advice)
    return finding.at(table, copies, example, test_rows=len(fold.test))


def _within(table: Table, fold: Fold, codes: np.ndarray) -> list[Finding]:
    findings = []
    for name, side in zip(("training", "test"), fold, strict=True):
        first = partners(codes, side)[side]
        repeats, originals = side[first != side], first[first != side]
        if len(repeats):
            summary = f"{len(repeats):,} {name} rows repeat another {name} row."
            advice = "That is no leak, but each repeat adds weight to its row."
            example = f"row {table.row_numbers[repeats[0]]} equals row {table.row_numbers[originals[0]]}"
            findings.append(Finding("repeats_within_side", Severity.INFO, summary, advice).at(table, repeats, example))
    return findings


def _conflicts(table: Table, codes: np.ndarray) -> list[Finding]:
    target = table.outcome
    first = partners(codes, known := np.flatnonzero(~np.isnan(target.values)))
    if not len(rows := known[target.values[known] != target.values[first[known]]]):
        return []
    summary = f"{len(rows):,} rows have a copy with a different label."
    example = " and ".join(f"row {table.row_numbers[row]} is {target.show(row)}" for row in (first[rows[0]], rows[0]))
    advice = "Find out which label is right; no model can predict both."
    return [Finding("conflicting_labels", Severity.INFO, summary, advice).at(table, rows, example)]
