"""Runs the ulpgate program, and leaves no process behind however it ends."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO

from ulpgate._errors import UsageError
from ulpgate._native import PROGRAM
from ulpgate._progress import showing_progress

VERDICTS = {0: "pass", 1: "fail", 3: "inconclusive"}
BAD_USAGE = 2
# A kernel that prints does so thousands of times.
MOST_SHOWN_BYTES = 8192
SECONDS_TO_DIE = 5
# After Ctrl-C, for the program to write what it has found.
SECONDS_TO_REPORT = 10
# Set in a worker, where a kernel's module that judges a kernel as it is imported would start workers without end.
WORKER_VARIABLE = "ULPGATE_PYTHON_WORKER"
# Among the workers' logs, it says why what they called was not the user's kernel.
REFUSAL_FILE = "refusal"
# Beside the kernel's file; see cli/support/python_kernel.cpp.
PROGRESS_FILE = "progress"


def _living_members(session: int) -> list[int]:
    members = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(OSError):
            if os.getsid(pid) == session:
                with open(f"/proc/{pid}/stat", "rb") as stat:
                    if not stat.read().rpartition(b") ")[2].startswith(b"Z"):
                        members.append(pid)
    return members


def _end_session(session: int) -> None:
    """Each worker leads a process group of its own, so only the session holds them all."""
    deadline = time.monotonic() + SECONDS_TO_DIE
    while (members := _living_members(session)) and time.monotonic() < deadline:
        for pid in members:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.005)


def _wait_for(gate: int) -> bool:
    """Returns whether the user interrupted it. A second interrupt is not waited out."""
    # Until it is reaped, its number cannot pass to another session.
    has_ended = os.WEXITED | os.WNOWAIT
    try:
        os.waitid(os.P_PID, gate, has_ended)
        return False
    except KeyboardInterrupt:
        # In a session of its own, it gets no signal from the terminal.
        os.kill(gate, signal.SIGINT)
        deadline = time.monotonic() + SECONDS_TO_REPORT
        while not os.waitid(os.P_PID, gate, has_ended | os.WNOHANG) and time.monotonic() < deadline:
            time.sleep(0.01)
        return True


def run_program(job: Path, output: IO[bytes] | None = None) -> tuple[str, bool]:
    """Returns the verdict, and whether Ctrl-C cut the run short. What the kernel printed goes to sys.stderr."""
    if WORKER_VARIABLE in os.environ:
        raise UsageError("the kernel's module calls ulpgate as it is imported; put that under `if __name__ == ...`")
    with tempfile.TemporaryFile() as errors, showing_progress(job.with_name(PROGRESS_FILE)):
        quiet = subprocess.DEVNULL
        gate = subprocess.Popen(
            [PROGRAM, "--job", job], stdin=quiet, stdout=output or quiet, stderr=errors, start_new_session=True
        )
        try:
            was_interrupted = _wait_for(gate.pid)
        finally:
            _end_session(gate.pid)
            status = gate.wait()
        errors.seek(max(errors.seek(0, os.SEEK_END) - MOST_SHOWN_BYTES, 0))
        printed = errors.read().decode(errors="replace")
    if status in VERDICTS:
        sys.stderr.write(printed)
        return VERDICTS[status], was_interrupted
    if was_interrupted:
        raise KeyboardInterrupt
    if status == BAD_USAGE:
        before, _, message = f"\n{printed}".rpartition("\nulpgate: ")
        sys.stderr.write(before)
        raise UsageError(message.strip())
    raise RuntimeError(f"the ulpgate program ended with status {status}\n{printed}")
