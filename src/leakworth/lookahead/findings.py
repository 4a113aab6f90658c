"""Look-ahead in the form of every other audit's findings."""

from leakworth.checks.findings import Finding, Severity
from leakworth.lookahead.report import ColumnLeakMeta, Lookahead

ADVICE = "Compute it from the past only. If it is a label, name it among the columns to ignore."


def hint(leak: ColumnLeakMeta) -> str:
    reach = f"{leak.horizon:,} {'row' if leak.horizon == 1 else 'rows'} ahead" if leak.horizon else "the whole series"
    through = f" through {', '.join(leak.source_columns)}" if leak.source_columns else ""
    return f"reads {reach}{through}; likely cause: {leak.likely_cause}"


def as_findings(report: Lookahead) -> list[Finding]:
    return [
        Finding(
            "lookahead",
            Severity.CRITICAL,
            f"{leak.column_name} {hint(leak)}.",
            ADVICE,
            columns=[leak.column_name],
            counts={"effect_size": leak.effect_size, "pct_rows_changed": leak.pct_rows_changed},
            example=f"cutting after {leak.cut} changes it; it is first affected at {leak.first_leaky_timestamp}",
        )
        for leak in report.breached_columns
    ]
