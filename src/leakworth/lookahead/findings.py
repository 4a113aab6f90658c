"""Look-ahead in the form of every other audit's findings."""

from leakworth.checks.findings import Finding, Severity
from leakworth.errors import counted
from leakworth.lookahead.report import ColumnLeakMeta, Lookahead

REMEDIES = {  # by the likely cause
    "rows kept or dropped according to later rows": "choose rows by what was known at their own time",
    "the number or the times of later rows": "count from the start, and not from the end or the whole length",
    "a global statistic": "use an expanding or a rolling statistic",
    "a value used before it is known": "shift the input by its delay",
    "a backward fill or an interpolation": "fill forward",
    "an aggregate over a period or a group that has not ended": "use a running figure, or the period before",
    "a centred window": "end the window at the row",
    "a window that reaches both ways": "end the window at the row",
    "a window that looks forward": "end the window at the row",
    "a negative shift": "shift the other way",
}


def scope(report: Lookahead) -> str:
    """What was audited, and at which cuts."""
    on = f" on {report.origin}" if report.origin else ""
    return f"Audited {report.function}{on}. {report.coverage}" if report.function else report.coverage


def hint(leak: ColumnLeakMeta) -> str:
    reach = f"{counted(leak.horizon, 'row')} ahead" if leak.horizon else "the whole series"
    through = f" through {', '.join(leak.source_columns)}" if leak.source_columns else ""
    return f"reads {reach}{through}; likely cause: {leak.likely_cause}"


def _advice(leak: ColumnLeakMeta) -> str:
    how = f": {REMEDIES[leak.likely_cause]}" if leak.likely_cause in REMEDIES else ""
    return f"Compute it from the past only{how}. If it is a label, name it among the columns to ignore."


def as_findings(report: Lookahead) -> list[Finding]:
    """Each is certain, and so CRITICAL. A column's own `severity` only sizes its change."""
    return [
        Finding(
            "lookahead",
            Severity.CRITICAL,
            f"{leak.column_name} {hint(leak)}.",
            _advice(leak),
            columns=[leak.column_name],
            counts={"effect_size": leak.effect_size, "pct_rows_changed": leak.pct_rows_changed},
            example=f"cutting after {leak.cut} changes it; it is first affected at {leak.first_leaky_timestamp}",
        )
        for leak in report.breached_columns
    ]
