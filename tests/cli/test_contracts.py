"""Each key of a contract is checked or refused, by whichever route it comes."""

import json
import unittest

from testing.harness import ProgramTest

KERNELS = """
#include <stddef.h>
#include <stdint.h>
void scan(size_t n, const float *x, float *y) { double sum = 0; for (size_t i = 0; i < n; ++i) y[i] = sum += x[i]; }
void firsts(int rows, const float *x, int incx, float *y) { for (int i = 0; i < rows; ++i) y[i] = x[i * incx]; }
void backwards(int rows, const float *x, int incx, float *y) { for (int64_t i = 0; i < rows; ++i) y[i] = incx < 0 ? 0 : x[i * incx]; }
void third(size_t n, const float *x, float *y) { for (size_t i = 0; i < n; ++i) y[i] = n > 8 ? x[i] / 3 : x[i] * (1.0f / 3); }
static float flushed(float x) { return x > -0x1p-126f && x < 0x1p-126f ? 0 : x; }
float flushing(float x, float z) { return flushed(flushed(x * x) * z); }
float cblas_sasum(int n, const float *x, int incx) { double sum = 0; for (int i = 0; i < n; ++i) sum += __builtin_fabsf(x[i * incx]); return sum; }
"""
SCAN = ("array.cumsum", "void scan(size_t n, const float *x, float *y)")
ROWS = "--formula=in x[rows]; out y[rows]; y = x"
FIRSTS = (ROWS, "void firsts(int rows, const float *x, int incx, float *y)")
BACKWARDS = (ROWS, "void backwards(int rows, const float *x, int incx, float *y)")


class ContractTest(ProgramTest):
    def build(self, *exported):
        exports = "".join(f"int ulpgate_{key}(void) {{ return 1; }}\n" for key in exported)
        self.call("cc", "-O1", "-fwrapv", "-shared", "-fPIC", self.write("mine.c", KERNELS + exports), "-o", "mine.so")

    def verify(self, operation, function, *words, status=0):
        kernel = ("--plugin", "./mine.so", "--function", function)
        return self.ulpgate("verify", operation, *kernel, "--effort", "quick", *words, status=status)

    def first_case(self):
        return self.here / "out" / self.record("out/report.json")["results"][0]["findings"][0]["case"]


class Keys(ContractTest):
    def test_an_idle_key_is_refused_by_every_route(self):
        for key in ("invariant", "negative_strides", "int_offsets", "compensated"):
            with self.subTest(key=key):
                self.build()
                self.assertIn(f"'{key}'", self.verify(*SCAN, "--contract", f"{key}=true", status=2))
                entry = f"[[kernel]]\noperation = '{SCAN[0]}'\nplugin = 'mine.so'\nfunction = '{SCAN[1]}'\n{key} = true"
                self.assertIn(f"'{key}'", self.ulpgate("verify", "--config", self.write("k.toml", entry), status=2))
                self.build(key)
                self.assertIn(f"'{key}'", self.verify(*SCAN, status=2))
        self.verify(*SCAN, "--contract", "compensated=false")

    def test_a_key_overrides_an_export(self):
        self.build("negative_strides")
        self.verify(*BACKWARDS, status=1)
        self.verify(*BACKWARDS, "--contract", "negative_strides=false")

    def test_invariance_is_checked_where_no_item_may_be_alone(self):
        self.build()
        third = ("--formula=in x[n]; out y[n]; require n % 4 == 0; y = x / 3", "void third(size_t n, const float *x, float *y)")
        self.verify(*third)
        self.assertIn("among copies of itself", self.verify(*third, "--contract", "invariant=true", status=1))

    def test_an_export_reaches_the_formulas_tolerance(self):
        kernel = ("--formula=y = x * x * z; require abs(x) <= 1, 1 <= z <= 2^40", "float flushing(float x, float z)")
        self.build()
        self.verify(*kernel, status=1)
        self.verify(*kernel, "--contract", "flushes_subnormals=true")
        self.build("flushes_subnormals")
        self.verify(*kernel)

    def test_a_part_of_a_listed_family_may_lack_what_a_key_needs(self):
        self.build()
        self.write("ulpgate.toml", "[[kernel]]\noperation = 'blas'\nplugin = 'mine.so'\nnegative_strides = true")
        self.assertIn("cannot be checked on blas.asum", self.ulpgate("verify", "blas.asum/f32", "--effort", "quick"))

    def test_a_stored_case_replays_with_an_idle_key(self):
        self.build("int_offsets")
        self.verify("array.stencil", SCAN[1], "--contract", "int_offsets=false", "--out", "out", status=1)
        case = json.loads(self.first_case().read_text()) | {"contract": "negative_strides = true\ninvariant = true\n"}
        replay = ("replay", self.write("old.json", json.dumps(case)), "--plugin", "./mine.so")
        self.assertIn("'invariant' cannot be checked", self.ulpgate(*replay, status=1))
        self.ulpgate(*replay, "--contract", "invariant=true", status=2)


class IntOffsets(ContractTest):
    def test_an_offset_passes_an_int_though_its_stride_fits(self):
        self.build()
        self.assertIn("int_offsets = true", self.verify(*FIRSTS, "--out", "out", status=1))
        self.ulpgate("replay", self.first_case(), "--plugin", "./mine.so", status=1)
        self.verify(*BACKWARDS)
        self.assertIn("offsets fit an int", self.verify(*FIRSTS, "--contract", "int_offsets=true"))
        self.build("int_offsets")
        self.verify(*FIRSTS)

    def test_a_blas_prototype_has_the_limit_by_default(self):
        self.build()
        asum = ("blas.asum", "float cblas_sasum(int n, const float *x, int incx)")
        self.verify(*asum)
        self.verify(*asum, "--contract", "int_offsets=false", "--out", "out", status=1)
        self.ulpgate("replay", self.first_case(), "--plugin", "./mine.so", status=1)


class NothingListed(ProgramTest):
    def test_a_file_without_kernels_does_not_judge_ours(self):
        budget = "[[budget]]\noperation = '{}'\nerror = 8\n"
        declared = "[[operation]]\nname = 'mine'\nformula = 'y = x'\n"
        for text in ("", "# [[kernel]]\n", declared, declared + budget.format("phylo"), budget.format("nn.softmax")):
            with self.subTest(text=text):
                self.write("ulpgate.toml", text)
                self.assertIn("lists no [[kernel]]", self.ulpgate("verify", status=2))
        self.ulpgate("verify", "phylo.sum/f64", "--effort", "quick")

    def test_ours_are_judged_where_that_is_asked_for(self):
        self.write("ulpgate.toml", "")
        few = ("--effort", "quick", "--format", "q16")
        self.ulpgate("verify", "--config", "/dev/null", *few)
        self.ulpgate("verify", "--config", self.write("ours.toml", "[[budget]]\noperation = 'stout'\nerror = 99"), *few)


unittest.main()
