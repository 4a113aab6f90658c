"""Columns that look like a group, for an audit that was given none."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from leakworth.checks.findings import Finding, Severity
from leakworth.data.columns import DATE, is_named_like_an_id, is_text
from leakworth.data.dataset import Dataset
from leakworth.data.folds import Fold
from leakworth.data.ids import shared_with_training
from leakworth.data.matrix import Features, pick

ENTITY = re.compile(
    r"(?i)(subject|patient|participant|person|customer|client|user|speaker|lesion|child|student|school|household"
    r"|family|device|session|hospital|clinic|animal|author|group|entity|account)s?[\W_]*(id|no|nr|num|number|code|name)?$"
)
PREFIX = r"^(.+)[-_/ .][^-_/ .]+$"
MOST_COMPARED = 30


def possible_groups(data: Dataset, fold: Fold) -> list[Finding]:
    findings = []
    for name, (codes, pattern) in data.once(group_candidates).items():
        leaked = shared_with_training(codes, *fold)
        subject = f"The start of {name}" if pattern else name
        summary = (
            f"{subject} looks like a group: {codes.max() + 1:,} values repeat over the rows, "
            f"and {len(leaked):,} of {len(fold.test):,} test rows share theirs with training rows."
        )
        advice = "If it names an entity, give it as the group" + (f", with the pattern {pattern}" if pattern else ".")
        counts: dict[str, float] = {"rows": len(leaked), "test_rows": len(fold.test)}
        findings.append(
            Finding("possible_group", Severity.INFO, summary, advice, data.numbered(leaked), [name], counts)
        )
    return findings


def group_candidates(data: Dataset) -> dict[str, tuple[np.ndarray, str | None]]:
    """Each likely column's codes, and the pattern that cuts the id out of it if there is one."""
    found: dict[str, tuple[np.ndarray, str | None]] = {}
    if data.features is not None and data.features.names:
        found |= {name: (codes, None) for name, codes in _repeating(data.features)}
    for name, column in [] if data.row_names is None else data.row_names.items():
        if is_text(column) and not column.head(20).str.fullmatch(DATE).any():
            codes = pd.factorize(column.str.replace(PREFIX, r"\1", regex=True))[0]
            if 5 <= codes.max() + 1 <= 0.9 * len(codes):
                found[str(name)] = codes, PREFIX
    return found


def _repeating(features: Features) -> Iterator[tuple[str, np.ndarray]]:
    rows = len(features.glance)
    for column, name in enumerate(features.names):
        levels, glance = features.levels[column], features.glance[:, column]
        if is_named_like_an_id(name) or ENTITY.search(name):
            likely = levels >= 3
        elif column in features.categories:
            labels = features.categories[column][:50]
            is_coded = labels.str.fullmatch(r"\D*\d[\w-]*").all()
            likely = (
                10 <= levels <= rows / 1.5
                and not labels.str.fullmatch(DATE).any()
                and (is_coded or _fixes_another(features, column))
            )
        else:
            is_code = 20 <= levels <= rows / 2 and column < MOST_COMPARED and not np.nansum(glance % 1)
            likely = is_code and _fixes_another(features, column)
        if likely and (codes := pd.factorize(features.values[:, column])[0]).max() + 1 < (codes >= 0).sum():
            yield name, codes


def _fixes_another(features: Features, column: int) -> bool:
    """Whether some columns never vary within this one's values while others do, as with a person's traits."""
    rows = features.glance[pick(np.arange(len(features.glance)), 5000)]
    rows = rows[np.argsort(rows[:, column])]
    same = rows[1:, column] == rows[:-1, column]
    others = np.delete(rows[:, :MOST_COMPARED], [column] if column < MOST_COMPARED else [], axis=1)
    changes = (others[1:] != others[:-1]) & ~np.isnan(others[1:])
    within, between = changes[same].sum(0), changes[~same].sum(0)
    return bool(((within == 0) & (between >= 0.3 * (~same).sum())).any() and (within > same.sum() / 2).any())
