"""Runs the ulpgate program, and leaves no process behind however it ends."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ulpgate._errors import UsageError
from ulpgate._native import PROGRAM

VERDICTS = {0: "pass", 1: "fail", 3: "inconclusive"}
BAD_USAGE = 2
# A kernel that prints does so thousands of times.
MOST_SHOWN_BYTES = 8192
SECONDS_TO_DIE = 5
# Set in a worker, where a kernel's module that judges a kernel as it is imported would start workers without end.
WORKER_VARIABLE = "ULPGATE_PYTHON_WORKER"
# Among the workers' logs, it says why what they called was not the user's kernel.
REFUSAL_FILE = "refusal"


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


def run_program(job: Path) -> str:
    """Returns the verdict. What the kernel printed goes to sys.stderr."""
    if WORKER_VARIABLE in os.environ:
        raise UsageError("the kernel's module calls ulpgate as it is imported; put that under `if __name__ == ...`")
    with tempfile.TemporaryFile() as errors:
        quiet = subprocess.DEVNULL
        gate = subprocess.Popen(
            [PROGRAM, "--job", job], stdin=quiet, stdout=quiet, stderr=errors, start_new_session=True
        )
        try:
            # Until it is reaped, its number cannot pass to another session.
            os.waitid(os.P_PID, gate.pid, os.WEXITED | os.WNOWAIT)
        finally:
            _end_session(gate.pid)
            status = gate.wait()
        errors.seek(max(errors.seek(0, os.SEEK_END) - MOST_SHOWN_BYTES, 0))
        printed = errors.read().decode(errors="replace")
    if status in VERDICTS:
        sys.stderr.write(printed)
        return VERDICTS[status]
    if status == BAD_USAGE:
        before, _, message = f"\n{printed}".rpartition("\nulpgate: ")
        sys.stderr.write(before)
        raise UsageError(message.strip())
    raise RuntimeError(f"the ulpgate program ended with status {status}\n{printed}")
