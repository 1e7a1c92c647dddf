"""A long run shows its progress, and Ctrl-C ends it with what it has found."""

import contextlib
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

# Its thirtieth call does not return, and says so.
SCRIPT = """
import os, pathlib, signal, time, ulpgate
signal.signal(signal.SIGINT, signal.default_int_handler)
calls = []
def kernel(x):
    calls.append(0)
    if len(calls) == 30:
        pathlib.Path("next").write_text(f"{os.getppid()} {os.getpid()}")
        os.rename("next", "pids")
        time.sleep(100)
    return FACTOR * x
def test_first():
    ulpgate.assert_accurate(kernel, "y = 2 * x", effort="quick", timeout=100, threads=1)
def test_second():
    pathlib.Path("went on").touch()
if __name__ == "__main__":
    test_first()
"""
AS_A_SCRIPT = [sys.executable, "test_long.py"]
UNDER_PYTEST = [sys.executable, "-m", "pytest", "test_long.py"]


@contextlib.contextmanager
def stuck_client(command, factor, output):
    Path("test_long.py").write_text(SCRIPT.replace("FACTOR", str(factor)))
    with subprocess.Popen(command, stdout=output, stderr=output, text=True) as client:
        try:
            while not Path("pids").exists():
                assert client.poll() is None
                time.sleep(0.02)
            yield client
        finally:
            client.kill()


@pytest.mark.parametrize(
    ("command", "factor", "status", "words"),
    [
        (AS_A_SCRIPT, 2, -signal.SIGINT, "is inconclusive: the run was interrupted"),
        (AS_A_SCRIPT, 3, -signal.SIGINT, "ulpgate.replay(kernel"),
        (UNDER_PYTEST, 3, pytest.ExitCode.INTERRUPTED, "ulpgate.replay(kernel"),
    ],
)
def test_an_interrupted_run_shows_what_it_found(command, factor, status, words):
    with stuck_client(command, factor, subprocess.PIPE) as client:
        client.send_signal(signal.SIGINT)
        printed = "".join(client.communicate(timeout=30))
    assert client.returncode == status
    assert words in printed
    assert "the run was interrupted" in printed
    assert not Path("went on").exists()
    for pid in Path("pids").read_text().split():
        with contextlib.suppress(FileNotFoundError):
            assert ") Z" in Path("/proc", pid, "stat").read_text()


@pytest.mark.parametrize("command", [AS_A_SCRIPT, UNDER_PYTEST])
def test_a_terminal_shows_progress(command):
    ours, theirs = pty.openpty()
    shown = b""
    deadline = time.monotonic() + 60
    with open(ours, "rb", buffering=0) as terminal, stuck_client(command, 2, theirs):
        os.close(theirs)
        while b"% of the sweep" not in shown and time.monotonic() < deadline:
            shown += terminal.read(4096)
    assert b"% of the sweep" in shown
