"""Where to cut a long input: many short prefixes, a few long ones, and short stretches around what stands out."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from leakworth.lookahead.frames import column_of, flat
from leakworth.lookahead.probe import FunctionError, Probe, Prober
from leakworth.lookahead.timeline import Timeline

ALL_STEPS, ALL_ROWS = 1000, 1_000_000  # an input gets every cut if there are so few, with so few rows in all
ROW_BUDGET = 600_000  # for the short prefixes
IN_A_ROW, SCATTERED, REACH = 100, 100, 3000  # short prefixes, and how far in they lie
MOST_EVENTS, MARGIN = 30, 100  # stretches, and the time steps on each side of their event
GLANCE = 100_000


def every_cut(timeline: Timeline) -> list[Probe]:
    return [Probe(0, int(cut), len(timeline)) for cut in timeline.cuts()]


def evenly_spaced(timeline: Timeline, count: int) -> list[Probe]:
    places = (np.arange(1, count + 1) * len(timeline)) // (count + 1)
    return [
        Probe(0, int(cut), len(timeline)) for cut in np.unique(timeline.cut_after(places - 1)) if cut < len(timeline)
    ]


def is_small(timeline: Timeline) -> bool:
    return len(timeline) <= ALL_ROWS // 2 and len(cuts := timeline.cuts()) <= ALL_STEPS and cuts.sum() <= ALL_ROWS


def chosen_cuts(prober: Prober) -> list[Probe]:
    timeline, random = prober.timeline, np.random.default_rng(prober.seed)
    rows, start = len(timeline), _warm_up(prober)
    width = max(1, int(np.mean(np.diff(timeline.cuts(0, GLANCE // 10), prepend=0, append=min(rows, GLANCE // 10)))))
    early = timeline.cuts(start, start + width * REACH)
    scattered = random.choice(early, min(len(early), SCATTERED), replace=False) if len(early) else early
    short = pd.unique(
        np.concatenate([timeline.cuts(0, 3 * width + 1), *zip(early[:IN_A_ROW], scattered, strict=False)])
    )
    short = short[: max(30, short.cumsum().searchsorted(ROW_BUDGET))]
    # Altering a future costs as much as the future is long, so a short prefix gets a short one.
    probes = [
        Probe(0, int(cut), rows if prober.mode == "truncate" else int(timeline.cut_after(cut + width * MARGIN)))
        for cut in short
    ]

    shares = random.uniform(0.9, 1.1, 8) * 0.5 ** np.arange(1, 9)
    long = timeline.cut_after((rows * shares[: 8 if prober.mode == "truncate" else 1]).astype(int))
    last = timeline.times.searchsorted(timeline.times[-1])
    probes += [Probe(0, int(cut), rows) for cut in [*long, last]]

    events = pd.unique(np.fromiter(chain(_in_time(timeline), *_in_columns(timeline, random)), int))
    margin = max(start, width * MARGIN)
    for place in events[: min(MOST_EVENTS, max(8, ROW_BUDGET // (4 * margin)))]:
        begin = timeline.times.searchsorted(timeline.times[max(place - margin, 0)])
        around = timeline.times.searchsorted(timeline.times[place]), timeline.cut_after(place)
        probes += [Probe(int(begin), int(cut), int(timeline.cut_after(place + width * MARGIN))) for cut in around]
    return [probe for probe in dict.fromkeys(probes) if probe.start < probe.cut < probe.stop]


def _warm_up(prober: Prober) -> int:
    """The rows that the function needs before it runs, and before its features have values."""
    timeline, whole = prober.timeline, prober.whole
    known = flat(whole.frame[: GLANCE // 10]).notna().to_numpy()
    first = known.argmax(0).max(initial=0)
    rows = int(timeline.times.searchsorted(whole.times[first])) if len(known) and whole.is_in_order else 0
    while rows < len(timeline) // 2:
        try:
            prober.run(0, timeline.cut_after(rows + 8))
            break
        except FunctionError:
            rows = 2 * rows + 16
    return min(rows, len(timeline) // 2)


def _in_time(timeline: Timeline) -> Iterator[int]:
    """The first row after the longest early pause, and of a new hour, day, week, month, quarter and year."""
    times = timeline.times
    yield int(np.diff(times[:GLANCE]).argmax()) + 1
    if times.dtype.kind == "M":
        first = timeline.show(times[0])
        for period in "hDWMQY":
            boundary = (first.tz_localize(None).to_period(period) + 1).start_time - (
                first.utcoffset() or pd.Timedelta(0)
            )
            if (place := times.searchsorted(boundary.to_datetime64().astype(times.dtype))) < len(times):
                yield int(place)


def _in_columns(timeline: Timeline, random: np.random.Generator) -> tuple[list[int], list[int], list[int]]:
    """Places in time order that hold a gap, a rare value, or an extreme."""
    gaps, rare, extremes = [], [], []
    for name in timeline.frame.columns:
        column = column_of(timeline.frame, name)
        if name == timeline.time or column is None:
            continue
        column = column if timeline.order is None else column.iloc[timeline.order]
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
            values = column.to_numpy()
            has_gaps = np.isnan(values[top := values.argmax()])  # the first gap, if there is one
            is_filled = not has_gaps or not np.isnan(values).all()
            extremes += (
                [np.nanargmax(values) if has_gaps else top, np.nanargmin(values) if has_gaps else values.argmin()]
                if is_filled
                else []
            )
        else:
            has_gaps = column.hasnans
        if has_gaps:
            missing = np.flatnonzero(column.isna())
            gaps += [missing[0], *random.choice(missing, 2)]
        if pd.api.types.is_scalar(column.iloc[0]) and len(pd.unique(column.iloc[:500])) < 100:
            codes = pd.factorize(column.iloc[: 10 * GLANCE], use_na_sentinel=False)[0]
            rare += [int(np.argmax(codes == code)) for code in np.argsort(np.bincount(codes))[:2]]
    return gaps, rare, list(random.permutation(extremes))
