"""A look-ahead audit in words."""

from leakworth.errors import counted
from leakworth.lookahead.findings import as_findings, scope
from leakworth.lookahead.report import Lookahead
from leakworth.render.audit import WHAT_TO_DO
from leakworth.render.grids import Grid
from leakworth.render.markdown import printable

# A column's `severity` in other words than a finding's, so that no column seems to have two.
SIZES = {"LOW": "small", "MEDIUM": "medium", "HIGH": "large", "CRITICAL": "very large"}
NO_SIZE = "no number to compare"


def headline(report: Lookahead) -> str:
    leaking = len(report.breached_columns)
    columns = counted(leaking + len(report.clean_columns), "column")
    if report.passed:
        return f"PASSED: no look-ahead in {columns}"
    return f"FAILED: look-ahead in {leaking:,} of {columns} (score {report.leakage_score:.2g})"


def next_step(report: Lookahead) -> str:
    if report.passed:
        return (
            "The function needs no change for this input. Check that no input column arrives with the future already "
            "in it, and audit again when the function changes."
        )
    return (
        "Mend each column below, and audit again. To learn what the look-ahead adds to a score, give the function to "
        "a study as its `feature_function`."
    )


def sizes(report: Lookahead) -> Grid:
    rows = [
        [
            leak.column_name,
            f"{leak.effect_size:.2g} ({SIZES[leak.severity]})",
            *(f"{size:.3g}" if leak.max_delta else NO_SIZE for size in (leak.mean_absolute_delta, leak.max_delta)),
            f"{leak.pct_rows_changed:.3g}%",
        ]
        for leak in report.breached_columns
    ]
    return Grid(["column", "effect size", "mean change", "largest change", "earlier rows changed by the cut"], rows)


def lookahead_text(report: Lookahead) -> str:
    lines = [headline(report), scope(report)]
    for finding, (_, size, *_) in zip(as_findings(report), sizes(report).rows, strict=True):
        lines += ["", f"{finding.severity} {finding.summary}", f"  Effect size {size}; {finding.example}."]
        lines.append(f"  {WHAT_TO_DO}: {finding.advice}")
    return "\n".join(map(printable, lines))
