"""Sets of rows that are exact or near copies of each other, over a whole table."""

import numpy as np

from leakworth.checks.duplicates import has_copies, patterns
from leakworth.checks.near import FEWEST_REFERENCES, NEIGHBOURS, mostly_agree, too_close
from leakworth.data.dataset import CheckSkippedError, Dataset
from leakworth.data.ids import connect, linked
from leakworth.relations.space import BLOCK, Space, affordable, embedding_space, feature_space, nearest

LINKS = 4


def copy_clusters(data: Dataset) -> np.ndarray:
    """A code per row. Matches that chance explains link nothing."""
    rows, levels = np.arange(len(data)), []
    if data.embeddings is not None:
        levels.append(connect(*_near_pairs(data.once(embedding_space), rows), len(data)))
    if data.features is not None and data.features.names:
        codes = data.once(patterns)
        if data.once(has_copies):
            levels.append(codes)
        try:
            one, other = _near_pairs(data.once(feature_space), np.sort(np.unique(codes, return_index=True)[1]))
        except CheckSkippedError:
            one = other = rows[:0]
        agree = mostly_agree(data, one, other)
        levels.append(connect(one[agree], other[agree], len(data)))
    return linked(levels, len(data))


def _near_pairs(space: Space, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(rows) <= FEWEST_REFERENCES:
        return rows[:0], rows[:0]
    queries = affordable(rows, len(rows), space)
    distances, neighbours = (
        found[:, 1:] for found in nearest(space.points, queries, rows, min(NEIGHBOURS + 1, len(rows)))
    )
    close = too_close(space, queries, distances, mutual=True)
    if not len(close):
        return rows[:0], rows[:0]
    # Copies come in sets, so link every neighbour about as near as the nearest.
    reach = 1.5 * distances[close, :1] + 1e-6
    if len(queries) < len(rows):
        return _within(space, rows, float(np.quantile(reach, 0.9)))
    linked_to = (distances[close] <= reach) & (distances[close] < 0.6 * distances[close, NEIGHBOURS // 4 + 5, None])
    return np.repeat(queries[close], linked_to.sum(1)), neighbours[close][linked_to]


def _within(space: Space, rows: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Pairs no farther apart than `reach`. Only rows that are as close along one axis need comparing."""
    rows = rows[space.informative[rows] >= 2]
    along = space.points[rows, space.points[rows[:: max(1, len(rows) // 1000)]].std(0).argmax()]
    rows, along = rows[np.argsort(along)], np.sort(along)
    pairs = []
    for start in range(0, len(rows), BLOCK):
        block = slice(start, start + BLOCK)
        around = rows[along.searchsorted(along[start] - reach) : along.searchsorted(along[block][-1] + reach, "right")]
        distances, neighbours = nearest(space.points, rows[block], around, min(LINKS, len(around)))
        pairs.append((np.repeat(rows[block], (distances <= reach).sum(1)), neighbours[distances <= reach]))
    return np.concatenate([pair[0] for pair in pairs]), np.concatenate([pair[1] for pair in pairs])
