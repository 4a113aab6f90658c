"""A study's validated table, as every later stage sees it."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from leakworth.data.ids import entity_codes, linked
from leakworth.data.target import Target, as_target
from leakworth.data.times import parse_span
from leakworth.stages.files import read_frame, write_frame

TIME = "@time"  # the column that holds each row's place in time
COMPUTED = "@computed:"  # starts the name of a feature's column as it is with look-ahead


@dataclass(frozen=True)
class Samples:
    """One row per sample, indexed by its row number in the user's file."""

    table: pd.DataFrame
    target: str
    is_classification: bool
    groups: list[str]
    features: list[str]
    withheld: dict[str, str]  # why each other column is no feature
    suspects: list[str] = field(default_factory=list)
    trusted: list[str] = field(default_factory=list)
    positive: int = 1  # the position of the positive class
    time: list[str] = field(default_factory=list)
    embargo: str | None = None
    image: str | None = None
    split: str | None = None
    dropped_rows: int = 0
    lookahead: str = ""  # what the audit of the feature function found
    native: Any = None  # from Python: the sparse matrix or frame that the user's estimator takes as it is

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def outcome(self) -> Target:
        return as_target(self.table[self.target], "classification" if self.is_classification else "regression")

    @cached_property
    def truth(self) -> np.ndarray:
        """Each row's position in `classes`, or its quantity."""
        return self.outcome.strata if self.is_classification else self.outcome.values

    @property
    def classes(self) -> list:
        return self.outcome.classes or []

    @cached_property
    def levels(self) -> dict[str, np.ndarray]:
        """Entity codes for each group column, coarsest first, and for the image column if rows share an image."""
        shared_image = [self.image] if self.image and not self.table[self.image].is_unique else []
        codes = {name: entity_codes(self.table[name]) for name in [*self.groups, *shared_image]}
        return dict(sorted(codes.items(), key=lambda level: level[1].max()))

    @cached_property
    def units(self) -> np.ndarray:
        """Codes for the sets of rows that the ids join."""
        return linked(list(self.levels.values()), len(self))

    @property
    def times(self) -> np.ndarray | None:
        return self.table[TIME].to_numpy() if self.time else None

    def safely_before(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The rows that are earlier than all the others, by the embargo at least."""
        if (times := self.times) is None:
            return rows
        start = times[others].min()
        rows = rows[times[rows] < start]
        return rows[start - times[rows] >= parse_span(self.embargo or 0, self.table[TIME])]

    @property
    def looking_ahead(self) -> list[str]:
        return [name for name in self.features if COMPUTED + name in self.table]

    def save(self, path: Path) -> None:
        write_frame(path, self.table, **{each.name: getattr(self, each.name) for each in fields(self)[1:-1]})

    @classmethod
    def load(cls, path: Path) -> "Samples":
        table, about = read_frame(path)
        return cls(table, **about)
