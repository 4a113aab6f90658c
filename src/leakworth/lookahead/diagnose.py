"""Describe a leaking column: how much, how far ahead, through which input, and likely why."""

from contextlib import suppress

import numpy as np
import pandas as pd

from leakworth.lookahead.frames import column_of
from leakworth.lookahead.outputs import ROWS, Change
from leakworth.lookahead.probe import FunctionError, Prober
from leakworth.lookahead.report import ColumnLeakMeta

MOST_SOURCES = 200
ENOUGH_STEPS = 30  # before a reach back to the first row means the whole series


def diagnose(prober: Prober, name: str, by_cut: dict[int, Change]) -> ColumnLeakMeta:
    timeline, times = prober.timeline, prober.timeline.times
    reaches = {
        cut: max(timeline.steps_between(change.times[0], times[cut - 1]), 0) + 1 for cut, change in by_cut.items()
    }
    steps = {cut: timeline.steps_between(times[0], times[cut - 1]) + 1 for cut in by_cut}
    # Rounding hides a global statistic's pull on the oldest rows at some cuts, so a long reach at any late one counts.
    longest = max(steps.values())
    is_global = any(steps[cut] >= max(ENOUGH_STEPS, longest / 4) and reaches[cut] > 0.8 * steps[cut] for cut in by_cut)
    is_global &= max(reaches.values()) > 0.2 * longest
    settled = min(2 * longest // 3, 2 * ENOUGH_STEPS)  # past any warm-up, and with rows after it to show a window
    cut = min(by_cut, key=lambda cut: (steps[cut] < settled, -min(reaches[cut], 5), cut))
    sources = _sources(prober, name, cut)
    deltas = np.concatenate([change.deltas[:: max(1, len(change.deltas) // 1000)] for change in by_cut.values()])
    sizes = deltas[~np.isnan(deltas)]
    column = prober.whole.table.get(name)
    spread = (
        0
        if not len(sizes) or column is None
        else pd.to_numeric(column).astype(float).replace([np.inf, -np.inf], np.nan).std()
    )
    effects = np.nan_to_num(deltas / spread, nan=1) if spread > 0 else np.ones(1)
    return ColumnLeakMeta(
        column_name=name,
        first_leaky_timestamp=timeline.show(min(change.times[0] for change in by_cut.values())),
        mean_absolute_delta=float(sizes.mean()) if len(sizes) else 0.0,
        max_delta=float(max(np.nan_to_num(change.deltas).max() for change in by_cut.values())),
        pct_rows_changed=100 * len(by_cut[cut].times) / by_cut[cut].compared,
        effect_size=float(np.clip(effects.mean(), 1e-12, 1)),
        horizon=None if is_global else max(reaches.values()),
        source_columns=[str(source) for source in sources],
        likely_cause=_cause(prober, name, cut, by_cut, reaches, sources, is_global),
        cut=timeline.show(times[cut - 1]),
    )


def _moved(prober: Prober, name: str, cut: int, source: object, mode: str, one_step: bool = False) -> np.ndarray:
    """The times at which a column changes when one input's future is altered, or only its next step."""
    timeline = prober.timeline
    stop = len(timeline) if len(timeline) < 20_000 else int(timeline.cut_after(2 * cut + 1000))
    times, now = timeline.row_times[timeline.rows(0, stop)], timeline.times[cut - 1]
    known = timeline.known_until(now, prober.delays[source]) if source in prober.delays else now
    with suppress(FunctionError):
        other = prober.run(0, stop, {source: times == timeline.times[cut] if one_step else times > known}, mode)
        if change := prober.compare(prober.reference(0, stop), other, None if one_step else now).get(name):
            return np.unique(change.times)
    return times[:0]


def _sources(prober: Prober, name: str, cut: int) -> list[object]:
    for mode in ("noise", "push", "nullify"):
        if found := [
            source for source in prober.alterable[:MOST_SOURCES] if len(_moved(prober, name, cut, source, mode))
        ]:
            return found
    return []


def _cause(
    prober: Prober,
    name: str,
    cut: int,
    by_cut: dict[int, Change],
    reaches: dict[int, int],
    sources: list,
    is_global: bool,
) -> str:
    timeline = prober.timeline
    if name == ROWS:
        return "rows kept or dropped according to later rows"
    if not sources:
        return "the number or the times of later rows"
    if is_global:
        return "a global statistic"
    if any(source in prober.delays for source in sources):
        return "a value used before it is known"
    changed = np.concatenate([change.times for change in by_cut.values()])
    for source in sources:
        gaps = timeline.row_times[pd.isna(np.asarray(column_of(timeline.frame, source)))]
        if np.isin(changed, gaps).all():
            return "a backward fill or an interpolation"
    late = [
        reach
        for at, reach in reaches.items()
        if timeline.steps_between(timeline.times[0], timeline.times[at - 1]) >= max(reaches.values())
    ]
    if late and np.mean(np.array(late) == max(late)) < 0.6:
        return "an aggregate over a period or a group that has not ended"
    moved, now = _moved(prober, name, cut, sources[0], "push", one_step=True), timeline.times[cut]
    before, after = (moved < now).sum(), (moved > now).sum()
    if before and after:
        return "a centred window" if abs(before - after) <= 1 else "a window that reaches both ways"
    return "a negative shift" if before == 1 else "a window that looks forward"
