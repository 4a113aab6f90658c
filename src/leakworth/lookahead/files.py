"""A file's table, as a feature function expects it."""

from collections.abc import Collection

import pandas as pd

from leakworth.data.columns import find_column
from leakworth.data.read import typed
from leakworth.data.times import parse_times


def function_input(cells: pd.DataFrame, time: str, text: Collection[str] = ()) -> pd.DataFrame:
    """Numbers as numbers, the time column parsed, and the rows numbered from 0."""
    time = find_column(time, cells.columns)
    table = typed(cells.drop(columns=time), [find_column(name, cells.columns) for name in text])
    table.insert(
        cells.columns.get_loc(time), time, cells[time] if cells[time].dtype.kind == "M" else parse_times(cells[time])
    )
    return table.reset_index(drop=True)
