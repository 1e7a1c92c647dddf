"""What a run found, as plain objects, and as text for a failed test or a terminal."""

import html
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent
from typing import Literal

from ulpgate._formats import Array
from ulpgate._options import Options
from ulpgate._timing import Timing

Status = Literal["pass", "fail", "inconclusive"]
MOST_FINDINGS = 3
# A case file holds the rest of what a replay needs.
REPLAY_KEYWORDS = ("arrays", "device", "types", "timeout", "autotune")
OUTCOMES = {"pass": "passed", "fail": "failed", "inconclusive": "is inconclusive"}


@dataclass(frozen=True, eq=False)
class Finding:
    """One kind of fault in one region of inputs, with the smallest call that shows it."""

    kind: str
    """Such as "accuracy", "not-finite", "crash" or "hang"."""
    region: str
    failures: int
    error: float
    """The worst in the sweep, which the smallest call need not reach."""
    budget: float
    detail: str
    """What went wrong in the smallest call: the value, a traceback or a signal."""
    got: float | None
    wanted: float | None
    sizes: dict[str, int]
    inputs: Mapping[str, Array]
    code: str = field(repr=False)
    """Python that makes the inputs, as the kernel takes them."""
    case: Path
    waiver: str
    """The reason of the waiver that accepts it, if there is one."""
    output: str = ""
    """The output that is wrong, such as "grad_weight", if the finding is about one."""
    origin: Mapping[str, object] = field(default_factory=dict, repr=False)
    """The reference and the example, with which `replay` runs it again."""


@dataclass(frozen=True, eq=False)
class Cause:
    """Findings that the evidence puts down to one fault."""

    sentence: str
    is_realistic: bool
    realistic: str
    """In words: whether realistic inputs fail, and how often."""
    details: tuple[str, ...]
    waived: bool
    findings: tuple[Finding, ...]
    best_case: Finding


@dataclass(frozen=True)
class SafeRange:
    """A range of one quantity or size in which neither the sweep nor a fresh one found a failure."""

    quantity: str
    low: float
    high: float
    text: str
    lines: tuple[str, ...]
    """What to paste: a `require` line for the formula, or a table for ulpgate.toml."""


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The verdict on one kernel. It is true if the kernel passed."""

    status: Status
    operation: str
    format: str
    reason: str
    """Why the sweep is incomplete, if it is."""
    cases: int
    reach: dict[str, int]
    """The largest value of each size that was judged."""
    worst_error: float
    budget: float
    noise: float
    bias: float
    """The worst figures of the planned tests of noise and bias, whose budget is 4. Both are 0 if none was made."""
    causes: tuple[Cause, ...]
    """Those that realistic inputs show come first."""
    findings: tuple[Finding, ...]
    """Those that realistic inputs show come first, and then the worst."""
    safe_ranges: tuple[SafeRange, ...]
    untested: tuple[str, ...]
    """The regions in which the tolerance is so wide that zeros would pass."""
    notes: tuple[str, ...]
    timing: Timing
    seed: int
    effort: str
    options: Options
    """The keywords that it was judged with."""
    folder: Path | None
    """Holds report.json, index.html and the cases. None if there was neither `out` nor a finding."""
    html: str
    needs_reference: bool = False
    """Whether its cases replay only with the reference and the example."""

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Report: {self.operation} {self.format}, {self.status}, {len(self.causes)} causes>"

    def __str__(self) -> str:
        return _report_text(self)

    def _repr_html_(self) -> str:
        # In a frame, so that the page's style stays out of the notebook's.
        frame = f'<iframe srcdoc="{html.escape(self.html)}" style="width:100%;height:36em;border:0"></iframe>'
        return f"<pre>{html.escape(str(self))}</pre><details><summary>Regions and plots</summary>{frame}</details>"


class AccuracyError(AssertionError):
    """The kernel did not pass: it failed, or the sweep was inconclusive."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __repr__(self) -> str:
        return f"AccuracyError({str(self)!r})"


def _summary(finding: Finding) -> str:
    text = f"{finding.kind} in '{finding.region}', {finding.failures:,} time{'s' * (finding.failures != 1)}"
    if math.isfinite(finding.error):
        text += f", worst error {finding.error:.3g} against a budget of {finding.budget:g}"
    return text + (f" (waived: {finding.waiver})" if finding.waiver else "")


def _case(finding: Finding, report: Report) -> str:
    sizes = ", ".join(f"{name} = {value}" for name, value in finding.sizes.items())
    keywords = "".join(f", {key}={value!r}" for key, value in report.options.items() if key in REPLAY_KEYWORDS)
    keywords += ", reference=reference, like=like" * report.needs_reference
    return (
        f"{finding.detail}\n"
        f"smallest input ({sizes}):\n{indent(finding.code, '  ')}\n"
        f"to run it again:\n  ulpgate.replay(kernel, {str(finding.case)!r}{keywords})"
    )


def _cause(cause: Cause, report: Report) -> str:
    findings = [_summary(finding) for finding in cause.findings]
    if len(findings) > MOST_FINDINGS:
        findings[MOST_FINDINGS:] = [f"and {len(findings) - MOST_FINDINGS} more"]
    lines = [cause.realistic, *cause.details, *findings, "" if cause.waived else _case(cause.best_case, report)]
    body = "\n".join(filter(None, lines))
    return f"{cause.sentence}\n{indent(body, '  ')}\n"


def _safe_range(safe: SafeRange) -> str:
    lines = "\n".join(safe.lines)
    return f"nothing failed for {safe.text}; to judge only that:\n{indent(lines, '  ')}"


def _report_text(report: Report) -> str:
    headline = f"{report.operation} in {report.format} {OUTCOMES[report.status]}"
    if report.status == "fail" and report.causes:
        headline += f": {report.causes[0].sentence}"
    elif report.reason:
        headline += f": {report.reason}"
    lines = [headline + "\n" * bool(report.causes), *(_cause(cause, report) for cause in report.causes)]
    lines += map(_safe_range, report.safe_ranges)
    if report.reason and report.status == "fail":
        lines.append(f"incomplete: {report.reason}")
    if report.untested:
        lines.append(f"untested, since zeros would pass: {', '.join(map(repr, report.untested))}")
    lines += report.notes
    lines.append(
        f"{report.cases:,} cases on {report.options.get('device', 'cpu')}, worst error {report.worst_error:.3g} "
        f"against a budget of {report.budget:g} (seed {report.seed}, {report.effort} effort)"
    )
    lines.append(str(report.timing))
    if report.folder:
        lines.append(f"report: {report.folder / 'index.html'}")
    return "\n".join(lines)
