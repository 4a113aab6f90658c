"""Rows that are far closer to each other than the density around them explains."""

import numpy as np

from leakworth.checks.duplicates import patterns
from leakworth.checks.findings import Finding, Severity
from leakworth.data.dataset import CheckSkippedError, Dataset
from leakworth.data.folds import Fold
from leakworth.data.ids import partners
from leakworth.relations.chance import beyond_chance
from leakworth.relations.space import Space, affordable, embedding_space, feature_space, nearest

CHECK = "near_duplicates"
NEIGHBOURS = 24
FEWEST_REFERENCES = 12
LOOSEST = 0.4  # of the distance to the fourth neighbour
LOOSEST_IN_SETS = 0.06  # of the distance to a farther one, for a row with several copies; a cluster is looser
CAUTION = 0.8  # real data is lumpier than its estimated dimension suggests


def check(data: Dataset, fold: Fold) -> list[Finding]:
    space, codes = data.once(feature_space), data.once(patterns)
    first = partners(codes, fold.train)
    references = fold.train[first[fold.train] == fold.train]
    candidates = fold.test[(first[fold.test] < 0) & (partners(codes, fold.test)[fold.test] == fold.test)]
    if not len(candidates):
        raise CheckSkippedError("every test row equals a training row")
    queries, distances, rows = _search(data, CHECK, space, Fold(references, candidates))
    close = too_close(space, queries, distances)
    close = close[mostly_agree(data, queries[close], rows[close, 0])]
    findings = _near(data, CHECK, "are almost equal to a training row", queries, close, rows[:, 0])
    return findings or _serial(data, fold, queries, distances, rows[:, 0])


def check_embeddings(data: Dataset, fold: Fold) -> list[Finding]:
    if data.embeddings is None:
        raise CheckSkippedError("no embeddings were given")
    space = data.once(embedding_space)
    queries, distances, rows = _search(data, "embeddings", space, fold)
    close = too_close(space, queries, distances)
    return _near(data, "embeddings", "have almost the embedding of a training row", queries, close, rows[:, 0])


def too_close(space: Space, queries: np.ndarray, distances: np.ndarray, mutual: bool = False) -> np.ndarray:
    """The positions of the queries whose nearest neighbour is no coincidence.

    In D dimensions, a neighbour within a share t of the distance to the k-th has a chance of about k * t ** D.
    Where the queries are `mutual` neighbours, one coincidence shows up twice.
    """
    distances = np.hypot(distances.astype(float), max(space.grain, 1e-7 * distances.max(), 1e-30))
    local = _dimensions(distances)
    dimensions = np.minimum(np.minimum(local, np.median(local)), space.informative[queries])
    chances = np.ones(len(queries))
    for k, loosest in ((3, LOOSEST), (distances.shape[1] // 2, LOOSEST_IN_SETS)):
        ratios = distances[:, 0] / distances[:, k]
        chances = np.minimum(chances, np.where(ratios < loosest, k * ratios ** (CAUTION * dimensions), 1))
    return beyond_chance(chances, repeats=2 if mutual else 1)


def _dimensions(distances: np.ndarray) -> np.ndarray:
    """The local dimension, by maximum likelihood from how fast the farther neighbours recede."""
    ranks = np.arange(distances.shape[1] // 3, distances.shape[1])
    steps = np.diff(np.log(distances[:, ranks[0] - 1 :].astype(float) + 1e-30))
    return len(ranks) / np.maximum(steps @ ranks, 1e-6)


def _search(data: Dataset, check: str, space: Space, fold: Fold) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if len(fold.train) < FEWEST_REFERENCES:
        raise CheckSkippedError(f"it needs {FEWEST_REFERENCES} different training rows")
    queries = affordable(fold.test, len(fold.train), space)
    if len(queries) < len(fold.test):
        data.notes[check] = f"compared {len(queries):,} sampled test rows with every training row"
    return queries, *nearest(space.points, queries, fold.train, min(NEIGHBOURS, len(fold.train)))


def mostly_agree(data: Dataset, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Close measurements are one record only if the categories agree too, or the measurements are many."""
    features = data.require_features()
    discrete = np.setdiff1d(np.flatnonzero(features.levels > 1), features.measured)
    one, other = features.values[rows][:, discrete], features.values[others][:, discrete]
    differing = ((one != other) & ~(np.isnan(one) & np.isnan(other))).sum(1)
    return differing <= len(features.measured) // 3


def _near(
    data: Dataset, check: str, claim: str, queries: np.ndarray, close: np.ndarray, partner: np.ndarray
) -> list[Finding]:
    if not len(close):
        return []
    summary = f"{len(close):,} of {len(queries):,} compared test rows ({len(close) / len(queries):.1%}) {claim}."
    advice = "Find where the copies come from, and keep each set on one side with `leakworth split`."
    example = f"test row {data.row_numbers[queries[close[0]]]} and training row {data.row_numbers[partner[close[0]]]}"
    counts: dict[str, float] = {"rows": len(close), "compared_rows": len(queries)}
    return [Finding(check, Severity.WARNING, summary, advice, data.numbered(queries[close]), [], counts, example)]


def _serial(
    data: Dataset, fold: Fold, queries: np.ndarray, distances: np.ndarray, partner: np.ndarray
) -> list[Finding]:
    """Consecutive samples of one recording, dealt to both sides."""
    adjacent = np.flatnonzero(np.abs(partner - queries) <= 2)
    # In few dimensions, sorting the table by one column is enough to make neighbours adjacent.
    is_rich = len(data.require_features().measured) >= 4 and np.median(_dimensions(distances)) >= 2.5
    if not is_rich or len(adjacent) < max(30, 0.35 * len(queries), 30 * len(queries) / len(fold.train)):
        return []
    summary = (
        f"For {len(adjacent):,} of {len(queries):,} compared test rows, the most similar training row is next to it "
        "in the table. The rows look like consecutive samples or overlapping windows."
    )
    advice = "Split in blocks of time, or by recording."
    example = (
        f"test row {data.row_numbers[queries[adjacent[0]]]} and training row {data.row_numbers[partner[adjacent[0]]]}"
    )
    counts: dict[str, float] = {"rows": len(adjacent), "compared_rows": len(queries)}
    return [Finding(CHECK, Severity.WARNING, summary, advice, data.numbered(queries[adjacent]), [], counts, example)]
