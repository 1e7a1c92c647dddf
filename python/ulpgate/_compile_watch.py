"""Tells compiling from hanging, by looking at the worker's stacks and child processes now and then.

That depends on the clock. Whether a call compiled at all is counted instead, since it decides a sweep's shapes.
"""

import contextlib
import functools
import re
import sys
import threading
import time
from pathlib import Path
from types import FrameType
from typing import Any

from ulpgate import _native
from ulpgate._imports import when_imported
from ulpgate._timing import COMPILING, WorkerLog

SECONDS_BETWEEN_LOOKS = 0.02
# Reading /proc costs more than most calls do.
SECONDS_BEFORE_LOOKING_AT_PROCESSES = 0.2
# Parts of "file:function". None of these is on a stack while a compiled kernel runs, unless it is being tuned.
COMPILERS = (
    "<frozen importlib",
    "/cupy/cuda/compiler.py",
    "/jax/_src/compiler.py",
    "/jax/_src/interpreters/mlir.py",
    "/jax/_src/interpreters/partial_eval.py",
    "/numba/core/compiler",
    "/torch/_dynamo/backends/common.py:_wrapped_bw_compiler",
    "/torch/_dynamo/convert_frame.py",
    "/torch/_inductor/compile_fx.py:compile_fx",
    "/torch/_inductor/runtime/benchmarking.py",
    "/torch/_inductor/runtime/triton_heuristics.py:autotune_to_one_config",
    "/torch/_inductor/runtime/triton_heuristics.py:coordinate_descent_tuning",
    "/torch/_inductor/runtime/triton_heuristics.py:precompile",
    "/torch/utils/cpp_extension.py",
    "/triton/compiler/",
    "/triton/runtime/build.py",
    "/triton/testing.py",
)
COMPILER_PROGRAMS = re.compile(
    r"(.*-)?(cc|c\+\+|gcc|g\+\+|gfortran|clang|clang\+\+|flang|nvcc|ptxas|hipcc|icx|icpx|ispc|rustc|cc1|cc1plus|ld"
    r"|make|cmake|ninja)(-[\d.]+)?\n"
)


@functools.cache
def _is_compiler(file: str, function: str) -> bool:
    return any(part in f"{file}:{function}" for part in COMPILERS)


def _is_compiling(frame: FrameType | None) -> bool:
    while frame and not _is_compiler(frame.f_code.co_filename, frame.f_code.co_name):
        frame = frame.f_back
    return frame is not None


def _runs_compiler(process: str) -> bool:
    """Or one of its descendants does."""
    # Any of them may end meanwhile.
    with contextlib.suppress(OSError):
        folder = Path("/proc", process)
        if COMPILER_PROGRAMS.fullmatch((folder / "comm").read_text(errors="replace")):
            return True
        children = [child for file in folder.glob("task/*/children") for child in file.read_text().split()]
        return any(map(_runs_compiler, children))
    return False


def _note_triton_kernels(compiler: Any) -> None:
    """One is made for each specialisation, whether or not Triton's cache on disk has it."""
    initialise = compiler.CompiledKernel.__init__

    @functools.wraps(initialise)
    def noted(*arguments: object, **keywords: object) -> None:
        _native.library().ulpgate_note_compilation()
        initialise(*arguments, **keywords)

    compiler.CompiledKernel.__init__ = noted


def _dynamo_graphs() -> int:
    counters = getattr(sys.modules.get("torch._dynamo.utils"), "counters", {})
    return int(counters.get("stats", {}).get("unique_graphs", 0))


class CompileWatch:
    """While the worker compiles, holds off the gate's time-out, for up to `timeout` seconds in one call."""

    def __init__(self, timeout: float, log: WorkerLog) -> None:
        self._timeout = timeout
        self._log = log
        self.start_call()
        when_imported("triton.compiler.compiler", _note_triton_kernels)
        threading.Thread(target=self._watch, daemon=True).start()

    def start_call(self) -> None:
        self._spent = 0.0
        self._start = time.perf_counter()
        self._graphs = _dynamo_graphs()

    def end_call(self) -> None:
        if _dynamo_graphs() != self._graphs:
            _native.library().ulpgate_note_compilation()

    def _watch(self) -> None:
        while True:
            before = time.perf_counter()
            time.sleep(SECONDS_BETWEEN_LOOKS)
            # Every thread, since autograd compiles a backward graph in one of its own.
            is_compiling = any(map(_is_compiling, sys._current_frames().values()))
            is_long = before - self._start > SECONDS_BEFORE_LOOKING_AT_PROCESSES
            if not (is_compiling or (is_long and _runs_compiler("self"))):
                continue
            passed = time.perf_counter() - before
            self._log.totals[COMPILING] += passed
            self._spent += passed
            if self._spent < self._timeout:
                _native.library().ulpgate_keep_waiting()
