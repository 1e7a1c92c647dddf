"""What the pytest plug-in asks of every run in this process."""

import os
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from typing import TextIO

overrides: dict[str, str] = {}
"""Keywords that go before a test's own."""

records: Path | None = None
"""If set, each run leaves a folder here, with its report and the name of its test."""

terminal: TextIO | None = None
"""Where progress is seen although pytest captures sys.stderr."""

timings: Path | None = None
"""If set, each kernel that passes is timed, into the bench.json of this folder."""

timing_lines: list[str] = []
_benchmark_names: Counter[str] = Counter()


def _current_test() -> str:
    return os.environ.get("PYTEST_CURRENT_TEST", "outside a test (call)").rpartition(" (")[0]


def benchmark_name() -> str:
    """After the test, in letters that a backend's name may have."""
    name = re.sub(r"[^A-Za-z0-9_.]+", "-", _current_test()).strip("-")
    _benchmark_names[name] += 1
    return name if _benchmark_names[name] == 1 else f"{name}-{_benchmark_names[name]}"


def new_record() -> Path | None:
    """The folder is made first, so that a run which ends without a verdict is not lost."""
    if records is None:
        return None
    # The prefix keeps one test's runs in order.
    folder = Path(tempfile.mkdtemp(prefix=f"{len(os.listdir(records)):08}-", dir=records))
    (folder / "test").write_text(_current_test(), encoding="utf-8")
    return folder


def keep(report: Path, record: Path) -> None:
    if (report / "cases").is_dir():
        shutil.copytree(report / "cases", record / "cases")
    shutil.copy(report / "report.json", record)
