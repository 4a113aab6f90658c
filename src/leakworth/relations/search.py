"""Every relation that a table has, beside its ids. A new kind is listed here."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from leakworth.data.ids import linked
from leakworth.data.table import Table
from leakworth.data.text import distinct_names
from leakworth.errors import CheckSkippedError
from leakworth.relations.copies import exact_copies
from leakworth.relations.embeddings import close_embeddings
from leakworth.relations.near import near_copies
from leakworth.relations.own import own_relation
from leakworth.relations.relation import Relation
from leakworth.relations.windows import overlapping_windows
from leakworth.settings.design import Related

# By the name of the check that reports each. A search raises `CheckSkippedError` where it cannot run.
SEARCHES: dict[str, Callable[[Table], Relation]] = {
    "duplicate_rows": exact_copies,
    "near_duplicates": near_copies,
    "overlapping_windows": overlapping_windows,
    "embeddings": close_embeddings,
}


def found_relations(table: Table, only: Sequence[str] | None = None) -> list[Relation]:
    """Those that relate some rows. Exact and near copies have one name, and so are closed and priced as one."""
    found: dict[str, Relation] = {}
    for search in map(SEARCHES.__getitem__, only or SEARCHES):
        with suppress(CheckSkippedError):
            if not (relation := table.once(search)).is_empty:
                codes = found.get(relation.name, relation).codes
                found[relation.name] = replace(relation, codes=linked([codes, relation.codes], len(table)))
    return list(found.values())


def declared_relations(table: Table, related: Sequence[Related], beside: Sequence[Relation] = ()) -> list[Relation]:
    """Those under `related`, each with a name that no other relation has."""
    relations, taken = [own_relation(table, each) for each in related], [*table.levels, *(r.name for r in beside)]
    names = distinct_names([*taken, *(relation.name for relation in relations)])[len(taken) :]
    return [replace(relation, name=name) for relation, name in zip(relations, names, strict=True)]
