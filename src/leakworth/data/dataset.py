"""Everything that the checks know about one table, with work that does not depend on the split done once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from leakworth.checks.findings import MOST_ROWS
from leakworth.data.columns import find_column
from leakworth.data.ids import entity_codes, linked, read_ids
from leakworth.data.matrix import Features, as_features, as_frame, is_sparse
from leakworth.data.target import Target, Task, as_target
from leakworth.data.times import order_by, parse_span
from leakworth.errors import InputError

T = TypeVar("T")


class CheckSkippedError(InputError):
    """A check cannot run on this input. The message is the reason."""


@dataclass
class Dataset:
    row_numbers: np.ndarray  # what findings call each row
    features: Features | None = None
    target: Target | None = None
    groups: dict[str, pd.Series] = field(default_factory=dict)
    times: pd.Series | None = None
    entities: pd.Series | None = None
    embargo: Any = None
    embeddings: np.ndarray | None = None
    row_names: pd.DataFrame | None = None  # the id columns that were set aside
    notes: dict[str, str] = field(default_factory=dict)  # what a check sampled or left out
    _done: dict[Any, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def once(self, work: Callable[["Dataset"], T]) -> T:
        if work not in self._done:
            self._done[work] = work(self)
        return self._done[work]

    @cached_property
    def units(self) -> np.ndarray:
        """Codes for the smallest sets of rows that divide no group."""
        return linked([entity_codes(ids) for ids in self.groups.values()], len(self))

    @property
    def strata(self) -> np.ndarray:
        return self.target.strata if self.target else np.zeros(len(self), np.intp)

    def numbered(self, rows: np.ndarray) -> list[int]:
        return self.row_numbers[rows[:MOST_ROWS]].tolist()

    def require_features(self) -> Features:
        if self.features is None or not self.features.names:
            raise CheckSkippedError("there are no feature columns")
        return self.features

    def require_target(self) -> Target:
        if self.target is None:
            raise CheckSkippedError("no target was given")
        return self.target


def as_dataset(
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    times: Any = None,
    *,
    entities: Any = None,
    embargo: Any = None,
    embeddings: Any = None,
    task: Task = "auto",
) -> Dataset:
    """Line the arguments up by position. Those that name columns of `X` take them out of the features."""
    table, given = take_columns(X, y=y, groups=groups, times=times, entities=entities)
    sized = {"X": table, **given, "embeddings": None if embeddings is None else as_frame(embeddings)}
    data = Dataset(np.arange(common_length(sized)))
    if table is not None:
        data.features = as_features(table)
        if data.features.row_ids and not is_sparse(table):
            data.row_names = table.loc[:, table.columns.astype("str").isin(data.features.row_ids)]
    if "y" in given:
        data.target = as_target(single_column(given["y"], "y"), task)
    if "groups" in given:
        data.groups = {str(name): read_ids(column) for name, column in given["groups"].items()}
    if "times" in given:
        data.times = order_by(given["times"])
        data.embargo = None if embargo is None else parse_span(embargo, data.times)
        data.entities = read_ids(single_column(given["entities"], "entities")) if "entities" in given else None
    elif embargo is not None or entities is not None:
        raise InputError("An embargo, or an order per entity, needs times.")
    if embeddings is not None:
        data.embeddings = sized["embeddings"].to_numpy(np.float32)
        if not np.isfinite(data.embeddings).all():
            raise InputError("The embeddings hold values that are missing or infinite.")
    return data


def take_columns(X: Any, **roles: Any) -> tuple[Any, dict[str, pd.DataFrame]]:
    """`X` without the columns that the roles name, and each given role as a frame."""
    table = X if X is None or is_sparse(X) else as_frame(X)
    frames, taken = {}, set()
    for role, given in roles.items():
        if given is None:
            continue
        names = [given] if isinstance(given, str) else given
        is_short_list = isinstance(names, list | tuple) and (table is None or len(names) != table.shape[0])
        if isinstance(table, pd.DataFrame) and is_short_list and all(isinstance(name, str) for name in names):
            known = {str(column): column for column in table.columns}
            columns = [known[find_column(name, known)] for name in names]
            frames[role] = table[columns]
            taken.update(columns)
        else:
            frames[role] = _role_frame(given, role, levels=is_short_list)
    return table.drop(columns=list(taken)) if taken else table, frames


def _role_frame(given: Any, role: str, levels: bool) -> pd.DataFrame:
    if isinstance(given, str):
        raise InputError(f"`{role}` names the column {given!r}, but X has no named columns.")
    if levels and len(given) and isinstance(given[0], np.ndarray | pd.Series | list):
        given = dict(enumerate(given))
    if isinstance(given, dict):
        common_length({f"{role}[{name!r}]": as_frame(level) for name, level in given.items()})
        given = {name: as_frame(level).iloc[:, 0].reset_index(drop=True) for name, level in given.items()}
    frame = pd.DataFrame({given.name or 0: given}) if isinstance(given, pd.Index) else as_frame(given)
    word = role.removesuffix("s")
    return frame.rename(
        columns=lambda name: name if isinstance(name, str) else f"{word} {name + 1}" if frame.shape[1] > 1 else word
    )


def single_column(frame: pd.DataFrame, role: str) -> pd.Series:
    if frame.shape[1] != 1:
        raise InputError(f"`{role}` must be one column, and it has {frame.shape[1]}.")
    return frame.iloc[:, 0]


def common_length(tables: dict[str, Any]) -> int:
    lengths = {name: table.shape[0] for name, table in tables.items() if table is not None}
    if len(set(lengths.values())) != 1 or 0 in lengths.values():
        found = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The arguments must have the same number of rows, at least one: {found or 'none was given'}.")
    return next(iter(lengths.values()))
