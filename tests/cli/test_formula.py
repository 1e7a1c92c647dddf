"""Formulas and prototypes, from the command line and from ulpgate.toml."""

import json
import platform
import re
import unittest

import numpy as np
from testing.harness import TOP, ProgramTest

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


class FormulaTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.call("cc", "-O1", "-shared", "-fPIC", self.write("mine.c", KERNELS), "-o", "mine.so", "-lm")

    def verify(self, function, *words, status=0):
        return self.ulpgate("verify", "--effort", "quick", "--plugin", "./mine.so", "--function", function, *words, status=status)


class Prototypes(FormulaTest):
    def test_each_way_of_passing(self):
        self.verify("extern \"C\" float silu(const float /* input */);", *SILU)
        self.verify("void both(double x, double *s, double *c)", "--formula", "s = sin(x); c = cos(x); require abs(x) < 1e6")
        self.verify("void scale(const int *N, const float *alpha, float x[])", "blas.scal")
        self.assertIn("proved for all inputs", self.verify("uint16_t halve(uint16_t x)", "--formula", "y = x / 2", "--format", "bf16"))
        self.assertRegex(self.verify("int refuses(long n, const float *x, float *y)", "--formula", "y = x", status=1), "n = 7(.|\n)*returned 1")

    def test_strides_go_past_32_bits(self):
        negated = ("--formula", "in x[rows, cols]; out y[rows, cols]; y = -x")
        prototype = "void rows(int cols, float *y, long y_stride, int flag = {}, const float *x, int rows)"
        self.verify(prototype.format(1), *negated, "--contract", "negative_strides = true")
        self.assertRegex(self.verify(prototype.format(0), *negated, status=1), r"y_stride = \d{10}")

    def test_mistakes_are_shown_with_a_caret(self):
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
            self.assertRegex(self.verify(function, *SILU, status=2), re.escape(cause) + r".*\n.*\n *\^")
        self.assertIn("nothing in this prototype holds it", self.verify("float silu(float x)", *SILU, "--format", "f64", status=2))
        self.assertIn("the nearest name is 'exp'", self.verify("float silu(float x)", "--formula", "y = epx(x)", status=2))
        self.assertIn("nn.softmax", self.verify("float silu(float x)", "nn.sofmax", status=2))
        self.assertIn("--function", self.ulpgate("verify", "nn.gelu", "--plugin", "libm.so.6", status=2))

    def test_a_bound_that_zeros_would_meet_is_no_pass(self):
        self.assertIn("zeros would pass", self.verify("float silu(float x)", "--formula", "y = (x + 1e12) - 1e12; require abs(x) < 100", status=3))
        self.assertIn("zeros would pass", self.verify("float zero(float x)", "--formula", "y = 6.6e-34 * x; require abs(x) <= 10", status=3))
        moments = "in x[n]; out mean, var; require n >= 1, 1000 <= x <= 1000.1; mean = sum(x) / n; var = sum(x * x) / n - (sum(x) / n)^2"
        self.assertIn("zeros would pass", self.verify("void no_spread(int n, const float *x, float *mean, float *var)", "--formula", moments, status=3))

    def test_integers_are_summed_at_every_size(self):
        total = "in x[n]: i32; out r: {}; r = sum(x)"
        self.verify("int64_t total(int n, const int32_t *x)", "--formula", total.format("i64"))
        self.verify("int32_t wrapping_total(int n, const int32_t *x)", "--formula", total.format("i32"))
        self.verify("int64_t narrow_total(int n, const int32_t *x)", "--formula", total.format("i64"), status=1)

    def test_long_rows_come_several_at_once(self):
        formula = "in x[rows, cols]; out y[rows, cols]; y[r, j] = -x[r, j]"
        self.assertIn("rows = 5, cols = 1001", self.verify("void one_tile(int rows, int cols, const float *x, float *y)", "--formula", formula, status=1))


class Commands(FormulaTest):
    def test_a_case_replays_by_itself(self):
        self.verify("float silu_rough(float x)", *SILU, "--out", "out", status=1)
        finding = self.record("out/report.json")["results"][0]["findings"][0]
        case = self.record("out/" + finding["case"], "case")
        self.assertEqual((case["formula"], case["function"], case["n"]), (SILU[1], "float silu_rough(float x)", 1))
        self.ulpgate("replay", "out/" + finding["case"], "--plugin", "./mine.so", status=1)
        self.ulpgate("replay", "out/" + finding["case"], "--plugin", "./mine.so", "--function", "float silu(float x)")
        self.verify("float silu_rough(float x)", *SILU, "--budget", "1e4")
        self.verify("float silu_rough(float x)", *SILU, "--baseline", "out/report.json")

    def test_a_baseline_excuses_nothing_under_another_formula(self):
        self.verify("float silu_rough(float x)", *SILU, "--out", "out", status=1)
        self.verify("float silu_rough(float x)", "--formula", "y = x/(1 + exp(-x))  # the same", "--baseline", "out/report.json")
        printed = self.verify("float silu_rough(float x)", "--formula", SILU[1] + "; also x: nan", "--baseline", "out/report.json", status=1)
        self.assertIn("another formula", printed)

    def test_shards_of_other_formulas_or_functions_do_not_merge(self):
        self.verify("float silu(float x)", *SILU, "--shard", "1/2", "--out", "first")
        self.verify("float silu(float x)", "--formula", SILU[1] + "; budget 100", "--shard", "2/2", "--out", "budget")
        self.assertIn("formula", self.ulpgate("merge", "first", "budget", "--out", "merged", status=2))
        self.verify("float zero(float x)", *SILU, "--shard", "2/2", "--out", "function", status=1)
        self.assertIn("function", self.ulpgate("merge", "first", "function", "--out", "merged", status=2))

    def test_a_plugin_names_the_listed_kernels_that_it_leaves_out(self):
        self.write("double.formula", "y = 2 * x")
        self.write("ulpgate.toml", TOML.format("clears").replace("mine", "other", 1))
        self.assertIn("leaves out the listed kernel 'other'", self.ulpgate("verify", "--effort", "quick", "--plugin", "mine=./mine.so"))

    def test_listed_kernels_are_judged_from_any_folder(self):
        self.write("double.formula", b"\xef\xbb\xbf# twice\r\ny = 2 * x\r\n")
        self.write("ulpgate.toml", TOML.format("twice"))
        self.ulpgate("verify", "--effort", "quick", "--out", "out")
        self.assertEqual({(r["operation"], r["budget"]) for r in self.record("out/report.json")["results"]}, {("double", 4), ("nn.silu", 8)})
        self.write("ulpgate.toml", TOML.format("clears"))
        printed = self.ulpgate("verify", "double", "--effort", "quick", status=1)
        self.assertIn("when y is x", printed)
        self.call("bash", "-c", "cd / && " + re.search("replay: (.*)", printed)[1], status=1)

    def test_the_other_commands_take_a_formula(self):
        self.assertIn("y = x / (1 + exp(-x))", self.ulpgate("describe", "nn.silu/bf16"))
        self.assertIn("softmax", self.ulpgate("list"))
        self.assertIn("nn.silu", self.ulpgate("verify", "--plugin", "./mine.so", "--effort", "quick"))
        kernel = ("--plugin", "./mine.so", "--function", "float silu_rough(float x)")
        self.ulpgate("hunt", *SILU, *kernel, "--seconds", 0.5, status=1)
        self.assertIn("no figure", self.ulpgate("bench", *SILU, *kernel, "--size", "l2", "--repetitions", 1, status=1))
        self.ulpgate("bench", "nn.silu/f32", "--plugin", "./mine.so", "--size", "l2", "--repetitions", 1)
        self.assertIn("nn.silu/f32/plugin/l2", json.dumps(self.record("bench.json", "bench")))

    def test_files_are_exchanged(self):
        square = ("--formula", "y = x * x", "--format", "f32")
        self.ulpgate("export", *square, "sweep", "--effort", "quick")
        for factor, status in ((1, 0), (1.001, 1)):
            for inputs in self.here.glob("sweep/**/x.npy"):
                with np.errstate(over="ignore"):
                    np.save(inputs.with_name("y.npy"), np.load(inputs) ** 2 * np.float32(factor))
            self.ulpgate("check", *square, "sweep", status=status)


class RealLibraries(ProgramTest):
    def test_glibc_and_its_vector_functions(self):
        self.ulpgate("verify", "math.exp", "math.log1p", "math.floor", "math.hypot/f32", "--plugin", "libm.so.6", "--effort", "quick")
        if platform.machine() == "x86_64":
            self.assertIn("plugin-sse", self.ulpgate("verify", "math.exp/f32", "--plugin", "libmvec.so.1", "--effort", "quick"))

    def test_openblas(self):
        self.ulpgate("verify", "blas.dot/f32", "blas.axpy/f32", "blas.gemv_t/f64", "--plugin", "libopenblas.so.0", "--effort", "quick")


class PlainKernels(ProgramTest):
    def test_no_false_alarm(self):
        source = TOP / "cli/tests/testing/plain_kernels.c"
        self.call("cc", "-O2", "-shared", "-fPIC", source, "-o", "plain.so", "-lm")
        kernels = re.findall(r"^((?:void|float) (\w+)\([^)]*\))", source.read_text(), re.MULTILINE)
        self.assertEqual(len(kernels), 12)
        for prototype, name in kernels:
            operation = ("array." if name in ("variance", "cumsum", "segment_sum", "stencil") else "nn.") + name
            with self.subTest(operation=operation):
                self.ulpgate("verify", operation, "--plugin", "./plain.so", "--function", prototype.replace("int causal", "int causal = 0"), "--effort", "quick")


class ReportedBugs(ProgramTest):
    def test_each_fault_is_found_and_each_repair_passes(self):
        for faulty in (0, 1):
            self.call("cc", "-O1", "-shared", "-fPIC", f"-DFAULTY={faulty}", TOP / "cli/tests/testing/reported_bugs.c", "-o", "bugs.so", "-lm")
            for operation, function in (
                ("nn.softplus", "float softplus(float x)"),
                ("nn.layer_norm", "void layer_norm(int rows, int cols, const float *x, const float *weight, const float *bias, float eps, float *y)"),
                ("blas.gemv", "void gemv(int m, int n, float alpha, const float *a, const float *x, float beta, float *y)"),
                ("nn.gelu_tanh", "float gelu_tanh(float x)"),
                ("math.rint", "double round_even(double x)"),
                ("array.max", "double largest(size_t n, const double *x)"),
                ("--formula=in a[n]: i8, b[n]: i8; out s: i32; s = sum(a * b)", "int32_t dot_i8(size_t n, const int8_t *a, const int8_t *b)"),
                ("nn.softmax", "void online_softmax(int rows, int cols, const float *x, float *y)"),
                ("blas.nrm2", "double nrm2(size_t n, const double *x)"),
                ("math.sinh", "double hyperbolic_sine(double x)"),
            ):
                with self.subTest(function=function, faulty=faulty):
                    self.ulpgate("verify", operation, "--plugin", "./bugs.so", "--function", function, "--effort", "quick", status=faulty)


unittest.main()
