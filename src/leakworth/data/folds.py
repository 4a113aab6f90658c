"""One split of a table's rows."""

from typing import Any, NamedTuple

import numpy as np

from leakworth.errors import InputError


class Fold(NamedTuple):
    """Row positions."""

    train: np.ndarray
    test: np.ndarray


def as_fold(train: Any, test: Any, rows: int) -> Fold:
    return Fold(as_positions(train, "train", rows), as_positions(test, "test", rows))


def as_positions(side: Any, name: str, rows: int) -> np.ndarray:
    """Row positions, from positions, a mask or a slice."""
    given = np.arange(rows)[side] if isinstance(side, slice) else np.asarray(side)
    if given.ndim != 1 or (given.size and given.dtype.kind not in "iub"):
        raise InputError(f"`{name}` must be a flat list of row positions, or a boolean mask.")
    if given.dtype.kind == "b" and len(given) != rows:
        raise InputError(f"The `{name}` mask has {len(given):,} entries for {rows:,} rows.")
    return np.flatnonzero(given) if given.dtype.kind == "b" else given.astype(np.intp)
