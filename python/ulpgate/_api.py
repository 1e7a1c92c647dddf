"""The ways to judge a callable. Each writes a job, which the ulpgate program judges, and reads its report."""

from __future__ import annotations

import importlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

from ulpgate import _test_run
from ulpgate._bench import CEILINGS, Timings, append_run, read_seconds
from ulpgate._case import load_case
from ulpgate._errors import UsageError
from ulpgate._job import job_record, kernel_record
from ulpgate._options import (
    REFERENCE_KEYWORDS,
    BenchOptions,
    File,
    Options,
    ReplayOptions,
    TraceOptions,
    checked,
    has_strides,
    known,
)
from ulpgate._parcel import pack
from ulpgate._process import REFUSAL_FILE, run_program
from ulpgate._read_report import read_report
from ulpgate._report import AccuracyError, Finding, Report
from ulpgate._timing import read_timing

if TYPE_CHECKING:
    from ulpgate._reference.subject import Subject

Kernel = Callable[..., object]
GPU_VECTOR_BYTES = 16


def verify(kernel: Kernel, formula: File | Kernel, **options: Unpack[Options]) -> Report:
    """Judges a kernel against a built-in formula such as "nn.softmax", a formula's text, or a path to one.

    The kernel takes the inputs in their declared order, and returns the output or a tuple of them. If it has a
    further parameter `out`, it writes there instead. It runs in another process.

    In the formula's place may stand a PyTorch or NumPy function, or a module, with example arguments in `like`. The
    kernel then takes what that reference takes, and `backward=True` also judges its gradients.

    Raises UsageError if nothing could be judged. docs/reference/python.md and docs/reference/python-references.md
    list the options.
    """
    return _verify(kernel, formula, options)


def assert_accurate(kernel: Kernel, formula: File | Kernel, **options: Unpack[Options]) -> Report:
    """Like `verify`, but raises AccuracyError unless the kernel passes."""
    __tracebackhide__ = True
    report = _verify(kernel, formula, options)
    if not report.passed:
        raise AccuracyError(report)
    return report


def formula_of(reference: Kernel, **options: Unpack[TraceOptions]) -> str:
    """The formula that a PyTorch or NumPy function is traced into. Raises UsageError if it cannot be traced."""
    return str(_references().formula_for(reference, known(options, TraceOptions)))


def replay(kernel: Kernel, case: File | Finding, **options: Unpack[ReplayOptions]) -> Report:
    """Judges a kernel on one saved case, with the formula, format and contract that the case was found with."""
    given: dict[str, Any] = {**(case.origin if isinstance(case, Finding) else {}), **known(options, ReplayOptions)}
    reference = given.pop("reference", None)
    _require_callable(kernel)
    saved = load_case(case.case if isinstance(case, Finding) else case)
    given["strides"] = list(
        {name.partition(":")[0]: None for call in (saved, *saved.earlier_calls) for name in call.strides}
    )
    others = {name: element for name, element in saved.types.items() if element != saved.format}
    if others:
        given["types"] = {**others, **given.get("types", {})}
    given["shapes"] = "all"
    subject = _references().subject_of_text(kernel, saved.operation, saved.formula, reference, given)
    settings = _for_the_engine(subject.options if subject else known(given, Options))
    return _judge(kernel, "replay", {"case": saved.path}, settings, _test_run.new_record(), subject, saved.format)


def bench(kernel: Kernel, formula: File | Kernel, **options: Unpack[BenchOptions]) -> Timings:
    """Times a kernel and its `peers`, at the shapes of `at` and at that of `like`.

    The outputs of the timed calls are judged as `verify` would, and what is wrong gets no figure. With `out` it leaves
    the bench.json that `ulpgate compare` reads.
    """
    given: dict[str, Any] = dict(known(options, BenchOptions))
    peers = given.pop("peers", {})
    settings = {key: given.pop(key) for key in ("repetitions", "seconds", "warm_cache") if key in given}
    for function in (kernel, *peers.values()):
        _require_callable(function)
    subject = _references().subject_for(kernel, formula, given) if callable(formula) else None
    prepared = _for_the_engine(subject.options if subject else cast(Options, given))
    if obstacle := _obstacle_to_timing(prepared, subject):
        raise UsageError(obstacle)
    if (name := prepared.get("name", "python")) in peers:
        raise UsageError(f"a peer cannot have the kernel's name, '{name}'")
    if taken := CEILINGS & {name, *peers}:
        raise UsageError(f"'{min(taken)}' is the name of a ceiling")
    return _time({name: kernel, **peers}, _naming(formula, subject) | settings, prepared, subject)


def _obstacle_to_timing(options: Options, subject: Subject | None) -> str:
    if options.get("device", "cpu") != "cpu" and options.get("arrays") == "jax":
        return "a JAX kernel on a GPU cannot be timed, since it gets copies of the arrays"
    if subject and subject.calling.untraced:
        return f"timed calls are judged by a formula, and there is none, since {subject.calling.untraced}"
    return "" if options.get("at") else "a kernel is timed at named shapes, as in at={'n': 4096}"


def _time(kernels: dict[str, Kernel], named: dict[str, object], options: Options, subject: Subject | None) -> Timings:
    # To the program's `bench`, an alignment is one of sequences. The arrays have the widest anyway.
    keys = {*BenchOptions.__annotations__, "sizes"} - {"alignment"}
    options = cast(Options, {"autotune": "fastest", **{key: value for key, value in options.items() if key in keys}})
    options["shapes"] = "all"
    with tempfile.TemporaryDirectory(prefix="ulpgate-") as scratch, tempfile.TemporaryFile() as table:
        files = {name: Path(scratch, f"{place}.pykernel") for place, name in enumerate(kernels)}
        _write_kernels({files[name]: kernel for name, kernel in kernels.items()}, options, subject, "")
        out, job = Path(options.get("out", scratch)).absolute(), Path(scratch, "job.json")
        named = {**named, "plugin": [f"{name}={file}" for name, file in files.items()], "out": out}
        job.write_text(json.dumps({"bench": job_record(options, named)}, default=str))
        verdict, was_interrupted = run_program(job, table)
        if was_interrupted:
            raise KeyboardInterrupt
        table.seek(0)
        text = table.read().decode(errors="replace").rpartition("; wrote ")[0]
        return Timings(read_seconds(out), verdict == "pass", text, out if "out" in options else None)


def _time_for_pytest(kernel: Kernel, named: dict[str, object], options: Options, subject: Subject | None) -> None:
    assert _test_run.timings is not None
    name = _test_run.benchmark_name()
    if obstacle := _obstacle_to_timing(options, subject):
        _test_run.timing_lines.append(f"{name} was not timed: {obstacle}")
        return
    with tempfile.TemporaryDirectory(prefix="ulpgate-") as out:
        timings = _time({name: kernel}, named, cast(Options, {**options, "out": out}), subject)
        append_run(Path(out), _test_run.timings)
    _test_run.timing_lines.append(timings.text)


def _naming(formula: File | Kernel, subject: Subject | None) -> dict[str, object]:
    if subject:
        return {"operations": subject.name, "formula": subject.formula}
    assert not callable(formula)
    text = os.fspath(formula)
    is_name = isinstance(formula, str) and not set(text) & set("=;\n") and not text.endswith(".formula")
    return {"operations" if is_name else "formula": text}


def _references() -> Any:
    """Every worker imports this module, and few need the tracer."""
    return importlib.import_module("ulpgate._reference.subject")


def _for_the_engine(options: Options) -> Options:
    if unused := [key for key in REFERENCE_KEYWORDS if key in options]:
        raise UsageError(f"'{unused[0]}' is for a function as the reference, and this is a formula")
    return checked(options, Options)


def _require_callable(kernel: object) -> None:
    if not callable(kernel):
        raise TypeError(f"the first argument is the kernel, and {kernel!r} cannot be called")


def _verify(kernel: Kernel, formula: File | Kernel, given: Options) -> Report:
    record = _test_run.new_record()
    options = known({**given, **_test_run.overrides}, Options)
    _require_callable(kernel)
    subject: Subject | None = _references().subject_for(kernel, formula, options) if callable(formula) else None
    options = _for_the_engine(subject.options if subject else options)
    if "against" in options and "baseline" in options:
        raise UsageError("give either 'against' or 'baseline'")
    # Without strides, the promise would go unchecked.
    if options.get("negative_strides") and not (has_strides(options) or options.setdefault("strides", True)):
        raise UsageError("negative_strides needs an array with strides")
    # Only a view is less aligned than this, and a GPU cannot load a vector from one.
    if options.get("device", "cpu") != "cpu" and options.get("arrays") != "jax" and not has_strides(options):
        options.setdefault("alignment", GPU_VECTOR_BYTES)
    named = _naming(formula, subject)
    report = _judge(kernel, "verify", named, options, record, subject, options["format"] if subject else "")
    if _test_run.timings and report.passed:
        _time_for_pytest(kernel, named, options, subject)
    return report


def _write_kernel(parcel: bytes, record: dict[str, Any], file: Path) -> Path:
    """Writes the file that stands for a library. Returns the folder in which its workers leave their logs."""
    file.write_text(json.dumps(record))
    Path(f"{file}.pickle").write_bytes(parcel)
    logs = Path(f"{file}.workers")
    logs.mkdir()
    return logs


def _write_kernels(kernels: dict[Path, Kernel], options: Options, subject: Subject | None, format: str) -> Path:
    """Returns the first one's folder of logs."""
    record, terms = kernel_record(options), None
    if subject:
        terms, record["notes"] = subject.terms(), subject.notes
    if subject and subject.calling.untraced:
        file = next(iter(kernels)).with_name("reference.pykernel")
        record["reference"] = {"library": str(file), **subject.running()}
        _write_kernel(pack(subject.reference, options, subject.terms_of_runs(format), "the reference"), record, file)
    return [_write_kernel(pack(kernel, options, terms), record, file) for file, kernel in kernels.items()][0]  # noqa: RUF015


def _judge(
    kernel: Kernel,
    command: str,
    named: dict[str, object],
    options: Options,
    record: Path | None,
    subject: Subject | None = None,
    format: str = "",
) -> Report:
    start = time.perf_counter()
    scratch = Path(tempfile.mkdtemp(prefix="ulpgate-"))
    plugin, old_plugin, job = scratch / "kernel.pykernel", scratch / "old.pykernel", scratch / "job.json"
    out = Path(options.get("out", scratch / "report")).absolute()
    files = {**named, "plugin": f"{options.get('name', 'python')}={plugin}", "out": out}
    has_findings = was_interrupted = False
    try:
        kernels = {plugin: kernel}
        if "against" in options:
            kernels[old_plugin], files["against"] = options["against"], old_plugin
        logs = _write_kernels(kernels, options, subject, format)
        job.write_text(json.dumps({command: job_record(options, files)}, default=str))
        verdict, was_interrupted = run_program(job)
        for refusal in scratch.glob(f"*.workers/{REFUSAL_FILE}"):
            raise UsageError(refusal.read_text(encoding="utf-8"))
        # A run that did not pass leaves a baseline in its folder alone.
        place = out / "rejected" if verdict != "pass" and _holds_baseline(out, options) else out
        report = read_report(place, options, read_timing(logs, time.perf_counter() - start), "out" in options)
        if subject:
            report = subject.worded(report, logs)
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
