"""Whatever a kernel does, the caller goes on, and no process is left."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import ulpgate
from kernels import DOUBLE, kinds, on_one_case, quick


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_a_segmentation_fault_is_found_and_shrunk():
    (finding,) = quick(lambda x: ctypes.string_at(1) if len(x) == 2 else 2 * x, DOUBLE).findings
    assert (finding.kind, finding.sizes) == ("crash", {"n": 2})
    assert "signal 11" in finding.detail


@pytest.mark.parametrize(
    ("kernel", "kind"),
    [(lambda x: time.sleep(100), "hang"), (lambda x: os._exit(0), "crash"), (lambda x: sys.exit(0), "crash")],
)
def test_a_kernel_that_does_not_return(case, kernel, kind):
    report = ulpgate.replay(kernel, case, timeout=0.5)
    assert (report.status, kinds(report)) == ("fail", {kind})


def test_compiling_is_no_hang_until_its_own_time_out(case):
    slowly = compile("time.sleep(1.5)", "site-packages/triton/compiler/compiler.py", "eval")
    compiled = []

    def kernel(x):
        if not compiled:
            compiled.append(eval(slowly, {"time": time}))
        return 2 * x

    report = ulpgate.replay(kernel, case, timeout=0.5)
    assert report.passed
    assert report.timing.compiling > 1 > report.timing.kernel
    assert kinds(ulpgate.replay(kernel, case, timeout=0.5, compile_timeout=0.1)) == {"hang"}


def test_compiling_in_another_thread_is_no_hang(case):
    source = "def compile_fx_backward(): time.sleep(1.5)"
    inductor = {"time": time}
    exec(compile(source, "site-packages/torch/_inductor/compile_fx.py", "exec"), inductor)
    unstarted = [inductor["compile_fx_backward"]]

    def kernel(x):
        if unstarted:
            thread = threading.Thread(target=unstarted.pop())
            thread.start()
            thread.join()
        return 2 * x

    assert on_one_case(kernel, case, timeout=0.5).timing.compiling > 1


@pytest.mark.parametrize(("program", "found"), [("x86_64-gcc-12", set()), ("solver", {"hang"})])
def test_waiting_for_a_compiler_is_no_hang(case, tmp_path, program, found):
    (tmp_path / program).write_text("#!/bin/sh\nsleep 2\ntrue\n")
    (tmp_path / program).chmod(0o755)
    commands = [f"./{program}; true"]

    def kernel(x):
        if commands:
            os.system(commands.pop())
        return 2 * x

    assert kinds(ulpgate.replay(kernel, case, timeout=1)) == found


def test_what_a_kernel_prints_is_shown(case, capsys):
    assert ulpgate.replay(lambda x: print("in the kernel") or 2 * x, case).passed
    assert "in the kernel" in capsys.readouterr().err


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_client(tmp_path, temporary, ending):
    script = """
import os, pathlib, signal, subprocess, time, ulpgate
signal.signal(signal.SIGINT, signal.default_int_handler)
def kernel(x):
    child = subprocess.Popen(["sleep", "100"])
    pathlib.Path("next").write_text(f"{os.getppid()} {os.getpid()} {child.pid}")
    os.rename("next", "pids")
    time.sleep(100)
ulpgate.verify(kernel, "y = x", timeout=100, threads=1)
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as client:
        wait_until((tmp_path / "pids").exists)
        pids = (tmp_path / "pids").read_text().split()
        assert all(map(is_alive, pids))
        client.send_signal(ending)
        printed = client.communicate(timeout=30)[1]
    if ending == signal.SIGINT:
        assert "KeyboardInterrupt" in printed
        assert not any(map(is_alive, pids))
        assert not list(temporary.iterdir())
    wait_until(lambda: not any(map(is_alive, pids)))
