"""A fold's two sides, in the words of a finding."""

import numpy as np

from leakworth.data.folds import Fold
from leakworth.data.table import Table
from leakworth.errors import agreeing, counted

VALIDATION = "validation"


class Sides:
    """`train` and `test` are what to call each side's rows. The user's validation rows may be on either."""

    def __init__(self, table: Table, fold: Fold) -> None:
        self._table, self._fold = table, fold
        self.train = VALIDATION if self._is_validation(fold.train) else "training"
        self.test = VALIDATION if self._is_validation(fold.test) else "test"

    @property
    def names(self) -> tuple[str, str]:
        return self.train, self.test

    def share(self, rows: np.ndarray, one: str, many: str) -> str:
        """As in: 12 of 100 test rows (12.0%) are copies. The claim is `one` or `many`, as the number asks."""
        tested = len(self._fold.test)
        whole = f"{counted(tested, f'{self.test} row')} ({len(rows) / tested:.1%})"
        return f"{len(rows):,} of {whole} {agreeing(len(rows), one, many)}"

    def first_pair(self, rows: np.ndarray, partners: np.ndarray) -> str:
        numbers = self._table.row_numbers
        return f"{self.test} row {numbers[rows[0]]} and {self.train} row {numbers[partners[0]]}" if len(rows) else ""

    def _is_validation(self, side: np.ndarray) -> bool:
        parts = self._table.parts
        return parts is not None and all(parts.iloc[rows].eq(VALIDATION).all() for rows in (side[:1], side))
