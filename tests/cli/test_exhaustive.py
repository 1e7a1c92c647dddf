"""Trying every input, and cut-offs that nobody declared."""

from pathlib import Path

import pytest

from program import PLUGINS, compile_plugin, record, ulpgate

ROOT = ("--formula", "y = sqrt(x); require 1 <= x < 2; measure ulps; budget 0.5")


def build(name, *flags):
    compile_plugin(name, PLUGINS / "cutoff_kernels.c", "-O2", *flags)


@pytest.fixture(autouse=True)
def right_and_wrong_kernels():
    build("right.so", "-DFAULTY=0")
    build("wrong.so", "-DFAULTY=1")


def verify(plugin, function, *words, status=0):
    return ulpgate(
        "verify", "--effort", "quick", "--plugin", f"./{plugin}.so", "--function", function, *words, status=status
    )


def test_a_right_kernel_is_proved():
    assert "proved" not in verify("right", "float wrong_once(float x)", *ROOT)
    assert "proved for all inputs" in verify(
        "right", "float wrong_once(float x)", *ROOT, "--exhaustive", "--out", "out"
    )
    (result,) = record("out/report.json")["results"]
    assert (result["cases"], result["enumeration"]["correctly_rounded"]) == (2**23, 2**23)
    assert 0.499999 < result["worst_error"] <= 0.5
    assert "every input" in Path("out/index.html").read_text()


def test_one_input_in_millions_is_found():
    verify("wrong", "float wrong_once(float x)", *ROOT)
    for function, kind in (("wrong_once", "accuracy"), ("crashes_once", "crash")):
        printed = verify("wrong", f"float {function}(float x)", *ROOT, "--exhaustive", "--out", "out", status=1)
        assert "it fails at x = 1.5088888" in printed
        assert "proved" not in printed
        (result,) = record("out/report.json")["results"]
        assert (result["cases"], [finding["kind"] for finding in result["findings"]]) == (2**23, [kind])


def test_shards_merge_to_the_whole():
    words = ("wrong", "float wrong_once(float x)", "--formula", "y = sqrt(x); require 1 <= x < 1000", "--exhaustive")
    verify(*words, "--out", "whole", status=1)
    for shard in (1, 2):
        assert "proved" not in verify(*words, "--shard", f"{shard}/2", "--out", f"s{shard}", status=2 - shard)
    ulpgate("merge", "s1", "s2", "--out", "merged", status=1)
    whole, merged = (record(f"{name}/report.json")["results"][0] for name in ("whole", "merged"))
    assert (merged["cases"], merged["enumeration"]) == (whole["cases"], whole["enumeration"])


def test_too_many_bits_are_refused():
    assert "64 bits" in ulpgate("verify", "math.exp/f64", "--plugin", "libm.so.6", "--exhaustive", status=2)
    assert "no elementwise formula" in ulpgate("verify", "phylo.sum", "--exhaustive", status=2)


@pytest.mark.parametrize(
    ("operation", "function"),
    [("tanh", "on_the_cutoff"), ("exp", "in_a_window"), ("expm1", "series_too_far"), ("exp", "early_overflow")],
)
def test_faults_that_no_sample_hits(operation, function):
    words = (
        f"double {function}(double x)",
        f"math.{operation}",
        "--budget",
        1000 if function == "series_too_far" else 4,
    )
    verify("right", *words)
    assert "fails around found cut-offs" in verify("wrong", *words, status=1)


def test_a_rebuild_stays_green_and_a_new_fault_does_not():
    words = ("double on_the_cutoff(double x)", "math.tanh")
    verify("right", *words, "--out", "right")
    verify("wrong", *words, "--out", "wrong", status=1)
    verify("wrong", *words, "--baseline", "right/report.json", status=1)
    build("rebuilt.so", "-DFAULTY=1", "-O0")
    verify("rebuilt", *words, "--baseline", "wrong/report.json")
    verify("rebuilt", *words, "--against", "./wrong.so")
    build("moved.so", "-DFAULTY=1", "-DEDGE=11.37")
    verify("moved", *words, "--baseline", "wrong/report.json", status=1)
    verify("moved", *words, "--against", "./wrong.so", status=1)
