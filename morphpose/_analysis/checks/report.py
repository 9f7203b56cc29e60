"""The result of `check`, and JUnit XML for several results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from xml.etree import ElementTree

from morphpose._analysis.checks.findings import SEVERITIES, Finding, Severity
from morphpose._analysis.tables import Table
from morphpose._base.messages import counted, one_line


@dataclass(frozen=True, repr=False)
class CheckReport:
    """The findings on a model, a project or a folder, as `check` returns them.

    It is true if it passes. Iterating over it gives the findings, and printing it lists them.

    Attributes
    ----------
    name : str
        The file's name, or "model" if there is no file.
    findings : tuple of Finding
        The most severe come first.
    fail_on : {"error", "warning", "info"}
        The lowest severity that fails the check.
    accepted : int
        How many more findings were left out, because they are accepted.

    Examples
    --------
    >>> import morphpose as mp
    >>> flat = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    >>> model = mp.Model.from_arrays(flat, [(0, 1, 2)], targets={"smile": flat})
    >>> report = mp.check(model, fail_on="warning")
    >>> bool(report), [finding.code for finding in report.failures]
    (False, ['dead-target'])
    """

    name: str
    findings: tuple[Finding, ...]
    fail_on: Severity = "error"
    accepted: int = 0

    @property
    def failures(self) -> tuple[Finding, ...]:
        """The findings that are as severe as `fail_on`, or worse."""
        failing = SEVERITIES[: SEVERITIES.index(self.fail_on) + 1]
        return tuple(finding for finding in self.findings if finding.severity in failing)

    @property
    def ok(self) -> bool:
        """Whether there are no `failures`."""
        return not self.failures

    def to_dict(self) -> dict[str, Any]:
        """Convert the report to plain data, suitable for JSON.

        Returns
        -------
        dict
            It has "name", "ok", "fail_on", "accepted" and "findings", each as `Finding.to_dict` gives it.
        """
        findings = [finding.to_dict() for finding in self.findings]
        return {
            "name": self.name,
            "ok": self.ok,
            "fail_on": self.fail_on,
            "accepted": self.accepted,
            "findings": findings,
        }

    def _verdict(self) -> str:
        severities = [finding.severity for finding in self.findings]
        plurals = {"error": "errors", "warning": "warnings", "info": "info"}
        counts = [
            counted(severities.count(kind), kind, plurals[kind]) for kind in SEVERITIES if kind in severities
        ]
        found = ", ".join(counts + [f"{self.accepted:,} accepted"] * bool(self.accepted))
        return f"{self.name}: {'ok' if self.ok else 'FAILED'}" + (f" ({found})" if found else "")

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __repr__(self) -> str:
        return "\n".join([one_line(self._verdict()), *(f"  {finding}" for finding in self.findings)])

    def _repr_html_(self) -> str:
        rows = [(found.severity, found.code, found.place, found.message) for found in self.findings]
        return Table(("severity", "code", "place", "message"), rows, 4, [self._verdict()]).html()


def merged(name: str, reports: Sequence[CheckReport], fail_on: Severity) -> CheckReport:
    """One report on a folder, in which each finding names its file."""
    findings = [
        replace(each, where={"file": report.name, **each.where}) for report in reports for each in report
    ]
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return CheckReport(name, tuple(findings), fail_on, sum(report.accepted for report in reports))


def junit_xml(reports: Sequence[CheckReport], command: str) -> bytes:
    """A test case for each report. An unreadable file is an error, and one with findings a failure."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=f"morphpose {command}")
    for report in reports:
        # `one_line` escapes every character that XML forbids.
        case = ElementTree.SubElement(
            suite, "testcase", classname=f"morphpose.{command}", name=one_line(report.name)
        )
        if failures := report.failures:
            first = failures[0]
            tag = "error" if first.code == "unreadable" else "failure"
            outcome = ElementTree.SubElement(case, tag, type=first.code, message=str(first))
            outcome.text = "\n".join(map(str, failures))
        if others := report.findings[len(failures) :]:
            ElementTree.SubElement(case, "system-out").text = "\n".join(map(str, others))
    for total, tag in {"tests": "testcase", "failures": "failure", "errors": "error"}.items():
        for element in (root, suite):
            element.set(total, str(len(suite.findall(f".//{tag}"))))
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content + b"\n"
