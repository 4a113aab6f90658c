"""Copies in which a few cells were changed: an answer, a batch number, an index that no rule knew for one."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import gammaln

from leakworth.data.ids import connect, linked
from leakworth.data.matrix import Matrix
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError
from leakworth.relations.chance import beyond_chance
from leakworth.relations.copies import NAME, content
from leakworth.relations.rarity import Rarity
from leakworth.relations.relation import Relation

FEWEST_COLUMNS = 6
COLUMNS_PER_EDIT = 10
SAFETY = 1000  # people of one household or trade agree in most columns far more often than any tree expects
MOST_TWINS = 6  # a longer chain of pairs is a crowded corner, whose rows do show that its values are common
MOST_PAIRS = 100_000


def edited_copies(table: Table) -> Relation:
    matrix = table.once(content).as_seen
    if (width := int((matrix.levels > 1).sum())) < FEWEST_COLUMNS or matrix.sparse is not None:
        raise CheckSkippedError(f"it needs {FEWEST_COLUMNS} columns that vary")
    pairs = _candidates(matrix, max(1, width // COLUMNS_PER_EDIT))[:MOST_PAIRS]
    if not len(pairs):
        return Relation(NAME, "duplicates", np.arange(len(table)))
    agree, chains = _agree(matrix, pairs), connect(pairs, len(table))
    twins = linked([matrix.patterns, np.where(np.bincount(chains)[chains] <= MOST_TWINS, chains, -1)], len(table))
    edits = (~agree).sum(1)
    ways = gammaln(width + 1) - gammaln(edits + 1) - gammaln(width - edits + 1)
    logs = (Rarity(table, matrix, twins, pairs[:, 0]).cells * agree).sum(1) + ways + np.log(SAFETY * len(table))
    chances = np.pad(np.exp(np.minimum(logs, 0)), (0, max(len(table) - len(pairs), 0)), constant_values=1)
    copies = beyond_chance(chances)
    return with_equals(matrix, pairs[copies], 1 - edits[copies] / width)


def with_equals(matrix: Matrix, pairs: np.ndarray, scores: np.ndarray) -> Relation:
    """The relation of these pairs, in which one row stood for all that equal it."""
    is_paired = np.isin(matrix.patterns, matrix.patterns[pairs])
    codes = linked([np.where(is_paired, matrix.patterns, -1)], len(is_paired))
    return Relation.of_pairs(NAME, "duplicates", len(is_paired), pairs, scores, codes=codes)


def _candidates(matrix: Matrix, most_edits: int) -> np.ndarray:
    """Different rows that share two or three quarters of their columns whole, and nearly all of the rest."""
    rows, found = matrix.distinct, [np.empty((0, 2), np.intp)]
    rows = rows[sum(pd.Index(hashes[rows]).duplicated(keep=False).astype(np.int8) for hashes in matrix.quarters) >= 2]
    quarters = matrix.quarters[:, rows]
    for chosen in (*combinations(quarters, 3), *combinations(quarters, 2)):
        keys = np.sum(chosen, axis=0)
        order = np.argsort(keys)
        pairs = rows[np.column_stack([order[:-1], order[1:]])[np.diff(keys[order]) == 0]]
        for block in np.array_split(pairs, len(pairs) // MOST_PAIRS + 1):
            found.append(block[(~_agree(matrix, block)).sum(1) <= most_edits])
    return np.column_stack(np.divmod(np.unique(np.concatenate(found) @ [len(matrix.values), 1]), len(matrix.values)))


def _agree(matrix: Matrix, pairs: np.ndarray) -> np.ndarray:
    one, other = (matrix.values[rows] for rows in pairs.T)
    return (one == other) | (np.isnan(one) & np.isnan(other))
