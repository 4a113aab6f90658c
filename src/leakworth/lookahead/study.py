"""A study's table, through its feature function if it has one."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from leakworth.data.functions import load_function
from leakworth.data.load import Given
from leakworth.data.prepare import make_table
from leakworth.data.read import typed
from leakworth.data.table import Table
from leakworth.data.text import find_column
from leakworth.data.times import parse_times
from leakworth.errors import reading
from leakworth.lookahead.known import known_features
from leakworth.lookahead.report import Lookahead
from leakworth.lookahead.zones import zone_of
from leakworth.settings.data import Data


def study_table(given: Given, data: Data) -> tuple[Table, Lookahead | None]:
    """A frame from Python reaches the function as it is, in `given.native`."""
    if not (function := data.feature_function):
        return make_table(given, data, to_fit=True), None
    frame, cells = given.native, given.cells
    with reading(given.origin):
        data = data.model_copy(update={"time": [find_column(data.time[0], cells.columns)]})
        zone = zone_of(cells[data.time[0]])
        if frame is None:
            ids = [name for name in (*(group.column for group in data.group), *data.categorical) if name in cells]
            frame = function_input(cells, data.time[0], ids)
            cells = frame.set_axis(cells.index)
        known, report, note = known_features(frame, cells, data, load_function(function))
    report = report.told(function if isinstance(function, str) else "", given.origin, zone)
    return replace(make_table(Given(known, given.origin, notes=given.notes), data, to_fit=True), lookahead=note), report


def function_input(cells: pd.DataFrame, time: str, text: Collection[str] = ()) -> pd.DataFrame:
    """A file's cells as a function expects them: numbers as numbers, the times parsed, and the rows numbered from 0."""
    table = typed(cells.drop(columns=time), text)
    times = cells[time] if cells[time].dtype.kind == "M" else parse_times(cells[time])
    table.insert(cells.columns.get_loc(time), time, times)
    return table.reset_index(drop=True)
