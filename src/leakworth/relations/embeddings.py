"""Rows whose embeddings, which the user gives, are almost equal."""

import numpy as np

from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError
from leakworth.relations.closeness import close_pairs
from leakworth.relations.relation import Relation
from leakworth.relations.space import Space, narrowed


def close_embeddings(table: Table) -> Relation:
    if table.embeddings is None:
        raise CheckSkippedError("no embeddings were given")
    points = table.embeddings - table.embeddings.mean(0)
    space = Space(narrowed(points), np.full(len(points), points.shape[1]), 0.0)
    pairs, distances = close_pairs(space, np.arange(len(table)))
    return Relation.of_pairs("close embeddings", "duplicates", len(table), pairs, 1 / (1 + distances))
