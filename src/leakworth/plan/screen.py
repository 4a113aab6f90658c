"""What can be found without a split: related rows, and columns that give the target away."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from leakworth.checks.giveaways import find_giveaways
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError
from leakworth.plan.units import deal_units
from leakworth.relations.ids import shared_ids
from leakworth.relations.relation import Relation, joined
from leakworth.relations.search import SEARCHES, declared_relations, found_relations
from leakworth.settings.design import Design
from leakworth.settings.study import StudySettings

FEWEST_LEFT = 0.1  # of a fold's training rows; with fewer, closing a relation would say more about their number


@dataclass(frozen=True)
class Screen:
    relations: list[Relation]  # all that the correct arm closes: the ids from the coarsest, and then the others
    suspects: list[list[str]]  # each set of columns is one leak
    units: np.ndarray  # the sets of rows that are dealt whole
    recovered: Relation | None = None  # matched images that are priced beside the ids, rather than with them
    fold_share: float = 1  # no chain of pairs in a unit holds more of the rows

    @classmethod
    def of(cls, relations: list[Relation], table: Table, fold_share: float) -> "Screen":
        units = deal_units(joined(timeless(relations, table), len(table)), fold_share)
        return cls(relations, [], units, fold_share=fold_share)

    @cached_property
    def relatives(self) -> Relation:
        return joined(self.relations, len(self.units))

    @property
    def declared(self) -> list[Relation]:
        return [relation for relation in self.relations if relation.kind == "related"]

    def kept_whole(self, reopened: Relation) -> list[Relation]:
        """The relations that stay closed in the arm that prices one. Nested ids are a ladder from the rows up."""
        others = [relation for relation in self.relations if relation is not reopened]
        if reopened.kind == "groups":
            finer = others[self.relations.index(reopened) :]
            return finer if any(other.kind == "groups" for other in finer) else []
        # One that lies mostly inside it cannot be reopened without it, so its worth has to show here.
        units = cache(lambda: deal_units(reopened, self.fold_share))
        return [other for other in others if other.kind == "groups" or other.share_divided(units()) >= 0.5]


def screen_table(table: Table, study: StudySettings, images: Relation | None = None) -> Screen:
    """What the user named, what the searches find, and the matched `images`."""
    declared, recovered = declared_relations(table, study.related), None
    found = found_relations(table, SEARCHES if study.searches else ["embeddings"], declared)
    if images and not images.is_empty:
        is_beside = table.groups and study.images and study.images.duplicates == "compare"
        found, recovered = (found, images) if is_beside else ([*found, images], None)
    # Too few guessed groups to deal stay open, and the audit of the correct arm says so.
    found = [relation for relation in found if not relation.is_guess or relation.codes.max() + 1 >= study.fold_count]
    screen = Screen.of([*shared_ids(table), *found, *declared], table, study.fold_share)
    cut = [relation for relation in found if not table.time and relation.share_divided(screen.units)]
    if cut and not _can_close(screen, study):  # they stay open, and the audit of the correct arm says so
        screen = Screen.of([relation for relation in screen.relations if relation not in cut], table, study.fold_share)
    return replace(screen, suspects=_suspects(table, study.searches), recovered=recovered)


def _can_close(screen: Screen, design: Design) -> bool:
    """Whether enough rows are left to train on, when a fold's worth of units is tested."""
    count = screen.units.max() + 1
    is_tested = np.random.default_rng(0).permutation(count)[screen.units] < max(1, count * design.fold_share)
    train, test = np.flatnonzero(~is_tested), np.flatnonzero(is_tested)
    return len(screen.relatives.unrelated(train, test)) > FEWEST_LEFT * len(train)


def _suspects(table: Table, searches: bool) -> list[list[str]]:
    suspects = [[name] for name in table.suspects]
    with suppress(CheckSkippedError):
        for giveaway in table.once(find_giveaways) if searches else []:
            columns = [name for name in giveaway.columns if name in table.features and name not in table.trusted]
            if giveaway.is_leak and columns and not any(name in named for name in columns for named in suspects):
                suspects.append(columns)
    return suspects


def timeless(relations: list[Relation], table: Table) -> list[Relation]:
    """Without the relations that a study with time reopens by shuffling it."""
    return [relation for relation in relations if not (relation.is_serial and table.time)]
