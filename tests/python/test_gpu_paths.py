"""On a real GPU: kernels must keep to the current stream, and Triton's kernels get every configuration and shape."""

import pytest

import ulpgate
from kernels import DOUBLE, kinds, quick

torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")
tl = triton.language

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

ON_THE_GPU = {"arrays": "torch", "device": "cuda", "sizes": {"n": (1, None)}}


@triton.jit
def twice(x, y, n, BLOCK: tl.constexpr, BAD_BLOCK: tl.constexpr = 0):
    i = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    factor = tl.where((i == 100) & (BLOCK == BAD_BLOCK), 3.0, 2.0)
    tl.store(y + i, factor * tl.load(x + i, mask=i < n), mask=i < n)


def launch(x, out):
    twice[(triton.cdiv(len(x), 256),)](x, out, len(x), 256)


def on_the_default_stream(x):
    y = torch.empty_like(x)
    with torch.cuda.stream(torch.cuda.default_stream()):
        launch(x, y)
    return y


def on_a_side_stream(waits, joins):
    def kernel(x, out):
        current, side = torch.cuda.current_stream(), torch.cuda.Stream()
        if waits:
            side.wait_stream(current)
        with torch.cuda.stream(side):
            launch(x, out)
        if joins:
            current.wait_stream(side)

    return kernel


@pytest.mark.parametrize("kernel", [launch, on_a_side_stream(waits=True, joins=True)], ids=["current", "joined"])
def test_a_kernel_that_keeps_to_its_stream_passes_on_every_shape(kernel):
    assert "held to" not in str(ulpgate.assert_accurate(kernel, DOUBLE, effort="quick", **ON_THE_GPU))


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (on_the_default_stream, "did not wait for earlier work"),
        (on_a_side_stream(waits=False, joins=True), "did not wait for earlier work"),
        (on_a_side_stream(waits=True, joins=False), "were not ready"),
    ],
    ids=["default", "early", "unjoined"],
)
def test_a_kernel_that_leaves_its_stream_fails(kernel, words):
    report = quick(kernel, DOUBLE, **ON_THE_GPU)
    print(report)
    assert kinds(report) == {"stream"}
    assert words in report.findings[0].detail
    assert report.findings[0].sizes == {"n": 1}
    assert kinds(ulpgate.replay(kernel, report.findings[0], arrays="torch", device="cuda")) == {"stream"}


def test_one_bad_configuration_is_named():
    tuner = triton.autotune([triton.Config({"BLOCK": block}) for block in (128, 256, 512)], key=["n"])(twice)

    def kernel(x, out):
        tuner[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)](x, out, len(x), BAD_BLOCK=256)

    report = quick(kernel, DOUBLE, **ON_THE_GPU)
    print(report)
    assert "twice[BLOCK=256" in report.findings[0].detail
    assert report.findings[0].sizes == {"n": 101}


def test_a_size_that_is_a_constexpr_holds_the_sweep_to_few_shapes():
    def kernel(x, out):
        twice[(triton.cdiv(len(x), 256),)](x, out, len(x), 256, BAD_BLOCK=-len(x))

    assert "held to 32 shapes" in str(ulpgate.assert_accurate(kernel, DOUBLE, effort="quick", **ON_THE_GPU))
