"""What the pytest plug-in asks of every run in this process."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import TextIO

overrides: dict[str, str] = {}
"""Keywords that go before a test's own."""

records: Path | None = None
"""If set, each run leaves a folder here, with its report and the name of its test."""

terminal: TextIO | None = None
"""Where progress is seen although pytest captures sys.stderr."""


def new_record() -> Path | None:
    """The folder is made first, so that a run which ends without a verdict is not lost."""
    if records is None:
        return None
    # The prefix keeps one test's runs in order.
    folder = Path(tempfile.mkdtemp(prefix=f"{len(os.listdir(records)):08}-", dir=records))
    test = os.environ.get("PYTEST_CURRENT_TEST", "outside a test (call)").rpartition(" (")[0]
    (folder / "test").write_text(test, encoding="utf-8")
    return folder


def keep(report: Path, record: Path) -> None:
    if (report / "cases").is_dir():
        shutil.copytree(report / "cases", record / "cases")
    shutil.copy(report / "report.json", record)
