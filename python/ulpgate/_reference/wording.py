"""Words a report for someone who has given a function, and has never seen its formula."""

import dataclasses
import re
from collections.abc import Mapping

from ulpgate._reference.calling import Calling
from ulpgate._report import Cause, Finding, Report, SafeRange


def _finding(finding: Finding, origin: Mapping[str, object]) -> Finding:
    changed = re.match(r"changed its input (\w+)", finding.detail)
    advice = f'; if it may use that as scratch, pass scratch="{changed[1]}"' if changed else ""
    return dataclasses.replace(finding, detail=finding.detail + advice, origin=origin)


def _cause(cause: Cause, findings: Mapping[Finding, Finding], calling: Calling, origin: Mapping[str, object]) -> Cause:
    gradients = {
        gradient: f"the gradient of {calling.parameters.get(name, name)}"
        for name, gradient in calling.gradients.items()
    }
    outputs = dict.fromkeys(finding.output for finding in (cause.best_case, *cause.findings) if finding.output)
    subject = " and ".join(gradients.get(output, output) for output in outputs)
    has_several = len(calling.returns) + len(gradients) > 1
    return dataclasses.replace(
        cause,
        sentence=f"{subject}: {cause.sentence}" if subject and has_several else cause.sentence,
        findings=tuple(findings[finding] for finding in cause.findings),
        best_case=_finding(cause.best_case, origin),
    )


def _safe_range(safe: SafeRange) -> SafeRange:
    return dataclasses.replace(
        safe, lines=tuple(re.sub(r"^require (.*)", r'require="\1"', line) for line in safe.lines)
    )


def for_a_reference(report: Report, calling: Calling, origin: Mapping[str, object], decline: str) -> Report:
    origin = {key: value for key, value in origin.items() if value is not None}
    findings = {finding: _finding(finding, origin) for finding in report.findings}
    return dataclasses.replace(
        report,
        findings=tuple(findings.values()),
        causes=tuple(_cause(cause, findings, calling, origin) for cause in report.causes),
        safe_ranges=tuple(map(_safe_range, report.safe_ranges)),
        notes=(*report.notes, *[f"the kernel declined {decline}"] * bool(decline)),
        needs_reference=bool(calling.untraced) or not calling.is_whole,
    )
