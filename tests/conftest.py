import tempfile

import pytest
from kernels import DOUBLE, quick

pytest_plugins = ["pytester"]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    """Away from any ulpgate.toml, and with the cases of failed runs under pytest's care."""
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))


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
