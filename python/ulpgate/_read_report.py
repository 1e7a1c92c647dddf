"""Reads the folder that the ulpgate program wrote into a Report."""

import json
import re
from pathlib import Path
from typing import Any

from ulpgate import _native
from ulpgate._case import load_case
from ulpgate._code import input_code
from ulpgate._float_mode import default_float_mode
from ulpgate._options import Options
from ulpgate._report import Cause, Finding, Report, SafeRange
from ulpgate._timing import Timing


def _read_finding(finding: dict[str, Any], folder: Path, options: Options) -> Finding:
    case = load_case(folder / finding["case"])
    values = re.match(r"\S+: got ([-+.\w]+), wanted ([-+.\w]+)", finding["detail"])
    output = re.match(r"(\w+)(\[\d+\])*(:| was not written)", finding["detail"])
    return Finding(
        kind=finding["kind"],
        region=finding["region"],
        failures=finding["failures"],
        error=float(finding["error"]),
        budget=float(finding["budget"]),
        detail=_in_python_terms(finding["detail"]),
        got=float(values[1]) if values else None,
        wanted=float(values[2]) if values else None,
        sizes=case.sizes,
        inputs=case.inputs,
        code=input_code(case, options.get("arrays", "numpy"), options.get("device", "cpu")),
        case=case.path,
        waiver=finding["waiver"],
        output=output[1] if output and finding["kind"] != "crash" else "",
    )


def _read_cause(cause: dict[str, Any], findings: tuple[Finding, ...], folder: Path, options: Options) -> Cause:
    names = {(name["kind"], name["region"]) for name in cause["findings"]}
    return Cause(
        sentence=cause["sentence"],
        is_realistic=cause["is_realistic"],
        realistic=cause["realistic"],
        details=tuple(cause["details"]),
        waived=cause["waived"],
        findings=tuple(finding for finding in findings if (finding.kind, finding.region) in names),
        best_case=_read_finding(cause["best_case"], folder, options),
    )


def _read_safe_range(one: dict[str, Any]) -> SafeRange:
    return SafeRange(one["quantity"], float(one["low"]), float(one["high"]), one["text"], tuple(one["lines"]))


def _keywords_in(advice: str) -> str:
    statements = re.findall(r"(compute|operands|accumulate) ([\w-]+)(?= and |; state)", advice)
    return ", ".join(f'{keyword}="{word}"' for keyword, word in statements)


def _in_python_terms(detail: str) -> str:
    """The engine's hints are worded for C plug-ins and formula files."""
    detail = detail.replace("by exporting size_t ulpgate_alignment(void)", "with alignment=16, or more")
    detail = re.sub(r"; state that(?= if the kernel)", lambda _: "; pass " + _keywords_in(detail), detail)
    return detail.replace("int ulpgate_unordered(void)", "unordered=True")


@default_float_mode()
def read_report(folder: Path, options: Options, timing: Timing, is_kept: bool) -> Report:
    record = json.loads((folder / "report.json").read_bytes())
    (result,) = record["results"]
    realistic = (result["realistic_region"], "any")
    in_order = sorted(result["findings"], key=lambda one: (bool(one["waiver"]), one["region"] not in realistic))
    findings = tuple(_read_finding(finding, folder, options) for finding in in_order)
    changes = [f"{change['trend']}: {change['subject']}: {change['detail']}" for change in record["changes"]]
    if record["baseline"] and findings and record["verdict"] == "pass":
        changes.insert(0, "it passes only since the baseline has these findings too")
    contract = [f"calling contract: {result['contract']}"] if result["contract"] else []
    undefined = [f"{result['undefined']:,} undefined values were not judged"] if result["undefined"] else []
    reach = [_native.ask("ulpgate_word_reach", json.dumps(result["reach"]))] if result["reach"]["sizes"] else []
    return Report(
        status=record["verdict"],
        operation=result["operation"],
        format=result["number_format"],
        reason=result["reason"],
        cases=result["cases"],
        reach={size["name"]: size["value"] for size in result["reach"]["sizes"]},
        worst_error=float(result["worst_error"]),
        budget=float(result["budget"]),
        noise=float(result["rounding"]["noise"]),
        bias=float(result["rounding"]["bias"]),
        causes=tuple(_read_cause(cause, findings, folder, options) for cause in result["causes"]),
        findings=findings,
        safe_ranges=tuple(map(_read_safe_range, record["safe_ranges"])),
        untested=tuple(region["name"] for region in result["regions"] if region["coverage"] == "untested"),
        notes=(
            *record["configuration"],
            *map(_in_python_terms, record["notes"]),
            *contract,
            *changes,
            *undefined,
            *reach,
        ),
        timing=timing,
        seed=record["seed"],
        effort=record["effort"],
        options=options,
        folder=folder if is_kept or findings else None,
        html=(folder / "index.html").read_text(encoding="utf-8"),
    )
