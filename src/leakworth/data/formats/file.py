"""What every format gives."""

from abc import ABC, abstractmethod
from collections import Counter

import pandas as pd

from leakworth.data.formats.header import Header
from leakworth.errors import InputError, listing

MAX_COLUMNS = 100_000


class TableFile(ABC):
    cells: pd.DataFrame  # indexed by the row numbers that a spreadsheet shows; text is stripped, and missing if empty
    header: Header = Header.SURE
    notes: tuple[str, ...] = ()  # what was guessed about the layout
    endings: tuple[str, ...]  # of the names that this format goes by, the usual one first
    has_types = True  # whether it tells a number from its digits
    is_gzipped = False

    @property
    def first_row(self) -> list[str]:
        """The names, if the file has any."""
        return list(self.cells.columns)

    @property
    def all_columns(self) -> list[str]:
        """With the empty ones, which count where columns are matched by position."""
        return list(self.cells.columns)

    @property
    def width(self) -> int:
        return len(self.cells.columns)

    def fits(self, ending: str) -> bool:
        """Whether a file with this ending may hold this very format."""
        return ending in self.endings

    def verbatim(self) -> pd.DataFrame:
        """The cells for writing in another format, where nothing is stripped."""
        return self.cells

    @abstractmethod
    def with_column(self, name: str, values: list[str]) -> bytes:
        """The file with that column added, or replaced if it is there, and all else as it was."""


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A typed frame with its rows numbered from 1, and any named index as a column."""
    frame = frame.reset_index(drop=not any(frame.index.names))
    return frame.set_axis(column_names([str(name) for name in frame.columns]), axis=1).set_axis(frame.index + 1)


def column_names(header: list[str]) -> list[str]:
    require_width(len(header))
    names = [name or f"Unnamed: {position}" for position, name in enumerate(header)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"the header repeats {listing(map(repr, repeated))}. Rename the columns")
    return names


def require_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"the table has {columns:,} columns; the limit is {MAX_COLUMNS:,}")
