"""What can be found without a split: related rows, and columns that give the target away."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leakworth.checks.giveaways import find_giveaways
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError
from leakworth.plan.units import deal_units
from leakworth.relations.ids import shared_ids
from leakworth.relations.relation import Relation, joined
from leakworth.relations.search import declared_relations, found_relations
from leakworth.settings.study import StudySettings


@dataclass(frozen=True)
class Screen:
    relations: list[Relation]  # all that the correct arm closes: the ids from the coarsest, and then the others
    suspects: list[list[str]]  # each set of columns is one leak
    units: np.ndarray  # the sets of rows that are dealt whole
    recovered: Relation | None = None  # matched images that are priced beside the ids, rather than with them

    @cached_property
    def relatives(self) -> Relation:
        return joined(self.relations, len(self.units))

    @property
    def declared(self) -> list[Relation]:
        return [relation for relation in self.relations if relation.kind == "related"]

    def kept_whole(self, reopened: Relation) -> list[Relation]:
        """The relations that stay closed in the arm that prices one. Nested ids are a ladder from the rows up."""
        others = [relation for relation in self.relations if relation is not reopened]
        if reopened.kind != "groups":
            return [other for other in others if other.kind == "groups" or not _are_twins(reopened, other)]
        finer = others[self.relations.index(reopened) :]
        return finer if any(other.kind == "groups" for other in finer) else []


def _are_twins(one: Relation, other: Relation) -> bool:
    """Whether they mostly join the same rows, so that each would hide the other's price."""
    rows = len(one.codes)
    first, second, both = (rows - joined(each, rows).components.max() - 1 for each in ([one], [other], [one, other]))
    return bool(first + second - both > max(first, second) / 2)


def screen_table(table: Table, study: StudySettings, images: Relation | None = None) -> Screen:
    """What the user named, what the searches find, and the matched `images`."""
    suspects, found, recovered = [[name] for name in table.suspects], [], None
    if study.searches:
        found = found_relations(table)
        with suppress(CheckSkippedError):
            for giveaway in table.once(find_giveaways):
                columns = [name for name in giveaway.columns if name in table.features and name not in table.trusted]
                if giveaway.is_leak and columns and not any(name in named for name in columns for named in suspects):
                    suspects.append(columns)
    if images and not images.is_empty:
        is_beside = table.groups and study.images and study.images.duplicates == "compare"
        found, recovered = (found, images) if is_beside else ([*found, images], None)
    relations = [*shared_ids(table), *found, *declared_relations(table, study.related, found)]
    units = deal_units(joined(timeless(relations, table), len(table)), study.fold_share)
    return Screen(relations, suspects, units, recovered)


def timeless(relations: list[Relation], table: Table) -> list[Relation]:
    """Without the relations that a study with time reopens by shuffling it."""
    return [relation for relation in relations if not (relation.is_serial and table.time)]
