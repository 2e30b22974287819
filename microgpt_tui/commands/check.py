"""`microgpt-tui check` says whether scripts and models' files are right."""

import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from .. import progress
from ..charts.results_table import Column, lines_of
from ..checks.checking import check
from ..checks.findings import Finding, Report, Severity
from ..data.corpus import counted
from ..errors import UserError
from ..model.model import find_model
from ..model.runtime.threads import usable_cores
from .printing import printable


def main(arguments: Namespace) -> int:
    names = list(dict.fromkeys(arguments.files))
    reports = []
    for name, report in zip(names, _reports(names, arguments.script_arguments)):
        reports.append(report)
        print(printable([*_lines(name, report), ""]), end="", flush=True)
    if len(names) > 1:
        print(printable(_table(names, reports)), end="")
    return int(any(report.count_of(Severity.ERROR) for report in reports))


def _reports(names: list[str], script_arguments: tuple[str, ...]) -> Iterator[Report]:
    """Check the files side by side. Among several, one that cannot be read does not stop the others."""
    is_over = False

    def report_on(name: str) -> Report:
        try:
            with progress.cancelled_when(lambda: is_over):
                return check(find_model(name, script_arguments))
        except UserError as error:
            if len(names) == 1:
                raise
            return Report([Finding(Severity.ERROR, "", None, str(error))], passed=[])

    with ThreadPoolExecutor(usable_cores(), "check") as pool:
        try:
            yield from pool.map(report_on, names)
        finally:
            is_over = True


def _lines(name: str, report: Report) -> list[str]:
    counts = [counted(report.count_of(severity), severity.value) for severity in (Severity.ERROR, Severity.REMARK)]
    lines = [f"{name}: {', '.join(counts)}"]
    entries = [(finding.severity.value, _told(finding)) for finding in report.findings]
    if report.passed:
        entries.append(("in order", "; ".join(report.passed)))
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for label, text in entries:
        start = f"  {label:13}"
        lines += textwrap.wrap(text, width, initial_indent=start, subsequent_indent=" " * len(start))
    return lines


def _told(finding: Finding) -> str:
    place = ", ".join(filter(None, [finding.subject, f"line {finding.line}" if finding.line else ""]))
    return f"{place}: {finding.text}" if place else finding.text


def _table(names: list[str], reports: list[Report]) -> list[str]:
    columns = [Column("file", names, is_text=True)]
    for severity, title in zip(Severity, ("errors", "remarks", "not checked")):
        columns.append(Column(title, [str(report.count_of(severity)) for report in reports]))
    return lines_of(columns)
