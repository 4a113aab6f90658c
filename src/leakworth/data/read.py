"""A table from a file, with its columns typed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from leakworth.data.cells import read_cells
from leakworth.data.columns import as_text, blank_missing, find_column
from leakworth.data.numbers import parse_numbers
from leakworth.errors import InputError


def read_table(path: str | Path, text: Collection[str] = ()) -> pd.DataFrame:
    """A delimited, Parquet or Excel file, indexed by row number. The columns in `text` are kept as written."""
    cells = read_cells(Path(path))
    with reading(path):
        return typed(cells, [find_column(name, cells.columns) for name in text])


def typed(cells: pd.DataFrame, text: Collection[str] = (), lenient: bool = False) -> pd.DataFrame:
    """Each column as numbers, dates or text. With `lenient`, a spoiled column of numbers stays text."""
    if not set(text) & set(cells.columns) and all(kind.kind in "iufbM" for kind in cells.dtypes):
        return cells
    plain = {name: column if column.dtype.kind in "iufbM" else as_text(column) for name, column in cells.items()}
    codes = {name: blank_missing(as_text(plain.pop(name)), words=False) for name in cells if name in text}
    parsed = parse_numbers(pd.DataFrame(plain, index=cells.index, copy=False), lenient)
    return pd.concat([parsed, pd.DataFrame(codes, index=cells.index)], axis=1)[cells.columns]


@contextmanager
def reading(origin: object) -> Iterator[None]:
    """Put the file's name before any complaint about its content."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None


def load_array(path: Path) -> np.ndarray:
    """A user's .npy file, with one row per sample."""
    try:
        array = np.load(path, allow_pickle=False)
        return array.reshape(len(array), -1).astype(
            np.result_type(array.dtype, np.float32), casting="same_kind", copy=False
        )
    except (ValueError, TypeError, EOFError, AttributeError):
        raise InputError(f"{path} is not an .npy file of numbers.") from None
