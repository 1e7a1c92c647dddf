"""Each key of a contract is checked or refused, by whichever route it comes."""

import json
from pathlib import Path

import pytest

from program import compile_plugin, record, ulpgate, write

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


def build(*exported):
    exports = "".join(f"int ulpgate_{key}(void) {{ return 1; }}\n" for key in exported)
    compile_plugin("mine.so", KERNELS + exports, "-O1", "-fwrapv")


def verify(operation, function, *words, status=0):
    kernel = ("--plugin", "./mine.so", "--function", function)
    return ulpgate("verify", operation, *kernel, "--effort", "quick", *words, status=status)


def first_case():
    return Path("out") / record("out/report.json")["results"][0]["findings"][0]["case"]


@pytest.mark.parametrize("key", ["invariant", "negative_strides", "compensated"])
def test_an_idle_key_is_refused_by_every_route(key):
    build()
    assert f"'{key}'" in verify(*SCAN, "--contract", f"{key}=true", status=2)
    entry = f"[[kernel]]\noperation = '{SCAN[0]}'\nplugin = 'mine.so'\nfunction = '{SCAN[1]}'\n{key} = true"
    assert f"'{key}'" in ulpgate("verify", "--config", write("k.toml", entry), status=2)
    build(key)
    assert f"'{key}'" in verify(*SCAN, status=2)


def test_an_idle_export_may_be_switched_off():
    build("compensated")
    verify(*SCAN, "--contract", "compensated=false")


def test_a_key_overrides_an_export():
    build("negative_strides")
    verify(*BACKWARDS, status=1)
    verify(*BACKWARDS, "--contract", "negative_strides=false")


def test_invariance_is_checked_where_no_item_may_be_alone():
    build()
    third = (
        "--formula=in x[n]; out y[n]; require n % 4 == 0; y = x / 3",
        "void third(size_t n, const float *x, float *y)",
    )
    verify(*third)
    assert "among copies of itself" in verify(*third, "--contract", "invariant=true", status=1)


def test_an_export_reaches_the_formulas_tolerance():
    kernel = ("--formula=y = x * x * z; require abs(x) <= 1, 1 <= z <= 2^40", "float flushing(float x, float z)")
    build()
    verify(*kernel, status=1)
    verify(*kernel, "--contract", "flushes_subnormals=true")
    build("flushes_subnormals")
    verify(*kernel)


def test_a_part_of_a_listed_family_may_lack_what_a_key_needs():
    build()
    write("ulpgate.toml", "[[kernel]]\noperation = 'blas'\nplugin = 'mine.so'\nnegative_strides = true")
    assert "cannot be checked on blas.asum" in ulpgate("verify", "blas.asum/f32", "--effort", "quick")


def test_a_stored_case_replays_with_an_idle_key():
    build("int_offsets")
    verify("array.stencil", SCAN[1], "--contract", "int_offsets=false", "--out", "out", status=1)
    case = json.loads(first_case().read_text()) | {"contract": "negative_strides = true\ninvariant = true\n"}
    replay = ("replay", write("old.json", json.dumps(case)), "--plugin", "./mine.so")
    assert "'invariant' cannot be checked" in ulpgate(*replay, status=1)
    ulpgate(*replay, "--contract", "invariant=true", status=2)


def test_an_offset_passes_an_int_though_its_stride_fits():
    build()
    assert "int_offsets = true" in verify(*FIRSTS, "--out", "out", status=1)
    ulpgate("replay", first_case(), "--plugin", "./mine.so", status=1)
    verify(*BACKWARDS)
    assert "offsets fit an int" in verify(*FIRSTS, "--contract", "int_offsets=true")
    build("int_offsets")
    verify(*FIRSTS)


def test_a_blas_prototype_has_the_limit_by_default():
    build()
    asum = ("blas.asum", "float cblas_sasum(int n, const float *x, int incx)")
    verify(*asum)
    verify(*asum, "--contract", "int_offsets=false", "--out", "out", status=1)
    ulpgate("replay", first_case(), "--plugin", "./mine.so", status=1)


def test_a_file_without_kernels_does_not_judge_ours():
    budget = "[[budget]]\noperation = '{}'\nerror = 8\n"
    declared = "[[operation]]\nname = 'mine'\nformula = 'y = x'\n"
    for text in ("", "# [[kernel]]\n", declared, declared + budget.format("phylo"), budget.format("nn.softmax")):
        write("ulpgate.toml", text)
        assert "lists no [[kernel]]" in ulpgate("verify", status=2)
    ulpgate("verify", "phylo.sum/f64", "--effort", "quick")


def test_ours_are_judged_where_that_is_asked_for():
    write("ulpgate.toml", "")
    few = ("--effort", "quick", "--format", "q16")
    ulpgate("verify", "--config", "/dev/null", *few)
    ulpgate("verify", "--config", write("ours.toml", "[[budget]]\noperation = 'stout'\nerror = 99"), *few)
