"""Points that are far closer to each other than the density around them explains."""

import numpy as np
import pandas as pd

from leakworth.errors import CheckSkippedError
from leakworth.relations.chance import beyond_chance
from leakworth.relations.space import NEIGHBOURS, Space, alongside, others_near

FEWEST_ROWS = 13
# A copy lies within this share of the distance to the neighbour of this rank, from 0. A row with more copies needs
# them tighter, or every small cluster would count.
LOOSEST = {3: 0.4, 6: 0.2, 12: 0.06, NEIGHBOURS - 1: 0.06}
FEWEST_SETS = 10  # in a table of fewer, tight sets are more likely its classes
CAUTION = 0.8  # real data is lumpier than its estimated dimension suggests
SLACK = 1.5  # one row's copies differ about this much in their distance
STRANGERS = 0.01  # expected among the partners of a row that has a copy
ORDERS = 8  # a pair that one order in two lays side by side is missed once in 256

Pairs = tuple[np.ndarray, np.ndarray]  # rows by two, and their distances


def close_pairs(space: Space, rows: np.ndarray) -> Pairs:
    """Where a full search would cost too much, quick orderings of all the rows say which ones deserve it."""
    if len(rows) < FEWEST_ROWS:
        raise CheckSkippedError(f"it needs {FEWEST_ROWS} different rows")
    graph = space.sample_graph(rows)
    sampled, batch = _among(space, *graph, len(rows), len(graph[0])), len(graph[0])
    if batch == len(rows):
        return sampled
    candidates = alongside(space, rows, 0)
    found = [_search(space, _tightest(candidates.nsmallest(batch, "tightness"))[:batch], rows)]
    if len(sampled[0]) or len(found[0][0]):
        candidates = pd.concat([candidates, *(alongside(space, rows, order) for order in range(1, ORDERS))])
    if len(sampled[0]):  # copies are too many to search for each, so the sample says what they look like
        found += [sampled, _like(sampled, candidates)]
    elif len(found[0][0]):
        suspects = _tightest(candidates[candidates["tightness"] < LOOSEST[3]])
        while len(found[-1][0]) and len(suspects):
            found.append(_search(space, suspects[:batch], rows))
            suspects = suspects[batch:]
    return np.concatenate([pairs for pairs, _ in found]), np.concatenate([distances for _, distances in found])


def _tightest(candidates: pd.DataFrame) -> np.ndarray:
    """The candidates' rows, from the most promising."""
    return pd.unique(candidates.sort_values("tightness", kind="stable")[["a", "b"]].to_numpy().ravel())


def _search(space: Space, queries: np.ndarray, rows: np.ndarray) -> Pairs:
    """The copies of the queries, which were the most promising of all the rows."""
    if not len(queries):
        return np.empty((0, 2), np.intp), np.empty(0)
    return _among(space, queries, *others_near(space.points, queries, rows, NEIGHBOURS), len(rows), len(rows))


def _among(
    space: Space, queries: np.ndarray, distances: np.ndarray, neighbours: np.ndarray, rows: int, trials: int
) -> Pairs:
    """The queries' copies among their neighbours. The queries were the most promising of so many `trials`.

    In D dimensions, a neighbour within a share t of the distance to the k-th has a chance of about k * t ** D.
    """
    blurred = np.hypot(distances.astype(float), max(space.grain, 1e-7 * distances.max(), 1e-30))
    local = dimensions(blurred)
    powers = CAUTION * np.minimum(np.minimum(local, np.median(local)), space.informative[queries])
    chances, far = np.ones(len(queries)), distances[:, FEWEST_ROWS - 2]
    for rank, loosest in LOOSEST.items():
        k = min(rank, max(distances.shape[1] // 2, rows // FEWEST_SETS))
        # Outliers that share a code such as -999 are far from the rest, but no closer to each other than is usual.
        ratios = blurred[:, 0] / np.minimum(blurred[:, k], np.median(blurred[:, -1]) if k > min(LOOSEST) else np.inf)
        far = np.where((ratios < loosest) & (chances == 1), np.maximum(far, distances[:, k]), far)
        chances = np.minimum(chances, np.where(ratios < loosest, k * ratios**powers, 1))
    padded = np.pad(chances, (0, trials - len(queries)), constant_values=1)
    close = beyond_chance(padded, repeats=2)  # one coincidence shows from both of its rows
    # Copies come in sets. So a row is paired with all that are as near as its nearest, or too near to be strangers.
    unlikely = min((STRANGERS / FEWEST_ROWS) ** (1 / max(np.median(powers), 1)), LOOSEST[3])
    reach = np.maximum(np.minimum(SLACK * distances[:, 0] + 1e-6, 0.6 * far), unlikely * far)
    at, place = np.nonzero(distances[close] <= reach[close, None])
    return np.column_stack([queries[close[at]], neighbours[close[at], place]]), distances[close[at], place]


def dimensions(distances: np.ndarray) -> np.ndarray:
    """The local dimension, by maximum likelihood from how fast the farther neighbours recede."""
    ranks = np.arange(distances.shape[1] // 3, distances.shape[1])
    steps = np.diff(np.log(distances[:, ranks[0] - 1 :].astype(float) + 1e-30))
    is_smooth = steps < -np.log(LOOSEST[3])  # a jump is the edge of a set of copies, and says nothing of dimension
    return is_smooth.sum(1) / np.maximum((steps * is_smooth) @ ranks, 1e-6)


def _like(copies: Pairs, candidates: pd.DataFrame) -> Pairs:
    """The candidates that are about as close as these copies, both outright and for the crowd around them."""
    distances = pd.Series(copies[1]).groupby(copies[0][:, 0]).min()
    known = candidates[candidates["a"].isin(distances.index)]
    tightness = distances / known.groupby("a")["spacing"].median()
    alike = candidates[
        (candidates["distance"] <= SLACK * distances.quantile(0.9) + 1e-6)
        & (candidates["distance"] <= SLACK * tightness.quantile(0.9) * candidates["spacing"] + 1e-6)
    ]
    return alike[["a", "b"]].to_numpy(), alike["distance"].to_numpy()
