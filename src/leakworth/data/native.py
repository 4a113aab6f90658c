"""Rows and columns of `X` in the container that the user brought. Columns are counted as `as_frame` counts them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from leakworth.data.load import as_frame


def as_native(X: Any) -> Any:
    """`X` itself, unless its rows cannot be picked."""
    if hasattr(X, "tocsr"):
        return X.tocsr()
    if _is_polars(X):
        return X.collect() if hasattr(X, "collect") else X
    if isinstance(X, pd.DataFrame | pd.Series | list | tuple):
        return X
    return as_frame(X) if isinstance(X, dict) or hasattr(X, "to_pandas") else np.asarray(X)


def count_rows(X: Any) -> int | None:
    """None for what has no rows."""
    return len(X) if isinstance(X, list | tuple) else next(iter(getattr(X, "shape", ())), None)


def take_rows(X: Any, rows: np.ndarray) -> Any:
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def params_for(params: Mapping[str, Any], rows: np.ndarray, count: int) -> dict[str, Any]:
    """Those that have a value for each of `count` rows are cut to these rows, as `cross_validate` does."""
    return {name: take_rows(value, rows) if count_rows(value) == count else value for name, value in params.items()}


def take_columns(X: Any, columns: Sequence[int]) -> Any:
    if isinstance(X, pd.DataFrame):
        return X.iloc[:, columns]
    if _is_polars(X):
        return X[:, columns]
    if isinstance(X, list | tuple):
        return _as_list(as_frame(X).iloc[:, columns], X)
    return X[[X.dtype.names[at] for at in columns]] if X.dtype.names else X.reshape(len(X), -1)[:, columns]


def refilled(X: Any, column: int, rows: np.ndarray) -> Any:
    """A copy, of the same types, in which that column holds the values of those rows."""
    if isinstance(X, pd.Series):
        return X.iloc[rows].set_axis(X.index)
    if isinstance(X, pd.DataFrame):
        X = X.copy(deep=False)
        X.isetitem(column, X.iloc[rows, column].set_axis(X.index))
        return X
    if _is_polars(X):
        return X.with_columns(X.to_series(column)[rows]) if hasattr(X, "columns") else X[rows]
    if isinstance(X, list | tuple):
        frame = as_frame(X)
        return take_rows(X, rows) if frame.shape[1] == 1 else _as_list(refilled(frame, column, rows), X)
    if hasattr(X, "tocsr"):
        from scipy import sparse

        return sparse.hstack([X[:, :column], X[:, [column]][rows], X[:, column + 1 :]], "csr")
    X = X.copy()
    cells = X[X.dtype.names[column]] if X.dtype.names else X.reshape(len(X), -1)[:, column]
    cells[:] = cells[rows]
    return X


def _is_polars(X: Any) -> bool:
    return type(X).__module__.startswith("polars")


def _as_list(frame: pd.DataFrame, like: Sequence[Any]) -> list:
    if isinstance(like[0], dict):
        return [{key: cell for key, cell in row.items() if cell == cell} for row in frame.to_dict("records")]
    return frame.to_numpy(object).tolist()
