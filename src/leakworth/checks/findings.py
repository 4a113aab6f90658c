"""What an audit returns."""

import json
from dataclasses import asdict, dataclass, field, replace
from enum import IntEnum
from typing import Any

from leakworth.errors import InputError

MOST_ROWS = 10_000  # listed in one finding; its counts are always complete


class Severity(IntEnum):
    INFO = 1
    WARNING = 2
    CRITICAL = 3

    def __str__(self) -> str:
        return self.name

    def __format__(self, spec: str) -> str:
        return format(self.name, spec)

    @classmethod
    def parse(cls, given: "Severity | str") -> "Severity":
        if str(given).upper() not in cls.__members__:
            raise InputError(f"{given!r} is not a severity. Use info, warning or critical.")
        return cls[str(given).upper()]


@dataclass(frozen=True)
class Finding:
    """One thing that a check saw, with its evidence and what to do about it."""

    check: str
    severity: Severity
    summary: str
    advice: str
    rows: list[int] = field(default_factory=list, repr=False)
    columns: list[str] = field(default_factory=list)
    counts: dict[str, float] = field(default_factory=dict)
    example: str = ""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"severity": self.severity.name}

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "Finding":
        return replace(cls(**record), severity=Severity[record["severity"]])


@dataclass(frozen=True, repr=False)
class Report:
    """The findings of an audit, worst first.

    `metadata` holds `checks_run`, `skipped_checks` (each with its reason) and `notes` on what was sampled.
    """

    findings: list[Finding]
    metadata: dict[str, Any]
    fail_on: Severity = Severity.WARNING

    def __post_init__(self) -> None:
        self.findings.sort(key=lambda finding: -finding.severity)

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity >= self.fail_on]

    @property
    def passed(self) -> bool:
        """Whether some check for leakage ran, and none found anything as bad as `fail_on`."""
        return bool(set(self.metadata["checks_run"]) - {"split"}) and not self.failures

    def to_dict(self) -> dict[str, Any]:
        findings = [finding.to_dict() for finding in self.findings]
        verdict = {"format": 1, "passed": self.passed, "fail_on": self.fail_on.name}
        return verdict | {"findings": findings, "metadata": self.metadata}

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "Report":
        return cls(
            [Finding.from_dict(item) for item in record["findings"]], record["metadata"], Severity[record["fail_on"]]
        )

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def to_markdown(self) -> str:
        from leakworth.render.audit import to_markdown

        return to_markdown(self)

    def to_html(self) -> str:
        from leakworth.render.html import audit_page

        return audit_page(self)

    def _repr_html_(self) -> str:
        from leakworth.render.html import framed

        return framed(self.to_html())

    def __repr__(self) -> str:
        from leakworth.render.audit import to_text

        return to_text(self)


class LeakageError(Exception):
    """An audit failed. `report` holds the evidence."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


class LeakageWarning(UserWarning):
    """An audit failed, and the caller asked to go on."""
