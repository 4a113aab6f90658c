"""What a look-ahead audit finds."""

from datetime import tzinfo
from typing import Annotated, Any, Self

from pydantic import PlainSerializer, computed_field

from leakworth.data.records import Record
from leakworth.lookahead.zones import in_zone

SEVERITIES = [(0.15, "LOW"), (0.40, "MEDIUM"), (0.75, "HIGH"), (float("inf"), "CRITICAL")]

Time = Annotated[
    Any, PlainSerializer(lambda time: time if isinstance(time, int | float) else str(time), when_used="json")
]


class ColumnLeakMeta(Record):
    """One column that reads the future. The sizes are taken over the rows that the leak reaches.

    Attributes
    ----------
    column_name, source_columns, likely_cause : which feature leaks, through which inputs, and probably why.
    horizon : how many time steps ahead it reads, or None for the whole series.
    first_leaky_timestamp, cut : the first time affected, and the last time to keep to reproduce the leak.
    mean_absolute_delta, max_delta, pct_rows_changed : how much the past changes, and in what part of its rows.
    effect_size : the mean change over the column's SD, capped at 1; a value that appears or vanishes counts 1.
    severity : "LOW", "MEDIUM", "HIGH" or "CRITICAL", by the effect size. As a finding, every leak is CRITICAL.

    Examples
    --------
    >>> import leakworth as lw, numpy as np, pandas as pd
    >>> prices = pd.DataFrame({"day": range(30), "close": np.random.default_rng(0).random(30)})
    >>> audit = lw.TemporalAudit(leakage_threshold=1.1)
    >>> (leak,) = audit.check(prices, "day", lambda df: df.assign(soon=df["close"].shift(-2))).breached_columns
    >>> leak.column_name, leak.horizon, leak.source_columns
    ('soon', 2, ['close'])
    """

    column_name: str
    first_leaky_timestamp: Time
    mean_absolute_delta: float
    max_delta: float
    pct_rows_changed: float
    effect_size: float
    horizon: int | None
    source_columns: list[str]
    likely_cause: str
    cut: Time

    @computed_field  # type: ignore[prop-decorator]
    @property
    def severity(self) -> str:
        return next(name for limit, name in SEVERITIES if self.effect_size < limit)


class Lookahead(Record):
    format: int = 1
    breached_columns: list[ColumnLeakMeta]
    clean_columns: list[str]
    perturbation_mode: str
    evaluation_time: Time  # the cut that shows the worst leak, or else the middle one
    random_seed: int
    cuts: list[Time]  # the last time kept, for each cut that ran
    coverage: str  # those cuts in words
    span: tuple[Time, Time]  # the input's first and last time
    function: str = ""  # its name
    origin: str = ""  # the input's file, if it came from one

    def told(self, function: str, origin: str, zone: tzinfo | None) -> Self:
        """With the names that the user gave, and on the clock of a file whose times the function got in UTC."""
        leaks = [
            leak.model_copy(update={key: in_zone(getattr(leak, key), zone) for key in ("first_leaky_timestamp", "cut")})
            for leak in self.breached_columns
        ]
        times = {
            "breached_columns": leaks,
            "evaluation_time": in_zone(self.evaluation_time, zone),
            "cuts": [in_zone(cut, zone) for cut in self.cuts],
            "span": tuple(in_zone(end, zone) for end in self.span),
        }
        return self.model_copy(update={"function": function or self.function, "origin": origin, **times})

    @computed_field  # type: ignore[prop-decorator]
    @property
    def leakage_score(self) -> float:
        """The mean effect size of the breached columns: 0 only if there are none."""
        return sum(leak.effect_size for leak in self.breached_columns) / max(len(self.breached_columns), 1)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not self.breached_columns
