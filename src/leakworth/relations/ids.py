"""Rows that share an entity's id."""

from leakworth.data.table import Table
from leakworth.relations.relation import Relation


def shared_ids(table: Table) -> list[Relation]:
    """One relation for each level, coarsest first."""
    return [Relation(name, "groups", codes) for name, codes in table.levels.items()]
