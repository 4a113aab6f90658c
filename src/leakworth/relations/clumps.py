"""Small clumps of points, under a metric in which the differences inside a clump are round."""

import numpy as np
import pandas as pd

from leakworth.data.ids import connect, linked
from leakworth.relations.space import others_near

LINKS = 10  # neighbours that a point is linked to; the k-th weighs 1/k
WEAKEST_BOND = 0.012  # two sets join if this much of their points' links, both ways, runs between them
FEWEST_CLUMPS, SMALLEST_CAP = 30, 8  # no clump grows past this part of the rows, or it would become its whole class
LARGEST_ISLAND = 0.2  # of the rows: a fold
ROUNDS = 3
SHRINKAGE = 0.05  # keeps a direction in which neighbours happen not to differ from counting for everything


def whitened_by_neighbours(points: np.ndarray, queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """What differs between one subject's rows is noise, and the nearest neighbours are mostly such rows."""
    for _ in range(2):
        differences = points[queries, None] - points[others_near(points, queries, rows, 3)[1]]
        points = _whitened(points, differences.reshape(-1, points.shape[1]))
    return points


def find_clumps(points: np.ndarray, white: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    """A code for each point. The clumps improve the metric, and the metric the clumps."""
    every = np.arange(len(points))
    for _ in range(ROUNDS):
        neighbours = others_near(white, every, every, LINKS)[1]
        codes = _merged(neighbours)
        white = _whitened(points, points - pd.DataFrame(points).groupby(codes).transform("mean").to_numpy())
    return linked([codes, _islands(neighbours, classes)], len(points))


def _whitened(points: np.ndarray, noise: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(noise.T.astype(float) @ noise / len(noise))
    return points @ (axes / np.sqrt(variances + SHRINKAGE * variances.mean() + 1e-12)).astype(np.float32)


def _merged(neighbours: np.ndarray) -> np.ndarray:
    """Sets that are each other's strongest bond join, until no bond is left that fits."""
    from scipy.sparse import coo_array

    codes, cap = np.arange(len(neighbours)), max(len(neighbours) / FEWEST_CLUMPS, SMALLEST_CAP)
    weights = 1 / np.arange(1, LINKS + 1)
    weights = np.tile(weights / weights.sum(), len(codes))
    while True:
        sizes = np.bincount(codes)
        links = coo_array((weights, (codes.repeat(LINKS), codes[neighbours].ravel())), shape=(len(sizes),) * 2).tocsr()
        links = (links + links.T).tocoo()
        joint = sizes[links.row] + sizes[links.col]
        fits = (links.row != links.col) & (links.data > WEAKEST_BOND * joint) & (joint <= cap)
        if not fits.any():
            return codes
        one, other, sets = links.row[fits], links.col[fits], np.arange(len(sizes))
        order = np.lexsort((np.minimum(one, other), np.maximum(one, other), links.data[fits] / joint[fits]))
        best = sets.copy()
        best[one[order]] = other[order]  # the strongest is written last
        codes = pd.factorize(np.where(best[best] == sets, np.minimum(sets, best), sets)[codes])[0]


def _islands(neighbours: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    """Sets that no link leaves. They may pass the cap, as where subjects are few, unless they are most of a class."""
    count = len(neighbours)
    islands = connect(np.column_stack([np.arange(count).repeat(LINKS), neighbours.ravel()]), count)
    is_large = np.bincount(islands)[islands] > LARGEST_ISLAND * count
    if classes is not None:
        cells = pd.factorize(islands * count + classes)[0]
        is_large |= 2 * np.bincount(cells)[cells] > np.bincount(classes)[classes]
    return np.where(np.isin(islands, islands[is_large]), -1, islands)
