"""Run the checks on a study's samples."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from leakworth.checks import target
from leakworth.checks.findings import Severity
from leakworth.data.dataset import CheckSkippedError, Dataset, as_dataset
from leakworth.data.table import TIME, Samples
from leakworth.plan.screen import Screen
from leakworth.relations.near import copy_clusters


def dataset_of(samples: Samples) -> Dataset:
    table = samples.table
    # Rows that differ in their images are no copies, however alike their few columns are.
    features = samples.native if not samples.features else None if samples.image else table[samples.features]
    data = as_dataset(
        features,
        table[samples.target],
        table[list(samples.levels)] if samples.levels else None,
        table[TIME] if samples.time else None,
        embargo=samples.embargo,
        task="classification" if samples.is_classification else "regression",
    )
    return replace(data, row_numbers=table.index.to_numpy())


def screen_table(samples: Samples, searched: Dataset | None) -> Screen:
    """The suspects that the user named and the copies and suspects that the checks find in `searched`."""
    suspects = [[name] for name in samples.suspects]
    if searched is None:
        return Screen({}, suspects)
    with suppress(CheckSkippedError):
        for finding in target.check(searched):
            named = {name for columns in suspects for name in columns}
            columns = [name for name in finding.columns if name in samples.features and name not in samples.trusted]
            if finding.severity >= Severity.WARNING and columns and not named & set(columns):
                suspects.append(columns)
    clusters = copy_clusters(searched)
    return Screen({"duplicate rows": clusters} if np.bincount(clusters).max() > 1 else {}, suspects)
