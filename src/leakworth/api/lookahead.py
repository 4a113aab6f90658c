"""The look-ahead audit from Python."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from leakworth.api.reports import AuditReport, TemporalLeakageError
from leakworth.lookahead.audit import Examiner
from leakworth.lookahead.report import Lookahead


class TemporalAudit(Examiner):
    """Finds the features at a time that depend on later rows. The frame is never changed.

    Parameters
    ----------
    mode : "truncate" removes the future. "noise", "sign_flip" and "nullify" alter it, and miss uses of its length.
    random_seed : for the choice of cuts and for the noise.
    delta_threshold : changes this small do not count. By default the tolerance follows each column's scale.
    leakage_threshold : `check` raises if the score is past it. At 1.1 it always returns.
    ignore_columns : labels, which may look ahead.
    cuts : "all", a number of evenly spaced cuts, a list of times, or "auto": all on a small input, and else a budget.
    known_after : for each input that is known only later, the delay.
    entity_col : names the series of a panel, where they cannot be told from the data.

    Examples
    --------
    >>> import leakworth as lw, numpy as np, pandas as pd
    >>> prices = pd.DataFrame({"day": range(30), "close": np.random.default_rng(0).random(30)})
    >>> lw.TemporalAudit().check(prices, "day", lambda df: df.assign(mean=df["close"].rolling(5).mean())).passed
    True
    """

    def check(self, df: Any, timestamp_col: Any, pipeline_fn: Callable[[Any], Any]) -> AuditReport:
        """Audit `pipeline_fn`, which builds features from `df`, a pandas or Polars frame with that time column.

        Returns the `AuditReport`. Raises `TemporalLeakageError` for a leak, and `InconclusiveAuditError` if the
        function could not be tested.
        """
        return self._judged(self.examine(df, timestamp_col, pipeline_fn)[0])

    def _judged(self, found: Lookahead) -> AuditReport:
        if (report := AuditReport.extending(found)).leakage_score > self.leakage_threshold:
            raise TemporalLeakageError(report)
        return report


def temporal_audit(timestamp_col: Any, **settings: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a feature function audit itself on every call, so that it never returns features that look ahead.

    Parameters
    ----------
    timestamp_col : the time column of the function's first argument.
    **settings : those of `TemporalAudit`.

    Returns
    -------
    A decorator. The function then returns its features as before, or raises as `TemporalAudit.check` does.

    Examples
    --------
    >>> import leakworth as lw, pandas as pd
    >>> @lw.temporal_audit("day")
    ... def build(df):
    ...     return df.assign(lag=df["close"].shift(1))
    >>> build(pd.DataFrame({"day": [1, 2, 3], "close": [7.0, 9.0, 8.0]}))["lag"].tolist()
    [nan, 7.0, 9.0]
    """
    audit = TemporalAudit(**settings)

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def audited(*args: Any, **kwargs: Any) -> Any:
            bound = inspect.signature(function).bind(*args, **kwargs)
            name = next(name for name in bound.arguments if name not in ("self", "cls"))

            @functools.wraps(function)
            def on(frame: Any) -> Any:
                bound.arguments[name] = frame
                return function(*bound.args, **bound.kwargs)

            found, prober = audit.examine(bound.arguments[name], timestamp_col, on)
            audit._judged(found)
            return prober.result[0]

        return audited

    return decorate
