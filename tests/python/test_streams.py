"""A kernel must keep to the current stream. Stand-ins for NVIDIA's driver and for CuPy let that be tried without a GPU."""

import ctypes
import importlib
import subprocess

import pytest

import ulpgate
from kernels import DOUBLE, kinds, quick

# The device's memory is the host's. Work on a non-blocking stream is put off until somebody waits for it.
DRIVER = r"""
#include <stdlib.h>
#include <string.h>
typedef struct { void (*host)(void*); void *to, *from; size_t bytes; int doubles; } Work;
enum { busy = 2, behind_busy = 3 };
static Work queues[2][256];
static int lengths[2];
static void run(Work work) {
  if (work.host) work.host(work.to);
  else memmove(work.to, work.from, work.bytes);
  for (size_t i = 0; work.doubles && i < work.bytes / sizeof(float); ++i) ((float*)work.to)[i] *= 2;
}
static int enqueue(size_t stream, Work work) {
  if (stream < busy) run(work);
  else queues[stream - busy][lengths[stream - busy]++] = work;
  return 0;
}
int cuCtxSynchronize(void) {
  for (int queue = 0; queue < 2; lengths[queue++] = 0)
    for (int i = 0; i < lengths[queue]; ++i) run(queues[queue][i]);
  return 0;
}
int twice(size_t stream, void* x, void* y, size_t bytes) { return enqueue(stream, (Work){0, y, x, bytes, 1}); }
int cuMemcpyAsync(void* to, void* from, size_t bytes, size_t stream) { return enqueue(stream, (Work){0, to, from, bytes}); }
int cuLaunchHostFunc(size_t stream, void (*host)(void*), void* data) { return enqueue(stream, (Work){host, data}); }
int cuStreamSynchronize(size_t stream) { return stream < busy ? 0 : cuCtxSynchronize(); }
int cuStreamCreate(size_t* stream, unsigned non_blocking) { *stream = non_blocking ? busy : 1; return 0; }
int cuMemAlloc_v2(void** memory, size_t bytes) { return bytes > 1 << 26 || posix_memalign(memory, 256, bytes) ? 2 : 0; }
int cuMemFree_v2(void* memory) { free(memory); return 0; }
int cuMemsetD8Async(void* memory, char byte, size_t bytes) { memset(memory, byte, bytes); return 0; }
#define IDLE(name) int name(void) { return 0; }
IDLE(cuInit) IDLE(cuDeviceGet) IDLE(cuDevicePrimaryCtxRetain) IDLE(cuCtxSetCurrent) IDLE(cuEventCreate)
IDLE(cuDeviceGetName) IDLE(cuDriverGetVersion) IDLE(cuStreamQuery)
"""
CUPY = """
import contextlib, types
current = 0
@contextlib.contextmanager
def on_stream(stream):
    global current
    current = stream
    yield
    current = 0
def ndarray(shape, dtype, pointer, steps):
    return types.SimpleNamespace(address=pointer, bytes=shape[0] * dtype.itemsize)
cuda = types.SimpleNamespace(
    Device=lambda number: types.SimpleNamespace(use=lambda: None), Stream=object, ExternalStream=on_stream,
    UnownedMemory=lambda start, *others: start, MemoryPointer=lambda start, offset: start + offset)
"""
DEFAULT, BEHIND_BUSY = 0, 3
STAND_INS = {"arrays": "cupy", "sizes": {"n": (1, 5000)}}


@pytest.fixture(autouse=True)
def stand_ins(tmp_path, monkeypatch):
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", "libcuda.so.1"], input=DRIVER, text=True, check=True)
    (tmp_path / "cupy.py").write_text(CUPY)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    monkeypatch.syspath_prepend(tmp_path)


def launching_on(choose):
    """`choose` is given the driver, the current stream and the number of items."""

    def kernel(x, out):
        driver = ctypes.CDLL("libcuda.so.1")
        stream = choose(driver, importlib.import_module("cupy").current, x.bytes // 4)
        driver.twice(*map(ctypes.c_size_t, (stream, x.address, out.address, x.bytes)))

    return kernel


def after_waiting(driver, current, n):
    driver.cuStreamSynchronize(ctypes.c_size_t(current))
    return DEFAULT


@pytest.mark.parametrize("choose", [lambda driver, current, n: current, after_waiting], ids=["current", "waits"])
def test_a_kernel_that_keeps_its_order_passes(choose):
    ulpgate.assert_accurate(launching_on(choose), DOUBLE, effort="quick", **STAND_INS)


@pytest.mark.parametrize(
    ("choose", "least", "words"),
    [
        (lambda driver, current, n: DEFAULT, 1, "did not wait for earlier work"),
        (lambda driver, current, n: DEFAULT if n > 100 else current, 101, "did not wait for earlier work"),
        (lambda driver, current, n: current and BEHIND_BUSY, 1, "were not ready"),
    ],
    ids=["default", "only when long", "unjoined"],
)
@pytest.mark.parametrize("unordered", [False, True])
def test_a_kernel_that_leaves_its_stream_fails_shrinks_and_replays(choose, least, words, unordered):
    report = quick(launching_on(choose), DOUBLE, unordered=unordered, **STAND_INS)
    assert kinds(report) == {"stream"}
    (finding,) = report.findings
    assert words in finding.detail
    assert "does not keep to the stream" in report.causes[0].sentence
    assert finding.sizes == {"n": least}
    assert kinds(ulpgate.replay(launching_on(choose), finding, arrays="cupy")) == {"stream"}
