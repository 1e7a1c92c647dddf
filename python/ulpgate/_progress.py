"""Shows how far a long run has come, from the percentages that the ulpgate program writes to a file."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from ulpgate import _test_run

SECONDS_BEFORE_SHOWING = 2.0
SECONDS_BETWEEN_REDRAWS = 0.5
# A log cannot be redrawn, and gets a line now and then.
SECONDS_BETWEEN_LINES = 30.0
# After what the line holds already, such as pytest's dots, without wrapping, and with the cursor put back.
ON_A_TERMINAL = "\x1b7\x1b[?7l{}\x1b[K\x1b[?7h\x1b8"
IN_A_NOTEBOOK = "\r{:<80}\r"


def _status(file: Path, seconds: float) -> str:
    written = file.read_text().split() if file.exists() else []
    if not written:
        stage = "starting"
    elif written[-1] == "100":
        stage = "large calls, cut-offs and causes"
    else:
        stage = f"{written[-1]} % of the sweep"
    return f"ulpgate: {stage}, {seconds:.0f} s"


def _show(file: Path, stream: TextIO, has_ended: threading.Event) -> None:
    start = time.monotonic()
    # Progress that cannot be shown is no reason to disturb a run.
    with contextlib.suppress(OSError, ValueError):
        is_notebook = type(stream).__module__.startswith("ipykernel")
        redrawn = IN_A_NOTEBOOK if is_notebook else ON_A_TERMINAL if stream.isatty() else ""
        if has_ended.wait(SECONDS_BEFORE_SHOWING if redrawn else SECONDS_BETWEEN_LINES):
            return
        while True:
            stream.write((redrawn or "{}\n").format(_status(file, time.monotonic() - start)))
            stream.flush()
            if has_ended.wait(SECONDS_BETWEEN_REDRAWS if redrawn else SECONDS_BETWEEN_LINES):
                break
        stream.write(redrawn.format(""))
        stream.flush()


@contextlib.contextmanager
def showing_progress(file: Path) -> Iterator[None]:
    has_ended = threading.Event()
    stream = _test_run.terminal or sys.stderr
    thread = threading.Thread(target=_show, args=(file, stream, has_ended), daemon=True)
    if stream is not None:
        thread.start()
    try:
        yield
    finally:
        has_ended.set()
        if stream is not None:
            thread.join()
