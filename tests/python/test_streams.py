"""A kernel must keep to the current stream. Stand-ins for NVIDIA's driver and for CuPy let that be tried without a GPU."""

import ctypes

import pytest

import ulpgate
from kernels import DOUBLE, kinds, quick
from stand_in_gpu import BEHIND_BUSY, DEFAULT, install, launching_on

STAND_INS = {"arrays": "cupy", "sizes": {"n": (1, 5000)}}


@pytest.fixture(autouse=True)
def stand_ins(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch)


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
