"""Formulas and prototypes, from the command line and from ulpgate.toml."""

import json
import platform
import re
from pathlib import Path

import numpy as np
import pytest

from program import PLUGINS, call, compile_plugin, record, ulpgate, write

KERNELS = """
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
float silu(float x) { return x / (1 + expf(-x)); }
float silu_rough(float x) { return silu(x) * (x > 1 ? 1.0001f : 1); }
void both(double x, double *s, double *c) { *s = sin(x); *c = cos(x); }
void scale(const int *n, const float *alpha, float *x) { for (int i = 0; i < *n; ++i) x[i] *= *alpha; }
int refuses(long n, const float *x, float *y) { memcpy(y, x, 4 * n); return n == 7; }
void twice(size_t n, const float *x, float *y) { for (size_t i = 0; i < n; ++i) { y[i] = x[i]; y[i] += x[i]; } }
void clears(size_t n, const float *x, float *y) { for (size_t i = 0; i < n; ++i) { y[i] = 0; y[i] = 2 * x[i]; } }
void rows(int cols, float *y, long y_stride, int flag, const float *x, int rows) {
  for (int r = 0; r < rows; ++r) for (int j = 0; j < cols; ++j) y[(flag ? r * y_stride : (int)(r * y_stride)) + j] = -x[r * cols + j];
}
uint16_t halve(uint16_t x) { uint32_t u = (uint32_t)x << 16; float f; memcpy(&f, &u, 4); f /= 2; memcpy(&u, &f, 4); return (u + 0x7fff + (u >> 16 & 1)) >> 16; }
float zero(float x) { return 0; }
void no_spread(int n, const float *x, float *mean, float *var) { double s = 0; for (int i = 0; i < n; ++i) s += x[i]; *mean = s / n; *var = 0; }
int64_t total(int n, const int32_t *x) { int64_t s = 0; for (int i = 0; i < n; ++i) s += x[i]; return s; }
int32_t wrapping_total(int n, const int32_t *x) { return total(n, x); }
int64_t narrow_total(int n, const int32_t *x) { return (int32_t)total(n, x); }
void one_tile(int rows, int cols, const float *x, float *y) {
  for (int r = 0; r < rows; ++r) for (int j = 0; j < cols; ++j) y[r * cols + j] = -x[(cols > 1000 ? r % 4 : r) * cols + j];
}
int ulpgate_nn_silu_f32(size_t n, const float *x, float *y) { for (size_t i = 0; i < n; ++i) y[i] = silu(x[i]); return 0; }
"""
SILU = ("--formula", "y = x / (1 + exp(-x))")
TOML = """
[[operation]]
name = "double"
formula = "double.formula"

[[kernel]]
name = "mine"
operation = "double"
plugin = "./mine.so"
function = "void {}(size_t n, const float *x, float *y)"
in_place = {{y = "x"}}

[[kernel]]
name = "mine"
operation = "nn.silu"
plugin = "mine.so"
function = "float silu(float x)"
budget = 8
"""


@pytest.fixture(autouse=True)
def my_kernels():
    compile_plugin("mine.so", KERNELS, "-O1")


def verify(function, *words, status=0):
    return ulpgate(
        "verify", "--effort", "quick", "--plugin", "./mine.so", "--function", function, *words, status=status
    )


def test_each_way_of_passing():
    verify('extern "C" float silu(const float /* input */);', *SILU)
    verify("void both(double x, double *s, double *c)", "--formula", "s = sin(x); c = cos(x); require abs(x) < 1e6")
    verify("void scale(const int *N, const float *alpha, float x[])", "blas.scal")
    assert "proved for all inputs" in verify("uint16_t halve(uint16_t x)", "--formula", "y = x / 2", "--format", "bf16")
    assert re.search(
        "n = 7(.|\n)*returned 1",
        verify("int refuses(long n, const float *x, float *y)", "--formula", "y = x", status=1),
    )


def test_strides_go_past_32_bits():
    negated = ("--formula", "in x[rows, cols]; out y[rows, cols]; y = -x")
    prototype = "void rows(int cols, float *y, long y_stride, int flag = {}, const float *x, int rows)"
    verify(prototype.format(1), *negated, "--contract", "negative_strides = true")
    assert re.search(r"y_stride = \d{10}", verify(prototype.format(0), *negated, status=1))


def test_mistakes_are_shown_with_a_caret():
    for function, cause in (
        ("float silu(float z)", "the nearest name is 'x'"),
        ("float silu(flaot x)", "the nearest name is 'float'"),
        ("float sliu(float x)", "the nearest name is 'silu'"),
        ("float expf(float x)", "exports no 'expf'"),
        ("void twice(size_t n, const float *x)", "no parameter is named 'y'"),
        ("void twice(const float *x, float *y)", "cannot know the size"),
        ("void twice(size_t n, const float *x, const float *y)", "not const"),
        ("uint16_t halve(uint16_t x)", "--format f16, bf16"),
        ("__global__ void twice(size_t n, const float *x, float *y)", "launches it"),
        ("float silu(float x", "never closed"),
    ):
        assert re.search(re.escape(cause) + r".*\n.*\n *\^", verify(function, *SILU, status=2))
    assert "nothing in this prototype holds it" in verify("float silu(float x)", *SILU, "--format", "f64", status=2)
    assert "the nearest name is 'exp'" in verify("float silu(float x)", "--formula", "y = epx(x)", status=2)
    assert "nn.softmax" in verify("float silu(float x)", "nn.sofmax", status=2)
    assert "--function" in ulpgate("verify", "nn.gelu", "--plugin", "libm.so.6", status=2)


def test_a_bound_that_zeros_would_meet_is_no_pass():
    verify("float zero(float x)", "--formula", "y = (x + 1e12) - 1e12; require abs(x) < 100", status=1)
    assert "zeros would pass" in verify(
        "float zero(float x)", "--formula", "y = 6.6e-34 * x; require abs(x) <= 10", status=3
    )
    moments = "in x[n]; out mean, var; require n >= 1, 1000 <= x <= 1000.1; mean = sum(x) / n; var = sum(x * x) / n - (sum(x) / n)^2"
    assert "zeros would pass" in verify(
        "void no_spread(int n, const float *x, float *mean, float *var)", "--formula", moments, status=3
    )


def test_integers_are_summed_at_every_size():
    total = "in x[n]: i32; out r: {}; r = sum(x)"
    verify("int64_t total(int n, const int32_t *x)", "--formula", total.format("i64"))
    verify("int32_t wrapping_total(int n, const int32_t *x)", "--formula", total.format("i32"))
    verify("int64_t narrow_total(int n, const int32_t *x)", "--formula", total.format("i64"), status=1)


def test_long_rows_come_several_at_once():
    formula = "in x[rows, cols]; out y[rows, cols]; y[r, j] = -x[r, j]"
    assert "rows = 5, cols = 1001" in verify(
        "void one_tile(int rows, int cols, const float *x, float *y)", "--formula", formula, status=1
    )


def test_a_case_replays_by_itself():
    verify("float silu_rough(float x)", *SILU, "--out", "out", status=1)
    finding = record("out/report.json")["results"][0]["findings"][0]
    case = record("out/" + finding["case"], "case")
    assert (case["formula"], case["function"], case["n"]) == (SILU[1], "float silu_rough(float x)", 1)
    ulpgate("replay", "out/" + finding["case"], "--plugin", "./mine.so", status=1)
    ulpgate("replay", "out/" + finding["case"], "--plugin", "./mine.so", "--function", "float silu(float x)")
    verify("float silu_rough(float x)", *SILU, "--budget", "1e4")
    verify("float silu_rough(float x)", *SILU, "--baseline", "out/report.json")


def test_a_baseline_excuses_nothing_under_another_formula():
    verify("float silu_rough(float x)", *SILU, "--out", "out", status=1)
    verify("float silu_rough(float x)", "--formula", "y = x/(1 + exp(-x))  # the same", "--baseline", "out/report.json")
    printed = verify(
        "float silu_rough(float x)", "--formula", SILU[1] + "; also x: nan", "--baseline", "out/report.json", status=1
    )
    assert "another formula" in printed


def test_shards_of_other_formulas_or_functions_do_not_merge():
    verify("float silu(float x)", *SILU, "--shard", "1/2", "--out", "first")
    verify("float silu(float x)", "--formula", SILU[1] + "; budget 100", "--shard", "2/2", "--out", "budget")
    assert "formula" in ulpgate("merge", "first", "budget", "--out", "merged", status=2)
    verify("float zero(float x)", *SILU, "--shard", "2/2", "--out", "function", status=1)
    assert "function" in ulpgate("merge", "first", "function", "--out", "merged", status=2)


def test_a_plugin_names_the_listed_kernels_that_it_leaves_out():
    write("double.formula", "y = 2 * x")
    write("ulpgate.toml", TOML.format("clears").replace("mine", "other", 1))
    assert "leaves out the listed kernel 'other'" in ulpgate(
        "verify", "--effort", "quick", "--plugin", "mine=./mine.so"
    )


def test_listed_kernels_are_judged_from_any_folder():
    write("double.formula", b"\xef\xbb\xbf# twice\r\ny = 2 * x\r\n")
    write("ulpgate.toml", TOML.format("twice"))
    ulpgate("verify", "--effort", "quick", "--out", "out")
    assert {(r["operation"], r["budget"]) for r in record("out/report.json")["results"]} == {
        ("double", 4),
        ("nn.silu", 8),
    }
    write("ulpgate.toml", TOML.format("clears"))
    printed = ulpgate("verify", "double", "--effort", "quick", status=1)
    assert "when y is x" in printed
    call("bash", "-c", "cd / && " + re.search("replay: (.*)", printed)[1], status=1)


def test_the_other_commands_take_a_formula():
    assert "y = x / (1 + exp(-x))" in ulpgate("describe", "nn.silu/bf16")
    assert "softmax" in ulpgate("list")
    assert "nn.silu" in ulpgate("verify", "--plugin", "./mine.so", "--effort", "quick")
    kernel = ("--plugin", "./mine.so", "--function", "float silu_rough(float x)")
    ulpgate("hunt", *SILU, *kernel, "--seconds", 0.5, status=1)
    assert "no figure" in ulpgate("bench", *SILU, *kernel, "--size", "l2", "--repetitions", 1, status=1)
    ulpgate("bench", "nn.silu/f32", "--plugin", "./mine.so", "--size", "l2", "--repetitions", 1)
    assert "nn.silu/f32/plugin/l2" in json.dumps(record("bench.json", "bench"))


def test_files_are_exchanged():
    square = ("--formula", "y = x * x", "--format", "f32")
    ulpgate("export", *square, "sweep", "--effort", "quick")
    for factor, status in ((1, 0), (1.001, 1)):
        for inputs in Path().glob("sweep/**/x.npy"):
            with np.errstate(over="ignore"):
                np.save(inputs.with_name("y.npy"), np.load(inputs) ** 2 * np.float32(factor))
        ulpgate("check", *square, "sweep", status=status)


def test_glibc_and_its_vector_functions():
    ulpgate(
        "verify", "math.exp", "math.log1p", "math.floor", "math.hypot/f32", "--plugin", "libm.so.6", "--effort", "quick"
    )
    if platform.machine() == "x86_64":
        assert "plugin-sse" in ulpgate("verify", "math.exp/f32", "--plugin", "libmvec.so.1", "--effort", "quick")


def test_openblas():
    ulpgate(*"verify blas.dot/f32 blas.axpy/f32 blas.gemv_t/f64 --plugin libopenblas.so.0 --effort quick".split())


PLAIN_KERNELS = re.findall(r"^((?:void|float) (\w+)\([^)]*\))", (PLUGINS / "plain_kernels.c").read_text(), re.M)


@pytest.mark.parametrize(("prototype", "name"), PLAIN_KERNELS, ids=[name for _, name in PLAIN_KERNELS])
def test_no_false_alarm(prototype, name):
    assert len(PLAIN_KERNELS) == 12
    compile_plugin("mine.so", PLUGINS / "plain_kernels.c", "-O2")
    family = "array" if name in ("variance", "cumsum", "segment_sum", "stencil") else "nn"
    verify(prototype.replace("int causal", "int causal = 0"), f"{family}.{name}")


@pytest.mark.parametrize("faulty", [0, 1])
@pytest.mark.parametrize(
    ("operation", "function"),
    [
        ("nn.softplus", "float softplus(float x)"),
        (
            "nn.layer_norm",
            "void layer_norm(int rows, int cols, const float *x, const float *weight, const float *bias, float eps, float *y)",
        ),
        ("blas.gemv", "void gemv(int m, int n, float alpha, const float *a, const float *x, float beta, float *y)"),
        ("nn.gelu_tanh", "float gelu_tanh(float x)"),
        ("math.rint", "double round_even(double x)"),
        ("array.max", "double largest(size_t n, const double *x)"),
        (
            "--formula=in a[n]: i8, b[n]: i8; out s: i32; s = sum(a * b)",
            "int32_t dot_i8(size_t n, const int8_t *a, const int8_t *b)",
        ),
        ("nn.softmax", "void online_softmax(int rows, int cols, const float *x, float *y)"),
        ("blas.nrm2", "double nrm2(size_t n, const double *x)"),
        ("math.sinh", "double hyperbolic_sine(double x)"),
    ],
)
def test_each_reported_bug_is_found_and_each_repair_passes(operation, function, faulty):
    compile_plugin("mine.so", PLUGINS / "reported_bugs.c", "-O1", f"-DFAULTY={faulty}")
    verify(function, operation, status=faulty)


@pytest.mark.parametrize(("body", "status"), [("x", 0), ("(double)x", 1)])
def test_an_integer_has_all_its_bits_when_only_the_prototype_says_that_it_is_one(body, status):
    call("cc", "-shared", "-fPIC", write("same.c", f"long same(long x) {{ return {body}; }}"), "-o", "same.so")
    kernel = ("--plugin", "./same.so", "--function", "int64_t same(int64_t x)")
    ulpgate("verify", "--formula", "y = x; require abs(x) <= 2^62", *kernel, "--effort", "quick", status=status)
