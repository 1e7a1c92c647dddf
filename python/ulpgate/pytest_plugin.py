"""Adds the options --ulpgate-* to pytest."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, get_args

import pytest

from ulpgate import _bench, _native, _test_run
from ulpgate._errors import UsageError
from ulpgate._options import Effort

SUMMARY = pytest.StashKey[str]()
STANDARD_ERROR = 2


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ulpgate")
    group.addoption("--ulpgate-effort", choices=get_args(Effort), help="judge every kernel at this effort")
    group.addoption("--ulpgate-out", metavar="DIR", help="gather every kernel's result into one report here")
    group.addoption("--ulpgate-bench", metavar="DIR", help="time each kernel that passes, into bench.json here")
    group.addoption("--ulpgate-label", metavar="TEXT", help="your commit, to mark this run in a history")
    group.addoption("--ulpgate-machine", metavar="TEXT", help="your name for this machine, to split a history by")


def pytest_configure(config: pytest.Config) -> None:
    # Undone at the end, since one pytest may run inside another.
    changes = pytest.MonkeyPatch()
    config.add_cleanup(changes.undo)
    for keyword in ("effort", "label", "machine"):
        if value := config.getoption(f"ulpgate_{keyword}"):
            changes.setitem(_test_run.overrides, keyword, value)
    # Nothing is captured at this point. Several processes would write over one another.
    if os.isatty(STANDARD_ERROR) and not hasattr(config, "workerinput"):
        terminal = os.fdopen(os.dup(STANDARD_ERROR), "w")
        config.add_cleanup(terminal.close)
        changes.setattr(_test_run, "terminal", terminal)
    if folder := config.getoption("ulpgate_bench"):
        _start_timing(config.invocation_params.dir / folder, config, changes)
    if not config.getoption("ulpgate_out"):
        return
    if hasattr(config, "workerinput"):
        records = config.workerinput["ulpgate_records"]
    else:
        # An empty report comes first, so that an earlier one cannot pass for that of a run that is cut short.
        try:
            _gather({}, config)
        except UsageError as error:
            raise pytest.UsageError(f"--ulpgate-out: {error}") from error
        records = tempfile.mkdtemp(prefix="ulpgate-")
        config.add_cleanup(lambda: shutil.rmtree(records, ignore_errors=True))
    changes.setattr(_test_run, "records", Path(records))


def _start_timing(folder: Path, config: pytest.Config, changes: pytest.MonkeyPatch) -> None:
    if config.getoption("numprocesses", None):
        raise pytest.UsageError("--ulpgate-bench needs the machine to itself, so it cannot go with -n")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # As `ulpgate bench` does, so that an earlier file cannot pass for this run's.
        if (folder / _bench.FILE).exists():
            (folder / _bench.FILE).replace(folder / "bench.json.previous")
    except OSError as error:
        raise pytest.UsageError(f"--ulpgate-bench: {error}") from error
    changes.setattr(_test_run, "timings", folder)
    changes.setattr(_test_run, "timing_lines", [])


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Lets the workers of pytest-xdist record into one folder."""
    node.workerinput["ulpgate_records"] = str(_test_run.records)


def pytest_sessionfinish(session: pytest.Session) -> None:
    config = session.config
    if not config.getoption("ulpgate_out") or hasattr(config, "workerinput") or _test_run.records is None:
        return
    runs = sorted((file.read_text(encoding="utf-8"), file.parent) for file in _test_run.records.glob("*/test"))
    counts: Counter[str] = Counter()
    folders = {}
    for test, folder in runs:
        counts[test] += 1
        folders[test if counts[test] == 1 else f"{test} #{counts[test]}"] = str(folder)
    config.stash[SUMMARY] = _gather(folders, config)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    for line in _test_run.timing_lines:
        terminalreporter.write_line(line)
    if SUMMARY in config.stash:
        terminalreporter.write_sep("-", config.stash[SUMMARY])


def _gather(folders: dict[str, str], config: pytest.Config) -> str:
    out = config.invocation_params.dir / config.getoption("ulpgate_out")
    verdict = _native.ask("ulpgate_gather", json.dumps(folders), out)
    return f"ulpgate: {verdict}, in {out / 'index.html'}"
