"""Run the feature function on the input with its future removed or altered."""

import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leakworth.errors import InputError, suggestion
from leakworth.lookahead.alter import altered
from leakworth.lookahead.frames import as_result, column_of, flat
from leakworth.lookahead.outputs import ROWS, Change, Output, aligned, differences, unequal
from leakworth.lookahead.timeline import Timeline

GLANCE = 20_000


class FunctionError(Exception):
    """The feature function raised."""


class Probe(NamedTuple):
    """A cut inside a stretch of the input. All three count rows in time order."""

    start: int
    cut: int
    stop: int


@dataclass
class Prober:
    timeline: Timeline
    function: Callable[[Any], Any]
    mode: str = "truncate"
    ignored: Collection[Any] = ()
    delays: Mapping[Any, Any] = field(default_factory=dict)
    floor: float | None = None
    seed: int = 0
    _hidden: Collection[Any] = ()
    _latest: tuple[tuple[int, int], Output] | None = None

    def __post_init__(self) -> None:
        columns = self.timeline.frame.columns
        for name in self.delays:
            if name not in columns:
                raise InputError(f"There is no column {name!r} to delay. {suggestion(str(name), map(str, columns))}")
        self.result = self.call(self.timeline.library.take(self.timeline.frame, slice(0, len(self.timeline))))
        self.unhidden = self.whole = self._output(self.result, self.timeline.rows(0, len(self.timeline)))
        # A late column that the function only hands on is its input, not one of its features.
        self._hidden = [*self.ignored, *(name for name in self.delays if self.hands_on(str(name)))]
        if self._hidden:
            self.whole = self._output(self.result, self.whole.rows)

    def call(self, frame: Any) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                result = self.function(self.timeline.library.given(frame))
                return result, as_result(result, ())
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in Polars is no Exception
            raise FunctionError(f"{type(error).__name__}: {error}") from error

    def run(
        self, start: int, stop: int, changes: Mapping[Any, np.ndarray] | None = None, mode: str = "noise"
    ) -> Output:
        """The output for a stretch. `changes` gives the rows to alter in each column, as a mask over the stretch."""
        timeline, rows = self.timeline, self.timeline.rows(start, stop)
        frame, random = timeline.library.take(timeline.frame, rows), np.random.default_rng([self.seed, start, stop])
        for mask in {id(mask): mask for mask in (changes or {}).values()}.values():
            names = [name for name, own in (changes or {}).items() if own is mask]
            new = {name: None if mode == "nullify" else altered(column_of(frame, name), mode, random) for name in names}
            frame = timeline.library.replace(frame, mask, new)
        return self._output(self.call(frame), rows)

    def reference(self, start: int, stop: int) -> Output:
        if (start, stop) == (0, len(self.timeline)):
            return self.whole
        if self._latest is None or self._latest[0] != (start, stop):
            self._latest = (start, stop), self.run(start, stop)
        return self._latest[1]

    def without_future(self, probe: Probe, mode: str, late: str = "noise") -> Output:
        """The output when nothing after the cut is known. Values that are not yet known at the cut get `late`."""
        time, stop = self.timeline.times[probe.cut - 1], probe.cut if mode == "truncate" else probe.stop
        if mode == "truncate" and not self.delays:
            return self.run(probe.start, stop)
        times = self.timeline.row_times[self.timeline.rows(probe.start, stop)]
        changes = {} if mode == "truncate" else dict.fromkeys(self.alterable, times > time)
        changes |= {name: times > self.timeline.known_until(time, delay) for name, delay in self.delays.items()}
        return self.run(probe.start, stop, changes, late if mode == "truncate" else mode)

    def changes(self, probe: Probe) -> dict[str, Change]:
        """How the past changes when the future goes."""
        reference, time = self.reference(probe.start, probe.stop), self.timeline.times[probe.cut - 1]
        changes = self.compare(reference, self.without_future(probe, self.mode), time)
        if reference.has_time and len(between := reference.between(time, self.timeline.times[probe.cut])):
            # Rows that the function adds inside a pause go with the future, so the future is altered instead.
            near = self._near(probe)
            other = self.without_future(near, "noise")
            changes = self.compare(self.run(near.start, near.stop), other, between.max()) | changes
        return (
            self._behind_rows(probe, changes) if ROWS in changes and self.mode in ("truncate", "nullify") else changes
        )

    def compare(self, one: Output, other: Output, time: Any = None) -> dict[str, Change]:
        if one.continues(other, self.timeline.times[-1] if time is None else time):
            return {}
        return differences(one.until(time), other.until(time), self.keys, self.floor)

    @cached_property
    def alterable(self) -> list[Any]:
        fixed = {str(self.timeline.time), *(str(key) for key in self.timeline.entities or self.timeline.keys[:1])}
        fixed -= {name for name in fixed - {str(self.timeline.time)} if self._input[name].dtype.kind == "f"}
        return [name for name in self.timeline.frame.columns if str(name) not in fixed]

    @cached_property
    def keys(self) -> list[str]:
        """The input's keys that come out as they went in, so that rows can be matched by them."""
        keys = [str(key) for key in self.timeline.keys if str(key) in self.unhidden.table]
        return [
            key
            for key in keys
            if self.unhidden.table[key].head(GLANCE).isin(self._column(key)).all() and self._keeps_times(key)
        ]

    def hands_on(self, name: str) -> bool:
        """Whether an output column is the input column of that name."""
        if name not in self.unhidden.table or name not in self._input:
            return False
        output = self.unhidden.until(self._input.index[-1])
        partner = aligned(output, self._input, self.keys)[0]
        return not unequal(output[name][partner >= 0], self._input[name].iloc[partner[partner >= 0]])[0].any()

    def _keeps_times(self, key: str) -> bool:
        output = self.unhidden.until(self._input.index[-1])
        is_new_time = ~output.index.isin(self._input.index)
        is_label = output[key].dtype.kind not in "iuf" or key in map(str, self.timeline.entities)
        return is_label or is_new_time.any() or bool((aligned(output, self._input, [key])[0] >= 0).mean() > 0.5)

    def _column(self, name: str) -> pd.Series:
        return next(
            column_of(self.timeline.frame, key) for key in [*self.timeline.frame.columns, name] if str(key) == name
        )

    @cached_property
    def _input(self) -> pd.DataFrame:
        """The first rows of the input, in the form of an output's table."""
        timeline = self.timeline
        rows = timeline.rows(0, timeline.cut_after(GLANCE))
        table = flat(timeline.library.take(timeline.frame, rows))
        return table.set_axis(timeline.row_times[rows]).sort_index(kind="stable")

    def _output(self, result: tuple[Any, Any], rows: slice | np.ndarray) -> Output:
        return Output(as_result(result[1], self._hidden), self.timeline, rows)

    def _near(self, probe: Probe) -> Probe:
        return probe._replace(stop=min(probe.stop, self.timeline.cut_after(2 * probe.cut - probe.start + 1000)))

    def _behind_rows(self, probe: Probe, changes: dict[str, Change]) -> dict[str, Change]:
        """Rows vanish when a function drops those that lack a future value. Altering the future shows whose."""
        time, hidden = self.timeline.times[probe.cut - 1], self._hidden
        near = self._near(probe)
        try:
            self._hidden = [name for name in hidden if name not in self.ignored]
            times = self.timeline.row_times[self.timeline.rows(near.start, near.stop)]
            reference, behind = self.run(near.start, near.stop), dict[str, Change]()
            for other in (
                self.without_future(near, "noise"),
                self.without_future(near, "sign_flip"),
                self.run(near.start, near.stop, dict.fromkeys(self.alterable, times > time), "push"),
            ):
                behind = self.compare(reference, other, time) | behind
        except FunctionError:
            return changes
        finally:
            self._hidden = hidden
        labels = {name: behind.pop(name) for name in map(str, self.ignored) if name in behind}
        lost = changes[ROWS].times
        is_explained = ROWS not in behind and (behind or (self.ignored and self._is_tail(probe, lost, bool(labels))))
        return behind | {name: change for name, change in changes.items() if name != ROWS or not is_explained}

    def _is_tail(self, probe: Probe, lost: np.ndarray, labels_moved: bool) -> bool:
        """Whether the lost rows are those at the end that have no label yet, as the whole input loses too."""
        output, given = self.whole.times, self.timeline.times
        short = self.timeline.steps_between(output.max(), given[-1]) if len(output) else 0
        return labels_moved or self.timeline.steps_between(lost[0], given[probe.cut - 1]) < short
