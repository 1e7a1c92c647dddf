"""Gives every test a scratch folder, and holds the fixtures and the rule on skipping that the tests share."""

import shutil
import tempfile

import pytest

pytest_plugins = ["pytester"]
pytest.register_assert_rewrite("kernels", "program")

from kernels import DOUBLE, quick  # noqa: E402

# What no script can install. A test that lacks one of these gives it as its reason for skipping.
MAY_BE_ABSENT = ("a GPU", "nvcc", "ULPGATE_DATA")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that lacks anything that can be installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("no_skips"):
        *_, reason = report.longrepr
        if not any(f"needs {thing}" in reason for thing in MAY_BE_ABSENT):
            report.outcome, report.longrepr = "failed", f"--no-skips: {reason}"
    return report


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, temporary, monkeypatch):
    """Away from any ulpgate.toml, and with the cases of failed runs under pytest's care."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)  # a pytest that a test starts lacks our options
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))


@pytest.fixture
def temporary(tmp_path_factory):
    """The test's TMPDIR. Its name is short, since Chromium puts a socket there."""
    return tmp_path_factory.mktemp("t")


@pytest.fixture
def compiler_cache(tmp_path, monkeypatch):
    """Lets the CMake projects that a test builds reuse what earlier runs compiled."""
    monkeypatch.setenv("CCACHE_BASEDIR", str(tmp_path))
    for language in ("C", "CXX", "CUDA"):
        monkeypatch.setenv(f"CMAKE_{language}_COMPILER_LAUNCHER", shutil.which("ccache") or "")


@pytest.fixture(scope="session")
def case(tmp_path_factory):
    """One call of DOUBLE, for a kernel that need not be swept."""
    return quick(lambda x: 3 * x, DOUBLE, out=tmp_path_factory.mktemp("report")).findings[0].case


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def tensors(torch):
    return {"arrays": "torch", "device": "cuda" if torch.cuda.is_available() else "cpu"}
