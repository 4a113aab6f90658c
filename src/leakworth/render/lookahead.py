"""A look-ahead audit as text."""

from leakworth.lookahead.findings import ADVICE, as_findings
from leakworth.lookahead.report import Lookahead
from leakworth.render.markdown import printable


def headline(report: Lookahead) -> str:
    leaking, clean = len(report.breached_columns), len(report.clean_columns)
    if report.passed:
        return f"PASSED: no look-ahead in {clean:,} columns"
    return f"FAILED: look-ahead in {leaking:,} of {leaking + clean:,} columns (score {report.leakage_score:.2g})"


def lookahead_text(report: Lookahead) -> str:
    lines = [headline(report), report.coverage]
    for leak, finding in zip(report.breached_columns, as_findings(report), strict=True):
        lines += ["", f"{leak.severity} {finding.summary}", f"  Effect size {leak.effect_size:.2g}; {finding.example}."]
    return "\n".join(map(printable, lines + ["", ADVICE] * (not report.passed)))
