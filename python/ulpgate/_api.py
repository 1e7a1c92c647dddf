"""The three ways to judge a callable. The ulpgate program does the judging."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Unpack

from ulpgate import _test_run
from ulpgate._case import load_case
from ulpgate._errors import AccuracyError, UsageError
from ulpgate._options import File, Options, ReplayOptions, checked, kernel_description, program_options
from ulpgate._parcel import pack
from ulpgate._process import REFUSAL_FILE, run_program
from ulpgate._report import Finding, Report, read_report
from ulpgate._timing import read_timing

Kernel = Callable[..., object]
GPU_VECTOR_BYTES = 16


def verify(kernel: Kernel, formula: File, **options: Unpack[Options]) -> Report:
    """Judges a kernel against a built-in formula such as "nn.softmax", a formula's text, or a path to one.

    The kernel takes the inputs in their declared order, and returns the output or a tuple of them. If it has a
    further parameter `out`, it writes there instead. It runs in another process.

    Raises UsageError if nothing could be judged. docs/python.md lists the options.
    """
    return _verify(kernel, formula, options)


def assert_accurate(kernel: Kernel, formula: File, **options: Unpack[Options]) -> Report:
    """Like `verify`, but raises AccuracyError unless the kernel passes."""
    __tracebackhide__ = True
    report = _verify(kernel, formula, options)
    if not report.passed:
        raise AccuracyError(report)
    return report


def replay(kernel: Kernel, case: File | Finding, **options: Unpack[ReplayOptions]) -> Report:
    """Judges a kernel on one saved case, with the formula, format and contract that the case was found with."""
    settings = checked(options, ReplayOptions)
    _require_callable(kernel)
    saved = load_case(case.case if isinstance(case, Finding) else case)
    settings["strides"] = list({name: None for call in (saved, *saved.earlier_calls) for name in call.strides})
    others = {name: element for name, element in saved.types.items() if element != saved.format}
    if others:
        settings["types"] = {**others, **settings.get("types", {})}
    settings["shapes"] = "all"
    return _judge(kernel, ["replay", str(saved.path)], checked(settings, Options), _test_run.new_record())


def _require_callable(kernel: object) -> None:
    if not callable(kernel):
        raise TypeError(f"the first argument is the kernel, and {kernel!r} cannot be called")


def _verify(kernel: Kernel, formula: File, given: Options) -> Report:
    record = _test_run.new_record()
    options = checked({**given, **_test_run.overrides}, Options)
    _require_callable(kernel)
    # Without strides, the promise would go unchecked.
    if options.get("negative_strides") and not options.setdefault("strides", True):
        raise UsageError("negative_strides needs an array with strides")
    # Only a view is less aligned than this, and a GPU cannot load a vector from one.
    if options.get("device", "cpu") != "cpu" and options.get("arrays") != "jax" and not options.get("strides"):
        options.setdefault("alignment", GPU_VECTOR_BYTES)
    text = os.fspath(formula)
    is_name = isinstance(formula, str) and "=" not in text and not text.endswith(".formula")
    command = ["verify", text] if is_name else ["verify", "--formula", text]
    if "against" not in options:
        return _judge(kernel, command, options, record)
    if "baseline" in options:
        raise UsageError("give either 'against' or 'baseline'")
    with tempfile.TemporaryDirectory(prefix="ulpgate-") as old:
        _judge(options.pop("against"), command, {**options, "out": old}, None)
        return _judge(kernel, command, {**options, "baseline": old}, record)


def _judge(kernel: Kernel, command: list[str], options: Options, record: Path | None) -> Report:
    start = time.perf_counter()
    scratch = Path(tempfile.mkdtemp(prefix="ulpgate-"))
    description = scratch / "kernel.pykernel"
    logs = Path(f"{description}.workers")
    out = Path(options.get("out", scratch / "report")).absolute()
    has_findings = False
    try:
        logs.mkdir()
        description.write_text(json.dumps(kernel_description(options)))
        Path(f"{description}.pickle").write_bytes(pack(kernel, options))
        plugin = ["--plugin", f"{options.get('name', 'python')}={description}"]
        verdict = run_program([*command, *plugin, *program_options({**options, "out": out})])
        if (logs / REFUSAL_FILE).exists():
            raise UsageError((logs / REFUSAL_FILE).read_text(encoding="utf-8"))
        # A run that did not pass leaves a baseline in its folder alone.
        place = out / "rejected" if verdict != "pass" and _holds_baseline(out, options) else out
        report = read_report(place, options, read_timing(logs, time.perf_counter() - start), "out" in options)
        if report.status != verdict:
            raise RuntimeError(f"{place} does not hold this run, whose verdict was '{verdict}'")
        if record:
            _test_run.keep(place, record)
        has_findings = bool(report.findings)
        return report
    finally:
        # The cases and the replay commands of a report's pages need their files.
        if not has_findings:
            shutil.rmtree(scratch, ignore_errors=True)


def _holds_baseline(out: Path, options: Options) -> bool:
    baseline = options.get("baseline")
    return baseline is not None and out.resolve() in (Path(baseline).resolve(), Path(baseline).resolve().parent)
