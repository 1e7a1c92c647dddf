"""What counts towards a time on a GPU. The stand-in's clock is exact, so none of this depends on the machine's pace."""

import ctypes
import itertools
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import ulpgate
from kernels import DOUBLE
from program import record
from program import ulpgate as command
from stand_in_gpu import BEHIND_BUSY, install, launching_on

WARM = 4000e-9
COLD = 2 * WARM
honest = launching_on(lambda driver, current, n: current)


@pytest.fixture(autouse=True)
def stand_ins(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch)


def brief(kernel, **options):
    usual = {"arrays": "cupy", "at": {"n": 1000}, "repetitions": 3, "seconds": 1e-4, "out": "new"}
    return ulpgate.bench(kernel, DOUBLE, **(usual | options))


def rows_of(name, folder="new"):
    rows = record(f"{folder}/bench.json", "bench")["benchmarks"]
    return [row for row in rows if f"/{name}/" in row["name"] and row["run_type"] == "iteration"]


def test_the_cache_is_cold_unless_asked_otherwise():
    cold = brief(honest)
    assert cold.seconds == {"n=1000": {"python": pytest.approx(COLD)}}
    assert "launch  of roofline" in str(cold)
    assert len(rows_of("ceiling-cuda")) == len(rows_of("arithmetic-peak-cuda")) == 3
    assert brief(honest, warm_cache=True).seconds == {"n=1000,warm=1": {"python": pytest.approx(WARM)}}


def test_work_on_another_stream_counts_and_the_hosts_is_shown_apart():
    def slow_to_launch(x, out):
        time.sleep(0.003)
        honest(x, out)

    peers = {"elsewhere": launching_on(lambda driver, current, n: BEHIND_BUSY), "slow": slow_to_launch}
    assert brief(honest, peers=peers).seconds["n=1000"] == pytest.approx(dict.fromkeys(("python", *peers), COLD))
    assert min(row["launch_seconds"] for row in rows_of("slow")) > 0.002


def test_a_kernel_that_keeps_its_result_by_address_gets_no_figure():
    done = set()

    def keeping(x, out):
        if x.address not in done:
            done.add(x.address)
            honest(x, out)

    timings = brief(keeping)
    assert (timings.passed, timings.seconds) == (False, {})


def throttling(ticks):
    def kernel(x, out):
        ctypes.CDLL("libcuda.so.1").throttle(ticks())
        honest(x, out)

    return kernel


def test_calls_at_a_slowed_clock_are_left_out():
    calls = itertools.count()
    timings = brief(throttling(lambda: next(calls) % 5 < 3), repetitions=12)
    assert [row["real_time"] for row in rows_of("python")] == pytest.approx([1e9 * COLD] * 12)
    assert "calls left out because the GPU was throttled" in str(timings)


def test_a_gpu_that_stays_throttled_is_no_regression():
    brief(honest, repetitions=8, out="old")
    assert "ran on a throttled GPU" in str(brief(throttling(lambda: 1), repetitions=8))
    assert "1 too noisy" in command("compare", "old/bench.json", "new/bench.json", status=3)


def test_without_a_trace_the_reason_is_given(monkeypatch):
    monkeypatch.setenv("STAND_IN_IS_PROFILED", "1")
    timings = brief(honest)
    assert (timings.passed, timings.seconds) == (False, {})
    assert "nothing was timed on the GPU: CUPTI" in str(timings)


@pytest.mark.skipif(not shutil.which("ptxas"), reason="needs nvcc")
@pytest.mark.parametrize(
    ("format", "card", "instruction"),
    [
        ("f32", "sm_75", "fma.rn.f32"),
        ("f64", "sm_75", "fma.rn.f64"),
        ("f16", "sm_75", "mma.sync"),
        ("bf16", "sm_90a", "k16.f32.f16"),
        ("e4m3", "sm_90a", "k32.f32.e4m3"),
    ],
)
def test_each_peak_assembles(format, card, instruction, monkeypatch):
    def copy(x, out):
        ctypes.memmove(out.address, x.address, x.bytes)

    if card == "sm_90a":
        monkeypatch.setenv("STAND_IN_IS_HOPPER", "1")
    ulpgate.bench(copy, "y = x * 1", arrays="cupy", format=format, at={"n": 64}, repetitions=1, seconds=1e-4)
    sources = sorted(Path().glob("*.ptx"))
    assert instruction in sources[-1].read_text()
    for source in sources:
        subprocess.run(["ptxas", "--warning-as-error", "--gpu-name", card, source], check=True)
