"""The zone in which a column's times were written, since the audit works in UTC."""

from datetime import UTC, tzinfo
from typing import Any

import pandas as pd

from leakworth.data.text import as_text

OFFSET = r"(?i)\d:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)\s*$"
PEEK = 1000  # rows; an offset that they miss changes how a time is written, and not when it is


def zone_of(times: pd.Series) -> tzinfo | None:
    """UTC where the offsets differ, as they do over a change of the clocks. None where the times name no zone."""
    if times.dtype.kind not in "OU":
        return getattr(times.dtype, "tz", None)
    offsets = as_text(times.iloc[:: 1 + len(times) // PEEK]).str.extract(OFFSET)[0].dropna().unique()
    if len(offsets) == 1:
        return pd.Timestamp(f"2000-01-01 00:00 {offsets[0].upper()}").tzinfo
    return UTC if len(offsets) else None


def in_zone(time: Any, zone: tzinfo | None) -> Any:
    """A time that is in UTC without saying so, on the clock of that zone."""
    return time.tz_localize(UTC).tz_convert(zone) if zone and time.tzinfo is None else time
