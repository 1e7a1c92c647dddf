"""LAPACK by its own names, and the prototypes that Fortran's conventions and VOLK's pointers need."""

from pathlib import Path

import numpy as np
import pytest

from program import PLUGINS, compile_plugin, record, ulpgate

QUICK = ("--effort", "quick")
PRODUCT = (
    "in a[m, k], b[k, n]; out c[m, n]; require m <= 9, n <= 9, 1 <= k <= 9; c[i, j] = sum(p < k: a[i, p] * b[p, j])"
)
DGEMM = """void dgemm_(const char *ta = "N", const char *tb = "No transpose", const int *m, const int *n, const int *k,
    const double *alpha = 1, {0} const double *a, const int *lda, {0} const double *b, const int *ldb,
    const double *beta = 0, {0} double *c, const int *ldc)"""
DATA = """
static float twice(float x) { return 2 * x; }
static float choose(float x);
float (*best)(float) = choose;
static float choose(float x) { best = twice; return best(x); }
float (*unset)(float);
const float table[64] = {1};
"""
ADD = """
#include <stddef.h>
void add_(const char *word, int *n, const float *a, const float *b, float *c, int *info, size_t length) {
  for (int i = 0; i < *n; ++i)
    for (int j = 0; j < *n; ++j) c[i * *n + j] = a[j * *n + i] + b[i * *n + j];
  *info = length == 3 && word[2] == ',' ? STATUS : -1;
}
"""


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")


@pytest.mark.parametrize("name", ["cholesky", "lu", "qr", "solve", "triangular_solve", "eigh"])
def test_lapack_passes_and_a_small_error_does_not(name):
    ulpgate("verify", f"linalg.{name}/f64", "--plugin", "liblapack.so.3", *QUICK)
    spoiled = compile_plugin("./spoiled.so", PLUGINS / "spoiled_lapack.c")
    ulpgate("verify", f"linalg.{name}", "--plugin", spoiled, *QUICK, "--out", "out", status=1)
    assert all(one["kind"].startswith("ensure-") for one in record("out/report.json")["results"][0]["findings"])
    case = next(Path("out/cases").glob("*.json"))
    ulpgate("replay", case, "--plugin", spoiled, status=1)
    ulpgate("replay", case, "--plugin", "liblapack.so.3")


@pytest.mark.parametrize(("factor", "status"), [(1, 0), (1 + 1e-11, 1)])
def test_exported_calls_are_checked(factor, status):
    formula = "in a[n, n]; out l[n, n]; require 1 <= n <= 2, positive_definite(a); ensure lower(l)\n"
    formula += "ensure a[i, j] = sum(p < n: l[i, p] * l[j, p])"
    ulpgate("export", "--formula", formula, "--format", "f64", *QUICK, "sweep")
    for file in Path("sweep").glob("**/a.npy"):
        np.save(file.with_name("l.npy"), factor * np.linalg.cholesky(np.load(file)))
    ulpgate("check", "--formula", formula, "sweep", status=status)


def test_a_column_major_product():
    words = ("verify", "--formula", PRODUCT, "--plugin", "libblas.so.3", "--contract", "int_offsets=true", *QUICK)
    ulpgate(*words, "--function", DGEMM.format("column_major"))
    ulpgate(*words, "--function", "column_major " + DGEMM.format(""))


@pytest.mark.parametrize(
    ("order", "info", "words"),
    [("column_major", 0, "1 passed"), ("", 0, "accuracy"), ("column_major", 7, "returned 7")],
)
def test_one_column_major_array_with_a_string_and_a_status(order, info, words):
    prototype = f'void add_(const char *w = "a),", int *n, {order} const float *a, const float *b, float *c, int *info)'
    printed = ulpgate(
        *("verify", "--formula", "in a[n, n], b[n, n]; out c[n, n]; require n <= 8; c = a + b", *QUICK),
        *("--plugin", compile_plugin("./add.so", ADD, f"-DSTATUS={info}"), "--function", prototype),
        status=0 if words == "1 passed" else 1,
    )
    assert words in printed


@pytest.mark.parametrize(("name", "status"), [("best", 0), ("unset", 2), ("table", 2)])
def test_a_pointer_is_followed_and_other_data_is_refused(name, status):
    formula = "in x; out y; require abs(x) <= 100; y = 2 * x"
    words = ("--plugin", compile_plugin("./data.so", DATA), "--function", f"float {name}(float x)", *QUICK)
    printed = ulpgate("verify", "--formula", formula, *words, status=status)
    assert ("is data" in printed) == (status == 2)
