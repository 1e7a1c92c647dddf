"""Runs the gate on one entry, through the package or the command, and reads its report."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import ulpgate
from survey.entry import Entry, Formula, Reference
from survey.exact import IN_ULPS, OWN_FORMULAS


def budget_option(entry: Entry) -> tuple[str, ...]:
    return ("--budget", str(entry.promise.ulps)) if entry.promise else ()


def _formula(entry: Entry) -> str:
    if isinstance(entry.formula, Formula):
        return entry.formula.text + IN_ULPS
    assert isinstance(entry.formula, str)
    return OWN_FORMULAS[entry.formula] + IN_ULPS if entry.formula in OWN_FORMULAS else entry.formula


def _by_package(entry: Entry, settings: dict[str, Any]) -> ulpgate.Report:
    assert entry.kernel
    if isinstance(entry.formula, Reference):
        example = entry.formula.example()
        return ulpgate.verify(entry.kernel, entry.formula.function, like=example, **settings, **entry.keywords)
    return ulpgate.verify(entry.kernel, _formula(entry), format=entry.format, **settings, **entry.keywords)


def _by_command(entry: Entry, settings: dict[str, Any]) -> None:
    options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    formula = _formula(entry)
    named = [f"{formula}/{entry.format}"] if formula == entry.formula else ["--formula", formula]
    command = [sys.executable, "-m", "ulpgate", "verify", *named]
    subprocess.run([*command, *options, *entry.options, *budget_option(entry)], stdout=subprocess.DEVNULL)


def run_gate(entry: Entry, out: Path, seconds: int | None) -> Any:
    settings = {"effort": entry.effort, "threads": 1, "out": out} | ({"time_limit": seconds} if seconds else {})
    if not entry.kernel:
        _by_command(entry, settings)
        return json.loads((out / "report.json").read_bytes())
    worded = _by_package(entry, settings)
    (out / "report.txt").write_text(f"{worded}\n", encoding="utf-8")
    report = json.loads((out / "report.json").read_bytes())
    # Only the package's sentence says which gradient is wrong.
    sentences = {cause.best_case.case.name: cause.sentence for cause in worded.causes}
    for cause in report["results"][0]["causes"]:
        cause["sentence"] = sentences[Path(cause["best_case"]["case"]).name]
    return report
