"""Preprocessing that was fitted before the split."""

from leakworth.checks import means, oversampling, scaling
from leakworth.checks.findings import Finding, Severity
from leakworth.checks.sides import Sides
from leakworth.data.folds import Fold
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError, counted, listing

CHECK = "preprocessing_leakage"
FEWEST_ROWS = 10
REFIT = "Start from the raw columns and fit that step on the training rows only, in a Pipeline."


def check(table: Table, fold: Fold) -> list[Finding]:
    matrix = table.matrix
    if len(fold.train) < FEWEST_ROWS or not len(matrix.numeric):
        raise CheckSkippedError(f"it needs a numeric column and {FEWEST_ROWS} training rows")
    by_range, unclear = scaling.min_max_scaled(matrix, fold)
    by_quantile = scaling.quantile_scaled(matrix, fold)
    signs = {
        "Standard scaling": (scaling.standardised(matrix, fold), "mean 0 and SD 1"),
        "Min-max scaling": ([] if by_quantile else by_range, "exactly the unit range"),
        "Robust scaling": (scaling.robustly_scaled(matrix, fold), "median 0 and an interquartile range of 1"),
        "Quantile scaling": (by_quantile, "evenly spaced quantiles"),
        "Mean imputation": (means.mean_imputed(matrix, fold), "a repeated value that is their mean"),
        "Target encoding": (means.target_encoded(table, fold), "values that are their mean target"),
    }
    findings, sides = [], Sides(table, fold)
    for step, (columns, sign) in signs.items():
        if names := matrix.named(columns):
            summary = f"{step} was fitted on all rows, in {listing(names)}."
            example = f"in {names[0]}, all rows together have {sign}, and one side alone does not"
            findings.append(
                Finding(CHECK, Severity.WARNING, summary, REFIT, [], names, {"columns": len(names)}, example)
            )
    if unclear and not by_range and not by_quantile:
        names = matrix.named(unclear)
        summary = (
            f"{listing(names)} may be min-max scaled. Every extreme is in the {sides.train} rows, "
            "so the table cannot tell which rows the scaler saw."
        )
        findings.append(
            Finding(CHECK, Severity.INFO, summary, "Check the code; on this split it changes nothing.", [], names)
        )

    line = f"on a line through two {sides.train} rows of the same class, as with SMOTE"
    copies = f"among the {sides.train} rows too, in some classes only"
    for rows, claim in (
        (oversampling.copied_minority(table, fold), copies),
        (oversampling.interpolated(table, fold), line),
    ):
        if len(rows):
            subject = counted(len(rows), f"{sides.test} row is", f"{sides.test} rows are")
            summary = f"Oversampling came before the split: {subject} {claim}."
            advice = "Split first, and oversample the training rows only."
            example = f"{sides.test} row {table.row_numbers[rows[0]]}"
            findings.append(Finding(CHECK, Severity.CRITICAL, summary, advice).at(table, rows, example))
    return findings
