"""The input in time order. A cut is the number of rows that are in the past, and never divides a time."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from leakworth.data.times import parse_span, parse_times
from leakworth.errors import InputError, suggestion
from leakworth.lookahead.frames import column_of, flat, is_polars, library_of
from leakworth.lookahead.zones import in_zone, zone_of

MOST_KEY_ROWS = 20_000


def ticks(column: pd.Series) -> np.ndarray:
    """Times as plain NumPy values."""
    return (
        column if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufM" else parse_times(column)
    ).to_numpy()


class Timeline:
    def __init__(self, frame: Any, time: Any, entities: list[Any]) -> None:
        self.library = library_of(frame)
        self.frame, self.time, self.entities = self.library.private(frame), time, entities
        column = column_of(self.frame, time)
        if (
            column is None
            and not is_polars(frame)
            and isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex)
            and time in (None, "index")
        ):
            self.time, column = frame.index.name, pd.Series(frame.index)
        for name, found in [(time, column), *((name, column_of(self.frame, name)) for name in entities)]:
            if found is None:
                raise InputError(f"There is no column {name!r}. {suggestion(str(name), map(str, self.frame.columns))}")
        assert column is not None
        self.written, self.row_times = column, ticks(column)
        # As integers, dates compare several times faster. A missing one is then the smallest.
        plain = self.row_times.view(np.int64) if self.row_times.dtype.kind in "mM" else self.row_times
        self.order = None if (plain[1:] >= plain[:-1]).all() else np.argsort(plain, kind="stable")
        self.times = self.row_times if self.order is None else self.row_times[self.order]
        if len(self) and pd.isna(self.times[[0, -1]]).any():
            raise InputError(
                f"Row {pd.isna(self.row_times).argmax()} (from 0) has no time. Fill it in, or leave it out."
            )

    def __len__(self) -> int:
        return len(self.times)

    def rows(self, start: int, stop: int) -> slice | np.ndarray:
        """The positions of a stretch of time, in the input's own order."""
        return slice(start, stop) if self.order is None else np.sort(self.order[start:stop])

    def cut_after(self, places: Any) -> Any:
        """The cut just after the time of each place in time order."""
        return self.times.searchsorted(self.times[np.clip(places, 0, len(self) - 1)], "right")

    def cuts(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """Every cut inside a stretch."""
        times = self.times[start:stop]
        return start + 1 + np.flatnonzero(times[1:] != times[:-1])

    def steps_between(self, earlier: Any, later: Any) -> int:
        """How many of the input's times come after one time, up to another."""
        return int(np.diff(self._distinct.searchsorted([earlier, later], "right"))[0])

    def show(self, time: Any) -> Any:
        return self.show_all(np.array([time]))[0]

    def show_all(self, times: np.ndarray) -> list[Any]:
        """Times as the user would write them."""
        return [in_zone(time, self._zone) for time in pd.Index(times)]

    def known_until(self, time: Any, delay: Any) -> Any:
        """The latest time whose delayed values are known at `time`. For dates, a whole number counts time steps."""
        if self.times.dtype.kind == "M" and str(delay).isdecimal():
            step = self._distinct.searchsorted(time) - int(delay)
            return self._distinct[step] if step >= 0 else self.times[0] - np.timedelta64(1, "D")
        return time - parse_span(delay, pd.Series(self.times[:1]))

    @cached_property
    def keys(self) -> list[Any]:
        """The columns that tell rows of one time apart: the given entities, or else the fewest that do it."""
        if self.entities or not (self.times[1:] == self.times[:-1]).any():
            return self.entities
        rows = self.rows(0, self.cut_after(MOST_KEY_ROWS))
        table, keys = flat(self.library.take(self.frame, rows)), list[Any]()
        joint = pd.factorize(self.row_times[rows])[0]
        candidates = [name for name in table if name != str(self.time) and pd.api.types.is_scalar(table[name].iloc[0])]
        for name in sorted(candidates, key=lambda name: (table[name].dtype.kind == "f", table[name].nunique())):
            codes = pd.factorize(table[name], use_na_sentinel=False)[0]
            finer = pd.factorize(joint * (codes.max() + 1) + codes)[0]
            if finer.max() + 1 == len(finer) and table[name].dtype.kind != "f":
                return [name]
            if finer.max() > joint.max():
                keys, joint = [*keys, name], finer
        return keys

    @cached_property
    def _zone(self) -> Any:
        kind = self.frame.schema[self.time] if is_polars(self.frame) else None
        return getattr(kind, "time_zone", None) or zone_of(self.written)

    @cached_property
    def _distinct(self) -> np.ndarray:
        return self.times[np.append(0, self.cuts())]
