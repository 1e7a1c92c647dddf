"""Stand-ins for NVIDIA's driver, CUPTI and CuPy, which workers find in place of the real ones."""

import ctypes
import importlib
import subprocess
from pathlib import Path

DRIVER = Path(__file__).with_name("plugins") / "stand_in_driver.c"
CUPY = """
import contextlib, types
current = 0
@contextlib.contextmanager
def on_stream(stream):
    global current
    current = stream
    yield
    current = 0
class ndarray:
    def __init__(self, shape, dtype, pointer, steps):
        self.address, self.bytes = pointer, shape[0] * dtype.itemsize
cuda = types.SimpleNamespace(
    Device=lambda number: types.SimpleNamespace(use=lambda: None), Stream=object, ExternalStream=on_stream,
    UnownedMemory=lambda start, *others: start, MemoryPointer=lambda start, offset: start + offset)
"""
DEFAULT, BEHIND_BUSY = 0, 3


def install(folder, monkeypatch):
    subprocess.run(["cc", "-shared", "-fPIC", DRIVER, "-o", folder / "libcuda.so.1"], check=True)
    (folder / "libcupti.so.13").symlink_to("libcuda.so.1")
    (folder / "cupy.py").write_text(CUPY)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder), prepend=":")
    monkeypatch.syspath_prepend(folder)


def launching_on(choose):
    """`choose` is given the driver, the current stream and the number of items."""

    def kernel(x, out):
        driver = ctypes.CDLL("libcuda.so.1")
        stream = choose(driver, importlib.import_module("cupy").current, x.bytes // 4)
        driver.twice(*map(ctypes.c_size_t, (stream, x.address, out.address, x.bytes)))

    return kernel
