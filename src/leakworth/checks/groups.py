"""Entities that have rows on both sides."""

import numpy as np
import pandas as pd

from leakworth.checks.findings import Finding, Severity
from leakworth.checks.sides import Sides
from leakworth.data.columns import FEWEST_IDS
from leakworth.data.folds import Fold
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError, counted
from leakworth.relations.relation import Relation

CHECK = "group_overlap"


def check(table: Table, fold: Fold) -> list[Finding]:
    if not table.levels:
        raise CheckSkippedError("no groups were given")
    findings, sides = [], Sides(table, fold)
    for exact in table.once(_as_spelt):
        loose = Relation(exact.name, "groups", table.levels[exact.name])
        name, leaked = loose.name, exact.crossing(fold)[0]
        if len(leaked):
            summary = f"{sides.share(leaked, 'shares its', 'share their')} {name} with {sides.train} rows."
            advice = f"Split by {name}, with `grouped_kfold` or `leakworth split`."
            findings.append(
                _shown(Finding(CHECK, Severity.CRITICAL, summary, advice, [], [name]), table, fold, exact, leaked)
            )
        if loose.codes.max() < exact.codes.max() and len(respelt := np.setdiff1d(loose.crossing(fold)[0], leaked)):
            claims = (f"may be a {sides.train} entity: {whose} {name}" for whose in ("its", "their"))
            summary = f"{sides.share(respelt, *claims)} differs only in case, spaces or spelling."
            advice = "If they are one entity, spell the id in one way and split again."
            finding = Finding(CHECK, Severity.WARNING, summary, advice, [], [name])
            findings.append(_shown(finding, table, fold, loose, respelt))
        if loose.codes.max() + 1 == len(table) > FEWEST_IDS:
            summary = f"No two rows share a {name}, so no split could overlap in it."
            advice = "If the entity's id is only a part of it, cut that out with a group pattern."
            findings.append(Finding(CHECK, Severity.INFO, summary, advice, columns=[name]))
        if len(unnamed := np.concatenate([side[exact.codes[side] < 0] for side in fold])):
            summary = f"{counted(len(unnamed), 'row has', 'rows have')} no {name}, so that overlap cannot be checked."
            advice = "Fill in the ids, or leave those rows out of both sides."
            findings.append(
                Finding(CHECK, Severity.WARNING, summary, advice, columns=[name]).at(
                    table, unnamed, f"row {table.row_numbers[unnamed[0]]}"
                )
            )
    return findings


def _as_spelt(table: Table) -> list[Relation]:
    return [
        Relation(name, "groups", pd.factorize(table.frame[name])[0])
        for name in dict.fromkeys([*table.groups, *table.levels])
    ]


def _shown(finding: Finding, table: Table, fold: Fold, relation: Relation, rows: np.ndarray) -> Finding:
    ids, row, partner = table.frame[relation.name], rows[0], relation.partners(fold.train)[rows[0]]
    sides = Sides(table, fold)
    example = (
        f"{sides.test} row {table.row_numbers[row]} is {ids.iloc[row]!r} "
        f"and {sides.train} row {table.row_numbers[partner]} is {ids.iloc[partner]!r}"
    )
    return finding.at(table, rows, example, test_rows=len(fold.test), groups=len(pd.unique(relation.codes[rows])))
