"""Columns of Python values, as a workbook or JSON holds them: each cell has a type of its own."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pandas as pd

from leakworth.data.numbers import may_be_numeric
from leakworth.data.text import as_text

EXACT = 2**53  # a float holds every smaller integer


def value_column(values: Sequence[Any]) -> pd.Series:
    """Numbers if all are, so that no decimal mark is ever guessed for them; or else text. None is missing."""
    column, kinds = pd.Series(values, dtype=object), set(map(type, values)) - {type(None)}
    if kinds == {int} and all(-(2**63) <= value < 2**63 for value in column.dropna()):
        return floats_if_exact(column.astype("Int64")) if column.hasnans else column.astype("int64")
    if float in kinds and kinds <= {int, float} and all(abs(value) < EXACT for value in values if type(value) is int):
        return column.astype("float64")
    if kinds == {bool} and not column.hasnans:
        return column.astype(bool)
    text = as_text(column)
    text = text.mask(text == "")
    if float in kinds and may_be_numeric(text):
        is_float = [type(value) is float for value in values]
        text[is_float] = column[is_float].map(_without_mark)
    return text


def floats_if_exact(column: pd.Series) -> pd.Series:
    """Integers with gaps as floats, as from a CSV, unless they are long enough for neighbours to merge."""
    if column.dtype.kind not in "iu":
        return column
    floats = column.astype("float64")
    return column if (floats.abs() >= EXACT).any() else floats


def _without_mark(number: float) -> str:
    """1.234 as 1234e-3, which means the same beside decimal commas."""
    decimal = Decimal(repr(number))
    exponent = decimal.as_tuple().exponent
    return f"{decimal.scaleb(-exponent):f}e{exponent}" if isinstance(exponent, int) else repr(number)
