"""Columns that give the target away, as findings."""

from dataclasses import replace

import pandas as pd

from leakworth.checks.findings import Finding, Severity
from leakworth.checks.giveaways import Giveaway, crosses, find_giveaways
from leakworth.checks.sample import MOST_ROWS, sample_rows
from leakworth.data.folds import Fold
from leakworth.data.table import Table
from leakworth.data.target import as_target
from leakworth.errors import CheckSkippedError, listing

CHECK = "target_leakage"
MOST_TARGETS, MOST_DOMINANT = 20, 5
DROP = (
    "If it is not known at the time of prediction, drop it; `leakworth measure --suspect` prices it. "
    "If it is, say so with `--trusted`."
)
CLAIMS = {
    "derived": "{names} is a function of the target.",
    "perfect": "{names} alone predicts the target perfectly ({skill}).",
    "near_perfect": "{names} alone predicts the target almost perfectly ({skill}).",
    "code": "{names} fixes the target: rows that share a value share the target.",
    "missing": "{names} is missing only, or nearly only, where the target is {target} ({share}).",
    "filled": "{names} is filled in only, or nearly only, where the target is {target} ({share}).",
    "unusual": "{names} leaves its usual value only, or nearly only, where the target is {target} ({share}).",
    "value": "{names} holds {value} only, or nearly only, where the target is {target} ({share}).",
    "equal": "{names} equals the target in some rows ({share}).",
    "sum": "The target is an exact weighted sum of {names}.",
    "product": "The target is an exact product or ratio of {names}.",
    "cut": "A weighted sum or product of {names} decides the target at a sharp cut, with no mistake.",
    "together": "{names} together fix the target.",
    "order": "{names} looks like an id, and the rows were numbered in the order of the target.",
}
CERTAIN = ("derived", "perfect", "sum", "product", "together")


def check(table: Table, fold: Fold | None = None) -> list[Finding]:
    if not table.other_targets:
        return _check_one(table, fold)
    findings, skipped = (
        [],
        [f"{name} (past the first {MOST_TARGETS})" for name in table.other_targets[MOST_TARGETS - 1 :]],
    )
    for each in table.once(_by_target):
        try:
            findings += [
                replace(found, summary=f"For {each.target}: {found.summary}") for found in _check_one(each, fold)
            ]
        except CheckSkippedError as reason:
            skipped.append(f"{each.target} ({reason})")
    if len(skipped) > len(table.other_targets):
        raise CheckSkippedError(listing(skipped))
    table.notes.update({"targets": f"not held against the columns: {listing(skipped)}"} if skipped else {})
    return findings


def _by_target(table: Table) -> list[Table]:
    others = table.other_targets[: MOST_TARGETS - 1]
    kinds = [as_target(table.frame[name]).classes is not None for name in others]
    return [
        table,
        *(replace(table, target=name, is_classification=kind) for name, kind in zip(others, kinds, strict=True)),
    ]


def _check_one(table: Table, fold: Fold | None) -> list[Finding]:
    giveaways = table.once(find_giveaways)
    if len(table) > MOST_ROWS:
        table.notes[CHECK] = f"read a sample of {len(table.once(sample_rows).rows):,} rows"
    shown = [each for each in giveaways if each.how != "dominant" and (fold is None or crosses(table, fold, each))]
    findings = [_finding(table, each) for each in shown]
    if strong := [each for each in giveaways if each.how == "dominant"][:MOST_DOMINANT]:
        skills = ", ".join(f"{listing(each.columns, 2)} ({_words(table, each.skill)})" for each in strong)
        advice = "Honest features can be this strong. Check that each is known at the time of prediction."
        counts = {name: round(each.skill, 4) for each in strong for name in each.columns}
        summary = f"Strong on their own: {skills}."
        findings.append(Finding("dominant_features", Severity.INFO, summary, advice, [], list(counts), counts))
    return findings


def _finding(table: Table, giveaway: Giveaway) -> Finding:
    read = table.once(sample_rows).rows
    row = (read if giveaway.rows is None else giveaway.rows)[0]
    value, target = _cell(table, giveaway.columns[0], row), table.outcome.show(row)
    share = f"{0 if giveaway.rows is None else len(giveaway.rows):,} of {len(read):,} rows read"
    summary = CLAIMS[giveaway.how].format(
        names=listing(giveaway.columns, 10),
        skill=_words(table, giveaway.skill),
        target=target,
        share=share,
        value=value,
    )
    severity, advice = Severity.CRITICAL if giveaway.how in CERTAIN else Severity.WARNING, DROP
    if not giveaway.is_leak:
        severity, advice = Severity.INFO, "Keep it away from your model. leakworth's own do not see it."
    elif set(giveaway.columns) <= set(table.trusted):
        severity, advice = Severity.INFO, "Nothing: it is trusted."
    example = f"row {table.row_numbers[row]} holds {value}, and its target is {target}"
    finding = Finding(CHECK, severity, summary, advice, columns=giveaway.columns, example=example)
    if giveaway.rows is not None:
        return finding.at(table, giveaway.rows, example)
    return replace(finding, counts={"skill": round(giveaway.skill, 4)} if giveaway.skill else {})


def _cell(table: Table, name: str, row: int) -> str:
    value = table.matrix.values[row, table.matrix.names.index(name)] if table.is_sparse else table.frame[name].iloc[row]
    return "nothing" if pd.isna(value) else repr(value) if isinstance(value, str) else f"{value}"


def _words(table: Table, skill: float) -> str:
    classes = table.once(sample_rows).classes
    return f"balanced accuracy {(1 + skill * (classes - 1)) / classes:.3f}" if classes else f"R² {skill:.3f}"
