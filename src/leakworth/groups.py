"""Entity ids as integer codes."""

import re

import numpy as np
import pandas as pd

from leakworth.errors import InputError
from leakworth.tables.columns import as_text, blank_missing, plain_spelling


def read_ids(column: pd.Series, pattern: str | None = None) -> pd.Series:
    """A column as text ids, cut out by `pattern` if there is one."""
    ids = blank_missing(as_text(column))
    if pattern is None:
        return ids
    cut = ids.str.extract(pattern if re.compile(pattern).groups else f"({pattern})").iloc[:, 0]
    unmatched = ids[cut.isna() & ids.notna()]
    if len(unmatched):
        raise InputError(
            f"the pattern {pattern!r} does not match {unmatched.iloc[0]!r}, in row {unmatched.index[0]} "
            f"of column {column.name!r}."
        )
    return cut.rename(column.name)


def entity_codes(ids: pd.Series) -> np.ndarray:
    """One code for all spellings of an id, in order of first appearance; -1 where it is missing."""
    codes, spellings = pd.factorize(ids)
    entities, _ = pd.factorize(plain_spelling(as_text(pd.Series(spellings))))
    return np.append(entities, -1)[codes]


def linked(levels: list[np.ndarray], rows: int) -> np.ndarray:
    """Codes for the smallest sets of rows that divide no group of any level, strictly nested or not."""
    if not levels:
        return np.arange(rows)
    if len(levels) == 1 and levels[0].min() >= 0:
        return levels[0]
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    members, leaders = [], []
    for codes in levels:
        known = np.flatnonzero(codes >= 0)
        leader = np.zeros(codes.max() + 1, dtype=np.intp)
        leader[codes[known]] = known
        members.append(known)
        leaders.append(leader[codes[known]])
    edges = (np.concatenate(members), np.concatenate(leaders))
    graph = coo_array((np.ones(len(edges[0]), dtype=bool), edges), shape=(rows, rows))
    return pd.factorize(connected_components(graph, directed=False)[1])[0]


def shared_with_training(codes: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The test rows whose group also has a training row."""
    trained = np.zeros(codes.max() + 2, dtype=bool)
    trained[codes[train]] = True
    trained[-1] = False  # rows without an id are not one group
    return test[trained[codes[test]]]
