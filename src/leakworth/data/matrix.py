"""Any table of features as one numeric matrix, which is what the checks read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from leakworth.data.columns import FEWEST_IDS, holds_row_ids, is_named_like_an_id
from leakworth.errors import InputError

MOST_DENSE_CELLS = 50_000_000
GLANCE = 20_000  # rows that describe a column well enough
FEWEST_LEVELS = 11  # a numeric column with this many values is a measurement


@dataclass(frozen=True)
class Features:
    """Rows by columns, with NaN for a missing value and a code for each category."""

    values: np.ndarray
    names: list[str]
    categories: dict[int, pd.Index]  # what the codes of each categorical column stand for
    row_ids: list[str]  # columns that only name the rows, and are not in `values`
    sparse: Any = None  # the whole matrix, when `values` holds only its fullest columns

    @cached_property
    def glance(self) -> np.ndarray:
        """A fixed sample of the rows."""
        return self.values[pick(np.arange(len(self.values)), min(GLANCE, MOST_DENSE_CELLS // len(self.names)))]

    @cached_property
    def levels(self) -> np.ndarray:
        """How many different values each column has in the glance."""
        ordered = np.sort(self.glance, axis=0)
        return (ordered[1:] > ordered[:-1]).sum(0) + ~np.isnan(ordered[0])

    @cached_property
    def numeric(self) -> np.ndarray:
        """The positions of the numeric columns that vary and are no ids."""
        plain = [at not in self.categories and not is_named_like_an_id(name) for at, name in enumerate(self.names)]
        return np.flatnonzero(np.array(plain) & (self.levels > 1))

    @cached_property
    def measured(self) -> np.ndarray:
        """The positions of the numeric columns with many values."""
        return self.numeric[self.levels[self.numeric] >= FEWEST_LEVELS]

    @cached_property
    def hashes(self) -> np.ndarray:
        """One number per row, the same for equal rows."""
        if self.sparse is None:
            return hash_rows(self.values)
        cells = _mix(_mix(self.sparse.indices.astype(np.uint64) + np.uint64(1)) ^ _bits(self.sparse.data))
        return np.diff(np.append(np.uint64(0), cells.cumsum())[self.sparse.indptr])

    def named(self, columns: Any) -> list[str]:
        return [self.names[column] for column in columns]


def pick(rows: np.ndarray, most: int) -> np.ndarray:
    """At most that many of the rows, in order, and the same ones every time."""
    return rows if len(rows) <= most else rows[np.sort(np.random.default_rng(0).choice(len(rows), most, False))]


def hash_rows(values: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row, in which NaN equals NaN and -0.0 equals 0.0."""
    hashes = np.zeros(len(values), np.uint64)
    for start in range(0, len(values), 1 << 14):  # a block that stays in the cache
        block = hashes[start : start + (1 << 14)]
        for column in values[start : start + (1 << 14)].T:
            block[:] = _mix(block ^ _bits(column))
    return hashes


def hash_cells(values: np.ndarray) -> np.ndarray:
    hashes = np.empty(values.shape, np.uint64)
    for start in range(0, len(values), 1 << 11):
        hashes[start : start + (1 << 11)] = _mix(_bits(values[start : start + (1 << 11)]))
    return hashes


def _bits(values: np.ndarray) -> np.ndarray:
    plain = np.add(values, 0.0, dtype=np.float64)
    plain[plain != plain] = np.nan
    return plain.view(np.uint64)


def _mix(bits: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(1)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def as_frame(table: Any) -> pd.DataFrame:
    """NumPy, pandas or Polars data as a pandas frame. Axes past the second are flattened."""
    if isinstance(table, pd.Series | pd.DataFrame):
        return pd.DataFrame(table)
    if type(table).__module__.startswith("polars"):
        return pd.DataFrame((table.collect() if hasattr(table, "collect") else table).to_pandas())
    if isinstance(table, list | tuple | dict):
        return pd.DataFrame(table)
    array = np.asarray(table)
    if array.ndim == 0:
        raise InputError(f"Expected a table or an array, and got {type(table).__name__}.")
    flat = array if array.dtype.names else array.reshape(len(array), int(np.prod(array.shape[1:])))
    return pd.DataFrame(flat, copy=False)


def is_sparse(table: Any) -> bool:
    return hasattr(table, "tocsr")


def as_features(table: Any) -> Features:
    if is_sparse(table):
        return _from_sparse(table)
    frame = as_frame(table)
    names = [str(name) for name in frame.columns]
    if all(isinstance(kind, np.dtype) and kind.kind == "f" for kind in frame.dtypes):
        values = frame.to_numpy(np.float32 if (frame.dtypes == np.float32).all() else np.float64)
        if not any(map(_counts_rows, values.T)):
            return Features(values, names, {}, [])

    values = np.empty(frame.shape, order="F")
    kept: list[str] = []
    row_ids, categories = [], {}
    for name, (_, column) in zip(names, frame.items(), strict=True):
        numbers, labels = _encode(column)
        is_text_id = labels is not None and len(names) > 1 and len(labels) == len(frame) and holds_row_ids(labels)
        is_named_id = is_named_like_an_id(name) and pd.Index(numbers).is_unique
        if is_text_id or is_named_id or (labels is None and _counts_rows(numbers)):
            row_ids.append(name)
            continue
        if labels is not None:
            categories[len(kept)] = pd.Index(labels)
        values[:, len(kept)] = numbers
        kept.append(name)
    return Features(values[:, : len(kept)], kept, categories, row_ids)


def _counts_rows(values: np.ndarray) -> bool:
    head = values[:100]
    whole = np.isfinite(head).all() and (head == head.round()).all() and np.isfinite(values).all()
    if not whole or not (values == values.round()).all() or np.abs(values).max() >= 2**63:
        return False
    column = pd.Series(values.astype(np.int64))
    return holds_row_ids(column) or _are_drawn_ids(column)


def _are_drawn_ids(column: pd.Series) -> bool:
    """Long numbers that never repeat and are spread evenly, as no amount is."""
    if len(column) < FEWEST_IDS or column.median() < 1e5 or not column.is_unique:
        return False
    return bool(
        np.abs(np.sort(column - column.min()) / np.ptp(column) - np.linspace(0, 1, len(column))).max()
        < 2 / len(column) ** 0.5
    )


def _encode(column: pd.Series) -> tuple[np.ndarray, pd.Series | None]:
    """A column as floats, and the labels behind them if they are codes."""
    column = column.infer_objects()
    if column.dtype == object and pd.api.types.infer_dtype(column) in (
        "mixed-integer-float",
        "decimal",
        "integer",
        "floating",
    ):
        column = column.astype("Float64")
    kind = column.dtype.kind
    if kind in "fb" or (kind in "iu" and not (column.astype("Float64").abs() >= 2**53).any()):
        return column.to_numpy(np.float64, na_value=np.nan), None
    try:
        codes, labels = pd.factorize(column, sort=kind in "mM")
    except TypeError:  # cells that are lists
        codes, labels = pd.factorize(column.map(repr))
    return np.where(codes < 0, np.nan, codes), pd.Series(labels.astype("str"))


def _from_sparse(table: Any) -> Features:
    matrix = table.tocsr().astype(np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    rows, columns = matrix.shape
    if rows * columns <= MOST_DENSE_CELLS // 10:
        return as_features(matrix.toarray())
    filled = np.bincount(matrix.indices, minlength=columns)
    fullest = np.sort(np.argsort(-filled, kind="stable")[: min(1000, max(10, MOST_DENSE_CELLS // 10 // rows))])
    return Features(matrix[:, fullest].toarray(), [str(column) for column in fullest], {}, [], matrix)
