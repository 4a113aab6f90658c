"""Split a table so that no group and no set of copies is divided."""

import numpy as np
import pandas as pd

from leakworth.data.dataset import Dataset
from leakworth.data.ids import entity_codes, linked
from leakworth.errors import InputError, listing
from leakworth.plan.dealing import deal_groups
from leakworth.relations.near import copy_clusters

UNUSED = "unused"


def repaired_split(data: Dataset, shares: dict[str, float], seed: int, copies: np.ndarray | None = None) -> np.ndarray:
    """The name of each row's part. The shares are of rows; with times, the parts follow each other in that order."""
    for name, column in {**data.groups, "time": data.times}.items():
        if column is not None and column.hasnans:
            rows = listing(data.row_numbers[column.isna()])
            raise InputError(f"row {rows} has no {name}, so no split can be shown to be safe. Fill it in.")
    levels = [data.units, copy_clusters(data), *([] if copies is None else [copies])]
    units, sizes = linked(levels, len(data)), np.array(list(shares.values()))
    if data.times is None:
        dealt = deal_groups(data.strata, units, len(shares), np.random.default_rng(seed), sizes)
    else:
        dealt = cut_in_order(data, units, sizes)
    if empty := [name for part, name in enumerate(shares) if not (dealt == part).any()]:
        raise InputError(
            f"no rows are left for {listing(empty)} once each group is kept on one side. "
            "If the same entities are to be forecast, give them with --entity instead of --group."
        )
    return np.array([*shares, UNUSED])[dealt]


def cut_in_order(data: Dataset, units: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Cut by time, then leave out rows that have a relative in a later part or are inside the embargo."""
    assert data.times is not None
    entities = np.zeros(len(data)) if data.entities is None else entity_codes(data.entities)
    times = data.times.reset_index(drop=True)
    by_entity = times.groupby(entities)
    earlier = (by_entity.rank(method="min") - 1) / by_entity.transform("size")  # ties share one rank
    dealt = sizes.cumsum()[:-1].searchsorted(earlier.to_numpy() + 1e-9, "right")
    unused = dealt < pd.Series(dealt).groupby(units).transform("max").to_numpy()
    for part in range(1, len(sizes) if data.embargo is not None else 0):
        start = times.where(dealt == part).groupby(entities).transform("min")
        unused |= (dealt < part) & (start - times < data.embargo).to_numpy()
    return np.where(unused, -1, dealt)
