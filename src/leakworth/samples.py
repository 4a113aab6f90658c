"""A study's validated table, as every later stage sees it."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from leakworth.groups import entity_codes, linked
from leakworth.store import read_frame, write_frame


@dataclass(frozen=True)
class Samples:
    """One row per sample, indexed by its row number in the user's file."""

    table: pd.DataFrame
    target: str
    groups: list[str]
    features: list[str]
    withheld: dict[str, str]  # why each other column is no feature
    image: str | None = None
    split: str | None = None
    dropped_rows: int = 0

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's position in `classes`."""
        return pd.Index(self.classes).get_indexer(self.table[self.target])

    @cached_property
    def classes(self) -> list[str]:
        return sorted(self.table[self.target].unique())

    @cached_property
    def levels(self) -> dict[str, np.ndarray]:
        """Entity codes for each group column, and for the image column if rows share an image."""
        shared_image = [self.image] if self.image and not self.table[self.image].is_unique else []
        return {name: entity_codes(self.table[name]) for name in [*self.groups, *shared_image]}

    @cached_property
    def units(self) -> np.ndarray:
        """Codes for the sets of rows that a correct split keeps whole."""
        return linked(list(self.levels.values()), len(self))

    def save(self, path: Path) -> None:
        write_frame(path, self.table, **{field.name: getattr(self, field.name) for field in fields(self)[1:]})

    @classmethod
    def load(cls, path: Path) -> "Samples":
        table, about = read_frame(path)
        return cls(table, **about)
