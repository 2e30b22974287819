"""What a check finds."""

import enum
from typing import NamedTuple

from ..model.recording.mistakes import Mistake


class Severity(enum.Enum):
    ERROR = "error"
    REMARK = "remark"  # it may be meant
    UNCHECKED = "not checked"


class Finding(NamedTuple):
    severity: Severity
    subject: str  # a function or some matrices; it may be empty
    line: int | None
    text: str


class Report(NamedTuple):
    findings: list[Finding]
    passed: list[str]  # what was checked, and found in order

    def count_of(self, severity: Severity) -> int:
        return sum(finding.severity is severity for finding in self.findings)


def finding_of(mistake: Mistake) -> Finding:
    return Finding(Severity.ERROR, "", next(iter(mistake.lines), None), mistake.short_reason)


def report_of(results: dict[str, list[Finding]]) -> Report:
    """Join the findings of several checks, given by what each of them checks."""
    order = list(Severity)
    findings = sorted((each for found in results.values() for each in found), key=lambda x: order.index(x.severity))
    return Report(findings, passed=[name for name, found in results.items() if not found])
