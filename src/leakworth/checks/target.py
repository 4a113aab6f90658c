"""Columns that give the target away, as findings."""

from dataclasses import replace

import numpy as np

from leakworth.checks.findings import Finding, Severity
from leakworth.checks.giveaways import MOST_ROWS, Giveaway, crosses, find_giveaways, sample_rows
from leakworth.data.folds import Fold
from leakworth.data.table import Table
from leakworth.errors import listing

CHECK = "target_leakage"
DROP = "If it is not known at the time of prediction, drop it. `leakworth measure --suspect` prices it."
CLAIMS = {
    "perfect": "{names} alone predicts the target perfectly ({skill}).",
    "near_perfect": "{names} alone predicts the target almost perfectly ({skill}).",
    "missing": "{names} is missing only where the target is {target} ({share}).",
    "filled": "{names} is filled in only where the target is {target} ({share}).",
    "flag": "{names} is set only where the target is {target} ({share}).",
    "equal": "{names} equals the target in some rows ({share}).",
    "sum": "The target is an exact weighted sum of {names}.",
    "product": "The target is an exact product or ratio of {names}.",
}
CERTAIN = ("perfect", "sum", "product")


def check(table: Table, fold: Fold | None = None) -> list[Finding]:
    giveaways = table.once(find_giveaways)
    if len(table) > MOST_ROWS:
        table.notes[CHECK] = f"read a sample of {len(table.once(sample_rows).rows):,} rows"
    leaks = [each for each in giveaways if each.is_leak and (fold is None or crosses(table, fold, each))]
    findings = [_finding(table, each) for each in leaks]
    if strong := {each.columns[0]: each.skill for each in giveaways if not each.is_leak}:
        summary = f"Strong on their own: {', '.join(f'{name} ({_words(table, strong[name])})' for name in strong)}."
        advice = "Honest features can be this strong. Check that each is known at the time of prediction."
        counts = {name: round(skill, 4) for name, skill in strong.items()}
        findings.append(Finding("dominant_features", Severity.INFO, summary, advice, [], list(strong), counts))
    return findings


def _finding(table: Table, giveaway: Giveaway) -> Finding:
    matrix, read = table.matrix, table.once(sample_rows).rows
    row, column = (read if giveaway.rows is None else giveaway.rows)[0], matrix.names.index(giveaway.columns[0])
    value, labels, target = matrix.values[row, column], matrix.categories.get(column), table.outcome.show(row)
    shown = "nothing" if np.isnan(value) else f"{value:g}" if labels is None else repr(labels[int(value)])
    share = f"{0 if giveaway.rows is None else len(giveaway.rows):,} of {len(read):,} rows read"
    summary = CLAIMS[giveaway.how].format(
        names=listing(giveaway.columns, 10), skill=_words(table, giveaway.skill), target=target, share=share
    )
    severity = Severity.CRITICAL if giveaway.how in CERTAIN else Severity.WARNING
    example = f"row {table.row_numbers[row]} holds {shown}, and its target is {target}"
    finding = Finding(CHECK, severity, summary, DROP, columns=giveaway.columns, example=example)
    if giveaway.rows is not None:
        return finding.at(table, giveaway.rows, example)
    return replace(finding, counts={"skill": round(giveaway.skill, 4)} if giveaway.skill else {})


def _words(table: Table, skill: float) -> str:
    classes = table.once(sample_rows).classes
    return f"balanced accuracy {(1 + skill * (classes - 1)) / classes:.3f}" if classes else f"R² {skill:.3f}"
