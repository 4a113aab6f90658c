"""The sets of rows that are dealt whole. A chain of pairs that is too large for a fold is cut where few pairs cross."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from leakworth.relations.relation import Relation

PIECES_PER_FOLD = 4  # five folds then have the 20 units from which every interval is calibrated
CHEAP = 0.025  # of a piece's pairs, that a further cut may cross; in a chain, that costs about a tenth of the rows


def deal_units(relation: Relation, fold_share: float) -> np.ndarray:
    """A code per row. Rows that share a code in the relation always share a unit."""
    units, atoms, rows = relation.components, relation.codes, len(relation.codes)
    too_large = np.flatnonzero(np.bincount(units) > (largest := fold_share * rows))
    if not len(too_large) or not len(relation.pairs):
        return units
    from scipy.sparse import coo_array

    pairs, weights = atoms[relation.pairs], np.bincount(atoms)
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(weights), len(weights))).tocsr()
    unit_of_atom = units[np.unique(atoms, return_index=True)[1]]
    chains = [np.flatnonzero(unit_of_atom == unit) for unit in too_large]
    for number, piece in enumerate(_pieces(graph + graph.T, chains, weights, largest), rows):
        unit_of_atom[piece] = number
    return pd.factorize(unit_of_atom[atoms])[0]


def _pieces(graph: Any, waiting: list[np.ndarray], weights: np.ndarray, largest: float) -> Iterator[np.ndarray]:
    while waiting:
        size = weights[piece := waiting.pop()].sum()
        if len(piece) > 1 and size > largest / PIECES_PER_FOLD:
            sides, crossing = _bisect(graph[piece][:, piece], weights[piece])
            if size > largest or crossing <= CHEAP:
                waiting += [piece[side] for side in sides]
                continue
        yield piece


def _bisect(graph: Any, weights: np.ndarray) -> tuple[list[np.ndarray], float]:
    """The best ratio cut along the Cuthill-McKee order, which lays a chain in a line, and the share that crosses."""
    from scipy.sparse import triu
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    order = reverse_cuthill_mckee(graph, symmetric_mode=True)
    edges = triu(graph[order][:, order], 1)
    opened, closed = (np.bincount(ends, edges.data, len(order)) for ends in (edges.row, edges.col))
    crossing, before = np.cumsum(opened - closed)[:-1], np.cumsum(weights[order])[:-1] / weights.sum()
    is_lopsided = np.abs(before - 0.5) > 0.25  # peeling off a row at a time would take quadratic time
    at = np.lexsort(((crossing + 1e-6) / (before * (1 - before)), is_lopsided))[0]
    return np.split(order, [at + 1]), crossing[at] / max(edges.data.sum(), 1)
