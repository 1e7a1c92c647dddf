"""The process that calls a kernel. The engine starts it, and serves the gate from inside it; see worker.cpp."""

import contextlib
import ctypes
import importlib
import json
import os
import pickle
import sys
import time
import traceback
from pathlib import Path
from typing import Any

import numpy as np

from ulpgate import _native
from ulpgate._autotune import Autotuners
from ulpgate._caller import Caller, Slot, WrongResult
from ulpgate._compile_watch import CompileWatch
from ulpgate._errors import UsageError
from ulpgate._frameworks import gpu_number
from ulpgate._parcel import Parcel
from ulpgate._process import REFUSAL_FILE, WORKER_VARIABLE
from ulpgate._timing import CALLING, COMPILING, STARTING, WorkerLog

OpenKernel = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
CallKernel = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(ctypes.c_int64), ctypes.c_size_t, ctypes.c_void_p, ctypes.c_uint64, ctypes.c_bool
)
MOST_EXPLAINED_CHARACTERS = 4000
# Explanation::Of, in engine/execute/blackboard.hpp.
WRONG_RESULT, EXCEPTION, DECLINED_CALL = range(3)


def _traceback(error: BaseException) -> str:
    """Without this package's own frames."""
    trace = error.__traceback__
    while trace and Path(trace.tb_frame.f_code.co_filename).is_relative_to(Path(__file__).parent):
        trace = trace.tb_next
    return "".join(traceback.format_exception(type(error), error, trace)).rstrip()[-MOST_EXPLAINED_CHARACTERS:]


def _refusal(error: BaseException | None) -> str:
    """What the kernel needed and this worker could not be given, if that is what went wrong. It is no crash."""
    while error and not isinstance(error, UsageError):
        error = error.__context__
    return str(error or "")


def _explain(text: str, kind: int) -> int:
    """Returns the status of a call that went wrong."""
    _native.library().ulpgate_explain(text.encode(errors="replace"), ctypes.c_uint64(kind))
    return 1


class Worker:
    def __init__(self, description: str) -> None:
        self._parcel: Parcel = pickle.loads(Path(f"{description}.pickle").read_bytes())
        self._folder = Path(f"{description}.workers")
        self._log = WorkerLog(self._folder)

    def serve(self) -> None:
        gpu = -1 if self._parcel.arrays == "jax" else gpu_number(self._parcel.device)
        _native.library().ulpgate_serve(OpenKernel(self._open), CallKernel(self._call), gpu)

    def _open(self, signature: bytes) -> int | None:
        # The interpreter's own start is all computing.
        start = time.perf_counter() - time.thread_time()
        try:
            self._load(json.loads(signature))
        except BaseException as error:
            is_ours = isinstance(error, UsageError)
            text = str(error) if is_ours else f"a worker cannot load the kernel:\n{_traceback(error)}"
            self._obstacle = ctypes.create_string_buffer(text.encode(errors="replace"))
            return ctypes.addressof(self._obstacle)
        self._log.totals[STARTING] = time.perf_counter() - start
        self._log.totals[COMPILING] = 0
        return None

    def _load(self, signature: dict[str, Any]) -> None:
        # From now on, since importing the kernel's module may build an extension.
        self._watch = CompileWatch(self._parcel.compile_timeout, self._log)
        self._autotuners = Autotuners(self._log) if self._parcel.autotune == "all" else None
        slots = [Slot(**array) for array in signature["arrays"]]
        framework, kernel, contexts = self._parcel.unpack({slot.element for slot in slots})
        self._framework = framework
        self._sizes: list[str] = signature["sizes"]
        self._adapter = None
        if terms := self._parcel.terms:
            adapter = importlib.import_module("ulpgate._reference.adapter")
            kernel = self._adapter = adapter.Adapter(kernel, terms, framework, slots, self._parcel.device)
        self._caller = Caller(kernel, contexts, framework, signature["sizes"], slots)

    def _is_excused(self, error: BaseException, shape: list[int]) -> bool:
        sizes = dict(zip(self._sizes, shape, strict=True))
        if self._adapter and self._adapter.is_outside_the_domain(error):
            return True
        if is_declined := bool(self._adapter and self._adapter.declines(error, sizes)):
            self._log.count_decline(sizes, error)
        return is_declined

    def _call(self, address: Any, count: int, stream: int | None, way: int, is_timed: bool) -> int:
        start = time.perf_counter()
        try:
            words = address[:count]
            self._log.count_call(tuple(words[: len(self._sizes)]))
            self._watch.start_call()
            if self._autotuners:
                self._autotuners.start_call(way)
            with self._framework.on_stream(stream) if stream else contextlib.nullcontext():
                self._caller(words, is_timed)
        except WrongResult as error:
            return _explain(str(error), WRONG_RESULT)
        except BaseException as error:
            if refusal := _refusal(error):
                # The status must get through even if the text cannot.
                with contextlib.suppress(OSError):
                    (self._folder / REFUSAL_FILE).write_text(refusal, encoding="utf-8", errors="replace")
            elif self._is_excused(error, address[: len(self._sizes)]):
                return _explain("", DECLINED_CALL)
            return _explain(f"raised {type(error).__name__}\n{_traceback(error)}", EXCEPTION)
        finally:
            self._watch.end_call()
            self._log.totals[CALLING] += time.perf_counter() - start
        return 0


def main() -> None:
    # The sweep overflows on purpose.
    np.seterr(all="ignore")
    # A worker ends without flushing.
    sys.stdout = sys.stderr
    os.environ[WORKER_VARIABLE] = "1"
    Worker(sys.argv[1]).serve()
