"""Columns that look like a group, for an audit that was given none."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from leakworth.checks.findings import Finding, Severity
from leakworth.data.folds import Fold
from leakworth.data.matrix import Matrix, pick
from leakworth.data.table import Table
from leakworth.data.text import is_text
from leakworth.relations.relation import Relation

ENTITY = re.compile(
    r"(?i)(subject|patient|participant|person|customer|client|user|speaker|lesion|child|student|school|household"
    r"|family|device|session|hospital|clinic|animal|author|group|entity|account)s?[\W_]*(id|no|nr|num|number|code|name)?$"
)
PREFIX = r"^(.+)[-_/ .][^-_/ .]+$"
MOST_COMPARED = 30


def possible_groups(table: Table, fold: Fold) -> list[Finding]:
    findings = []
    for name, (codes, pattern) in table.once(group_candidates).items():
        leaked = Relation(name, "groups", codes).crossing(fold)[0]
        subject = f"The start of {name}" if pattern else name
        summary = (
            f"{subject} looks like a group: {codes.max() + 1:,} values repeat over the rows, "
            f"and {len(leaked):,} of {len(fold.test):,} test rows share theirs with training rows."
        )
        advice = "If it names an entity, give it as the group" + (f", with the pattern {pattern}" if pattern else ".")
        finding = Finding("possible_group", Severity.INFO, summary, advice, columns=[name])
        findings.append(finding.at(table, leaked, test_rows=len(fold.test)))
    return findings


def group_candidates(table: Table) -> dict[str, tuple[np.ndarray, str | None]]:
    """Each likely column's codes, and the pattern that cuts the id out of it if there is one."""
    found: dict[str, tuple[np.ndarray, str | None]] = {}
    if table.has_matrix:
        found |= {name: (codes, None) for name, codes in _repeating(table.matrix)}
    for name, column in table.columns.items():
        if column.names_rows and column.kind != "date" and is_text(table.frame[name]):
            codes = pd.factorize(table.frame[name].str.replace(PREFIX, r"\1", regex=True))[0]
            if 5 <= codes.max() + 1 <= 0.9 * len(codes):
                found[name] = codes, PREFIX
    return found


def _repeating(matrix: Matrix) -> Iterator[tuple[str, np.ndarray]]:
    rows = len(matrix.glance)
    for column, name in enumerate(matrix.names):
        levels, glance = matrix.levels[column], matrix.glance[:, column]
        if matrix.kinds[column] == "id" or ENTITY.search(name):
            likely = levels >= 3
        elif column in matrix.categories:
            labels = matrix.categories[column][:50]
            is_coded = labels.str.fullmatch(r"\D*\d[\w-]*").all()
            likely = (
                10 <= levels <= rows / 1.5
                and matrix.kinds[column] != "date"
                and (is_coded or _fixes_another(matrix, column))
            )
        else:
            is_code = 20 <= levels <= rows / 2 and column < MOST_COMPARED and not np.nansum(glance % 1)
            likely = is_code and _fixes_another(matrix, column)
        if likely and (codes := pd.factorize(matrix.values[:, column])[0]).max() + 1 < (codes >= 0).sum():
            yield name, codes


def _fixes_another(matrix: Matrix, column: int) -> bool:
    """Whether some columns never vary within this one's values while others do, as with a person's traits."""
    rows = matrix.glance[pick(np.arange(len(matrix.glance)), 5000)]
    rows = rows[np.argsort(rows[:, column])]
    same = rows[1:, column] == rows[:-1, column]
    others = np.delete(rows[:, :MOST_COMPARED], [column] if column < MOST_COMPARED else [], axis=1)
    changes = (others[1:] != others[:-1]) & ~np.isnan(others[1:])
    within, between = changes[same].sum(0), changes[~same].sum(0)
    return bool(((within == 0) & (between >= 0.3 * (~same).sum())).any() and (within > same.sum() / 2).any())
