"""The three ways to judge a callable. Each writes a job, which the ulpgate program judges, and reads its report."""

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
from ulpgate._errors import UsageError
from ulpgate._job import job_record, kernel_record
from ulpgate._options import File, Options, ReplayOptions, checked, has_strides
from ulpgate._parcel import pack
from ulpgate._process import REFUSAL_FILE, run_program
from ulpgate._read_report import read_report
from ulpgate._report import AccuracyError, Finding, Report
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
    settings["strides"] = list(
        {name.partition(":")[0]: None for call in (saved, *saved.earlier_calls) for name in call.strides}
    )
    others = {name: element for name, element in saved.types.items() if element != saved.format}
    if others:
        settings["types"] = {**others, **settings.get("types", {})}
    settings["shapes"] = "all"
    return _judge(kernel, "replay", {"case": saved.path}, checked(settings, Options), _test_run.new_record())


def _require_callable(kernel: object) -> None:
    if not callable(kernel):
        raise TypeError(f"the first argument is the kernel, and {kernel!r} cannot be called")


def _verify(kernel: Kernel, formula: File, given: Options) -> Report:
    record = _test_run.new_record()
    options = checked({**given, **_test_run.overrides}, Options)
    _require_callable(kernel)
    if "against" in options and "baseline" in options:
        raise UsageError("give either 'against' or 'baseline'")
    # Without strides, the promise would go unchecked.
    if options.get("negative_strides") and not (has_strides(options) or options.setdefault("strides", True)):
        raise UsageError("negative_strides needs an array with strides")
    # Only a view is less aligned than this, and a GPU cannot load a vector from one.
    if options.get("device", "cpu") != "cpu" and options.get("arrays") != "jax" and not has_strides(options):
        options.setdefault("alignment", GPU_VECTOR_BYTES)
    text = os.fspath(formula)
    is_name = isinstance(formula, str) and "=" not in text and not text.endswith(".formula")
    return _judge(kernel, "verify", {"operations" if is_name else "formula": text}, options, record)


def _write_kernel(kernel: Kernel, options: Options, file: Path) -> Path:
    """Writes the file that stands for a library. Returns the folder in which its workers leave their logs."""
    file.write_text(json.dumps(kernel_record(options)))
    Path(f"{file}.pickle").write_bytes(pack(kernel, options))
    logs = Path(f"{file}.workers")
    logs.mkdir()
    return logs


def _judge(kernel: Kernel, command: str, subject: dict[str, object], options: Options, record: Path | None) -> Report:
    start = time.perf_counter()
    scratch = Path(tempfile.mkdtemp(prefix="ulpgate-"))
    plugin, old_plugin, job = scratch / "kernel.pykernel", scratch / "old.pykernel", scratch / "job.json"
    out = Path(options.get("out", scratch / "report")).absolute()
    files = {**subject, "plugin": f"{options.get('name', 'python')}={plugin}", "out": out}
    has_findings = was_interrupted = False
    try:
        logs = _write_kernel(kernel, options, plugin)
        if "against" in options:
            _write_kernel(options["against"], options, old_plugin)
            files["against"] = old_plugin
        job.write_text(json.dumps({command: job_record(options, files)}, default=str))
        verdict, was_interrupted = run_program(job)
        for refusal in scratch.glob(f"*.workers/{REFUSAL_FILE}"):
            raise UsageError(refusal.read_text(encoding="utf-8"))
        # A run that did not pass leaves a baseline in its folder alone.
        place = out / "rejected" if verdict != "pass" and _holds_baseline(out, options) else out
        report = read_report(place, options, read_timing(logs, time.perf_counter() - start), "out" in options)
        if report.status != verdict:
            raise RuntimeError(f"{place} does not hold this run, whose verdict was '{verdict}'")
        if record:
            _test_run.keep(place, record)
        has_findings = bool(report.findings)
        if was_interrupted:
            raise _interrupt_with(report)
        return report
    except Exception as error:
        # Whatever else went wrong, a caller's handler must not swallow Ctrl-C.
        if was_interrupted:
            raise KeyboardInterrupt from error
        raise
    finally:
        # The cases and the replay commands of a report's pages need their files.
        if not has_findings:
            shutil.rmtree(scratch, ignore_errors=True)


def _interrupt_with(report: Report) -> KeyboardInterrupt:
    """Python, pytest and notebooks all show its text. A subclass would change the interpreter's exit status."""
    interrupt = KeyboardInterrupt(str(report))
    vars(interrupt)["report"] = report
    return interrupt


def _holds_baseline(out: Path, options: Options) -> bool:
    baseline = options.get("baseline")
    return baseline is not None and out.resolve() in (Path(baseline).resolve(), Path(baseline).resolve().parent)
