"""Large calls, named shapes, the reach, and the promise about time."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from program import PLUGINS, ULPGATE, compile_plugin, record, ulpgate, write

DOUBLED = ("--formula", "y = 2 * x")
TWICE = "int twice(int fault = {}, size_t n, const float *x, float *y)"
PRODUCT = "void product(int fault = {}, int m, int n, int k, const float *a, const float *b, float *c)"
RUNNING_SUM = "void running_sum(int fault = {}, int n, const float *x, float *y)"
QUICK = ("--effort", "quick")


@pytest.fixture(autouse=True)
def large_kernels():
    compile_plugin("large.so", PLUGINS / "large_kernels.c", "-O3")


def verify(function, *more, status=0):
    return ulpgate("verify", "--plugin", "./large.so", "--function", function, "--out", "out", *more, status=status)


def result():
    return record("out/report.json")["results"][0]


def reach():
    return {size["name"]: size["value"] for size in result()["reach"]["sizes"]}


def replays_and_is_mended(function):
    case = Path("out", result()["causes"][0]["best_case"]["case"])
    record(case, "case")
    assert case.stat().st_size < 200_000
    ulpgate("replay", case, "--plugin", "./large.so", status=1)
    ulpgate("replay", case, "--plugin", "./large.so", "--function", function.format(0))
    return case


def test_the_default_sweep_has_large_calls_and_states_its_reach():
    assert "reached n <= 16,777,219\n" in verify(TWICE.format(0), *DOUBLED)
    assert "reached n <= 4,097\n" in verify(TWICE.format(1), *DOUBLED, *QUICK)
    assert "y[1048576]: got" in verify(TWICE.format(1), *DOUBLED, status=1)
    assert result()["causes"][0]["best_case"]["n"] == 2**20 + 1
    replays_and_is_mended(TWICE)


@pytest.mark.parametrize(("fault", "kind"), [(2, "out-of-bounds"), (3, "input-changed"), (5, "hang")])
def test_the_guards_hold_in_a_large_call(fault, kind):
    verify(TWICE.format(fault), *DOUBLED, *QUICK, "--at", "n=1048577", "--timeout", "1", status=1)
    assert {finding["kind"] for finding in result()["findings"]} == {kind}


def test_every_output_of_a_product_is_judged():
    named = ("nn.matmul", *QUICK, "--at", "m=2000, n=2000, k=8")
    assert "largest call 2,000 x 8 x 2,000\n" in verify(PRODUCT.format(0), *named)
    assert "m = 1185, k = 1, n = 1281" in verify(PRODUCT.format(1), *named, status=1)
    replays_and_is_mended(PRODUCT)


@pytest.mark.parametrize(("fault", "kind"), [(1, "accuracy"), (2, "not-finite"), (3, "not-finite")])
def test_a_sample_follows_a_long_axis_and_the_rest_is_scanned(fault, kind):
    verify(RUNNING_SUM.format(fault), "array.cumsum", *QUICK, "--at", "n=1000000", status=1)
    assert kind in {finding["kind"] for finding in result()["findings"]}
    replays_and_is_mended(RUNNING_SUM)


def test_a_sampled_call_says_so():
    assert "on a sample of its outputs" in verify(RUNNING_SUM.format(0), "array.cumsum", *QUICK, "--at", "n=1000000")


@pytest.mark.parametrize(
    ("function", "obstacle"),
    [
        (TWICE.format(4), "would not fit in memory"),
        ("void twice_on_the_stack(size_t n, const float *x, float *y)", "would not fit in memory"),
        ("void twice_slowly(size_t n, const float *x, float *y)", "too slow"),
    ],
)
def test_a_slow_or_hungry_kernel_only_lowers_the_reach(function, obstacle):
    assert obstacle in verify(function, *DOUBLED)
    assert 65_536 < reach()["n"] < 2**24


def test_a_named_shape_is_reached_or_the_result_is_inconclusive():
    assert "n = 3000000 was not reached" in verify(TWICE.format(4), *DOUBLED, *QUICK, "--at", "n=3000000", status=3)
    beyond = verify(RUNNING_SUM.format(0), "array.cumsum", *QUICK, "--at", "n=2000000000", status=3)
    assert "the reference cannot follow" in beyond


@pytest.mark.parametrize(
    ("shape", "message"),
    [("rows=3", "there are n"), ("n=-1", "sizes by name"), ("n=1,n=2", "twice"), ("n=4294967296", "has no call with")],
)
def test_a_shape_that_cannot_be_is_refused(shape, message):
    assert message in verify(RUNNING_SUM.format(0), "array.cumsum", "--at", shape, status=2)


def test_a_listed_kernel_names_its_shapes():
    listing = f'[[kernel]]\noperation = "nn.matmul"\nplugin = "./large.so"\nfunction = "{PRODUCT.format(1)}"\n'
    write("ulpgate.toml", listing)
    ulpgate("verify", *QUICK)
    write("ulpgate.toml", listing + "at = [{m = 1300, n = 1300, k = 2}]\n")
    ulpgate("verify", *QUICK, status=1)
    write("ulpgate.toml", listing + "at = [{m = 1.5}]\n")
    assert "ulpgate.toml:5" in ulpgate("verify", *QUICK, status=2)


def test_shards_share_the_large_calls():
    named = (*DOUBLED, *QUICK, "--at", "n=100000", "--at", "n=200000")
    for shard in (1, 2):
        verify(TWICE.format(0), *named, "--shard", f"{shard}/2", status=(0, 3))
        Path("out").rename(f"shard{shard}")
    assert "reached n <= 200,000" in ulpgate("merge", "shard1", "shard2")


def test_fixed_sizes_are_rationed():
    fixed = TWICE.replace("size_t n", "size_t n = 4194304")
    assert "reached n <= 4,194,304" in verify(fixed.format(0), *DOUBLED, *QUICK)
    assert result()["cases"] > 1000
    verify(fixed.format(1), *DOUBLED, *QUICK, status=1)


def test_a_run_stops_at_its_time_limit_even_within_a_call():
    hung = (*DOUBLED, *QUICK, "--at", "n=2000000", "--timeout", "500", "--time-limit", "3")
    assert "stopped at its time limit" in verify(TWICE.format(5), *hung, status=3)


def test_an_interrupted_run_reports_what_it_found():
    words = ["--formula", "y = 3 * x", *QUICK, "--at", "n=2000000", "--timeout", "500", "--out", "out"]
    with subprocess.Popen([ULPGATE, "verify", "--plugin", "./large.so", "--function", TWICE.format(5), *words]) as gate:
        while not Path("asleep").exists():
            time.sleep(0.05)
        gate.send_signal(signal.SIGINT)
    assert gate.returncode == 1
    assert result()["reason"] == "the run was interrupted"
    assert Path("out", result()["findings"][0]["case"]).exists()


@pytest.mark.parametrize(
    "damage",
    [
        {"listed": [{"name": "n", "value": 5}]},
        {"n": 2**39, "listed": [{"name": "n", "value": 2**39}]},
        {"watched": [{"name": "y", "value": 2**30}]},
        {"inputs": [{"name": "x", "element": "f32", "values": ["1"], "runs": [0]}]},
    ],
)
def test_a_damaged_large_case_is_refused(damage):
    inputs = [{"name": "x", "element": "f32", "values": ["1", "2"], "runs": [3, 1]}]
    case = {"format": 1, "operation": "array.cumsum", "number_format": "f32", "n": 10**6, "inputs": inputs}
    case["listed"] = [{"name": "n", "value": 10**6}]
    replay = ("replay", "it.case.json", "--plugin", "./large.so", "--function", RUNNING_SUM.format(1))
    write("it.case.json", json.dumps(case))
    ulpgate(*replay, status=1)
    write("it.case.json", json.dumps(case | damage))
    assert "it.case.json" in ulpgate(*replay, status=2)


def test_a_prototype_takes_a_step_on_any_axis():
    sums = ("--formula", "in x[r, c]; out y[r]; y[i] = sum(j < c: x[i, j])", *QUICK)
    function = "void row_sums(int fault = {}, int r, int c, const float *x, long x_stride0, long x_stride1, float *y)"
    verify(function.format(0), *sums, "--contract", "negative_strides=true")
    assert "x_stride1 = " in verify(function.format(1), *sums, status=1)
    replays_and_is_mended(function)
    assert "needs a step too" in verify(function.format(0).replace("x_stride0", "unused = 0"), *sums, status=2)


def test_a_run_stops_at_its_time_limit_even_within_the_reference():
    # The exact values of this shape take many times as long as the limit.
    formula = "in x[n]; out y[n]; t[i < n] = sum(j < n: sin(x[i] * x[j])); y[i] = x[i] + 0 * sum(j < n: t[j])"
    options = ("--formula", formula, *QUICK, "--at", "n=12000", "--threads", "1", "--time-limit", "2")
    compile_plugin("same.so", "void same(int n, const float *x, float *y) { while (n--) y[n] = x[n]; }")
    function = ("--plugin", "./same.so", "--function", "void same(int n, const float *x, float *y)")
    assert "stopped at its time limit" in ulpgate("verify", *function, *options, "--out", "out", status=3)
    assert result()["reach"]["sizes"][0]["value"] < 12_000
