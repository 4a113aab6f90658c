"""What a look-ahead audit returns or raises."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from leakworth.checks.findings import Finding, Report, Severity
from leakworth.render.markdown import printable

SEVERITIES = [(0.15, "LOW"), (0.40, "MEDIUM"), (0.75, "HIGH"), (float("inf"), "CRITICAL")]
ADVICE = "Compute it from the past only. If it is a label, name it among the columns to ignore."


@dataclass(frozen=True)
class ColumnLeakMeta:
    """One column that reads the future. The sizes are taken over the rows that the leak reaches."""

    column_name: str
    first_leaky_timestamp: Any
    mean_absolute_delta: float
    max_delta: float
    pct_rows_changed: float  # of the past rows, at the cut that reproduces it
    effect_size: float  # the mean change over the column's SD, capped at 1; a value that appears or vanishes counts 1
    horizon: int | None  # how many time steps ahead it reads, or None for the whole series
    source_columns: list[str]
    likely_cause: str
    cut: Any  # the last time to keep, to reproduce it

    @property
    def severity(self) -> str:
        return next(name for limit, name in SEVERITIES if self.effect_size < limit)

    @property
    def reach(self) -> str:
        return (
            "the whole series"
            if self.horizon is None
            else f"{self.horizon:,} {'row' if self.horizon == 1 else 'rows'} ahead"
        )

    @property
    def hint(self) -> str:
        through = f" through {', '.join(self.source_columns)}" if self.source_columns else ""
        return f"reads {self.reach}{through}; likely cause: {self.likely_cause}"

    def to_finding(self) -> Finding:
        example = f"cutting after {self.cut} changes it; it is first affected at {self.first_leaky_timestamp}"
        counts = {"effect_size": self.effect_size, "pct_rows_changed": self.pct_rows_changed}
        summary = f"{self.column_name} {self.hint}."
        return Finding("lookahead", Severity.CRITICAL, summary, ADVICE, [], [self.column_name], counts, example)


@dataclass(frozen=True, repr=False)
class AuditReport:
    breached_columns: list[ColumnLeakMeta]
    clean_columns: list[str]
    perturbation_mode: str
    evaluation_time: Any  # the cut that shows the worst leak, or else the middle one
    random_seed: int
    cuts: list[Any]  # the last time kept, for each cut that ran
    coverage: str  # those cuts in words
    span: tuple[Any, Any]  # the input's first and last time

    @property
    def leakage_score(self) -> float:
        """The mean effect size of the breached columns: 0 only if there are none."""
        return sum(leak.effect_size for leak in self.breached_columns) / max(len(self.breached_columns), 1)

    @property
    def passed(self) -> bool:
        return not self.breached_columns

    @property
    def provenance_hints(self) -> dict[str, str]:
        return {leak.column_name: leak.hint for leak in self.breached_columns}

    @property
    def headline(self) -> str:
        if self.passed:
            return f"PASSED: no look-ahead in {len(self.clean_columns):,} columns"
        leaking, clean = len(self.breached_columns), len(self.clean_columns)
        return f"FAILED: look-ahead in {leaking:,} of {leaking + clean:,} columns (score {self.leakage_score:.2g})"

    def to_findings(self) -> list[Finding]:
        return [leak.to_finding() for leak in self.breached_columns]

    def to_report(self) -> Report:
        """In the form of every other audit."""
        return Report(self.to_findings(), {"origin": self.coverage, "checks_run": ["lookahead"], "skipped_checks": {}})

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = asdict(self) | {
            "format": 1,
            "passed": self.passed,
            "leakage_score": self.leakage_score,
        }
        for column, leak in zip(record["breached_columns"], self.breached_columns, strict=True):
            column |= {"severity": leak.severity}
        return json.loads(json.dumps(record, default=str))

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "AuditReport":
        leaks = [
            ColumnLeakMeta(**{key: leak[key] for key in ColumnLeakMeta.__annotations__})
            for leak in record["breached_columns"]
        ]
        return cls(leaks, **{key: record[key] for key in cls.__annotations__ if key != "breached_columns"})

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def to_markdown(self) -> str:
        return self.to_report().to_markdown()

    def to_html(self) -> str:
        from leakworth.render.report import lookahead_page

        return lookahead_page(self)

    def _repr_html_(self) -> str:
        from leakworth.render.html import framed

        return framed(self.to_html())

    def to_text(self) -> str:
        lines = [self.headline, self.coverage]
        for leak in self.breached_columns:
            finding = leak.to_finding()
            lines += [
                "",
                f"{leak.severity} {finding.summary}",
                f"  Effect size {leak.effect_size:.2g}; {finding.example}.",
            ]
        return "\n".join(map(printable, lines + ["", ADVICE] * (not self.passed)))

    __repr__ = to_text


class TemporalLeakageError(Exception):
    """A feature function reads the future. `report` holds the evidence."""

    def __init__(self, report: AuditReport) -> None:
        super().__init__(report)
        self.report = report
