"""Makes one entry's row: the gate's verdict, with each cause either confirmed or listed as a doubt."""

import math
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import ulpgate
from survey import confirm_scalar
from survey.entry import Entry, Formula, Miss, Reference, UnconfirmedError, imported
from survey.gate import budget_option, run_gate
from survey.record import Defect, Row

MOST_CASE_BYTES = 16_000
MOST_TRIED_CASES = 6


def _by_mpmath(entry: Entry, findings: list[Any], out: Path) -> tuple[Any, str, bool]:
    """mpmath must agree with every finding that names a value."""
    valued = [one for one in findings if one["kind"] not in ("noise", "bias")] or findings
    misses = [(confirm_scalar.confirm(entry, finding, out), finding) for finding in valued]

    def breaks_promise(miss: Miss) -> bool:
        return entry.promise is not None and miss.ulps > entry.promise.ulps and entry.promise.covers(miss)

    miss, finding = max(misses, key=lambda one: breaks_promise(one[0]))
    return finding, confirm_scalar.evidence(entry, miss, [one for one, _ in misses]), breaks_promise(miss)


def _by_running_again(entry: Entry, findings: list[Any], out: Path) -> tuple[Any, str, bool]:
    """One case is enough, since float64 cannot settle them all."""
    objections = []
    for finding in findings[:MOST_TRIED_CASES]:
        try:
            if entry.recheck:
                return finding, entry.recheck(ulpgate.load_case(out / finding["case"]).inputs), False
            return finding, imported("survey.confirm_tensor").confirm(entry, finding, out), False
        except UnconfirmedError as error:
            objections.append(str(error))
    raise UnconfirmedError("\n".join(objections))


def _defect(entry: Entry, cause: Any, result: Any, out: Path, kept: Path) -> Defect:
    def is_too_large(finding: Any) -> bool:
        return bool((out / finding["case"]).stat().st_size > MOST_CASE_BYTES)

    own = [one for one in result["findings"] if {"kind": one["kind"], "region": one["region"]} in cause["findings"]]
    confirm = _by_running_again if entry.recheck or isinstance(entry.formula, Reference) else _by_mpmath
    finding, evidence, breaks_promise = confirm(entry, sorted([cause["best_case"], *own], key=is_too_large), out)
    if not is_too_large(finding):
        shutil.copy(out / finding["case"], kept)
    return Defect(
        sentence=cause["sentence"],
        realistic=cause["realistic"],
        breaks_promise=breaks_promise,
        evidence=evidence,
        case="" if is_too_large(finding) else f"{kept.parent.name}/{kept.name}",
        options=shlex.join([*entry.options[:2], *budget_option(entry)]),
    )


def _worst(entry: Entry, result: Any) -> str:
    error = float(result["worst_error"])
    if math.isinf(error) or any(math.isinf(float(finding["error"])) for finding in result["findings"]):
        return "not finite"
    in_ulps = isinstance(entry.formula, Formula) or str(entry.formula).startswith(("math.", "own."))
    text = f"{error:.4g} ulps" if in_ulps else f"{error / result['budget']:.3g} of the tolerance"
    return text + (", of all inputs" if "--exhaustive" in entry.options and not result["reason"] else "")


def _reach(reach: Any) -> str:
    sizes = ", ".join(f"{size['name']} ≤ {size['value']:,}" for size in reach["sizes"])
    largest = " x ".join(f"{size['value']:,}" for size in reach["largest_call"])
    return f"{sizes}; largest call {largest}" if len(reach["sizes"]) > 1 else sizes


def empty_row(entry: Entry, *doubts: str) -> Row:
    return Row(
        function=entry.function,
        format=entry.format,
        effort=entry.effort,
        cases=0,
        reach="",
        worst="",
        promise=f"{entry.promise.ulps:g} {entry.promise.limit}".strip() if entry.promise else "",
        defects=[],
        doubts=list(doubts),
    )


def judge(entry: Entry, out: Path, cases: Path, seconds: int | None = None) -> tuple[Row, Any]:
    """Leaves the gate's report in `out`, and a case of each defect in `cases`. Also returns the report's provenance."""
    report = run_gate(entry, out, seconds)
    (result,) = report["results"]
    row = empty_row(entry)
    row.update({"cases": result["cases"], "reach": _reach(result["reach"]), "worst": _worst(entry, result)})
    if result["reason"] or result["status"] not in ("pass", "fail"):
        row["doubts"].append(f"The sweep is incomplete: {result['reason']}.")
    if result["status"] == "fail" and not result["causes"]:
        row["doubts"].append("The gate failed it, but named no cause.")
    for number, cause in enumerate(result["causes"], 1):
        kept = cases / f"{entry.function}-{entry.format}-{number}.case.json"
        try:
            row["defects"].append(_defect(entry, cause, result, out, kept))
        except Exception as error:
            print(f"{entry.function} in {entry.format}: {type(error).__name__}: {error}", file=sys.stderr)
            row["doubts"].append(f"The gate reports `{cause['sentence']}`, which was not confirmed.")
    return row, report["provenance"]
