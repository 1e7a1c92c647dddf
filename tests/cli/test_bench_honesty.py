"""Timing at named shapes, kernels that try to cheat, and kernels that are known to be wrong."""

import json

import pytest

from program import call, compile_plugin, record, ulpgate, write

DOUBLE = ("--formula", "y = 2 * x", "--function", "void f(size_t n, const float *x, float *y)")
BRIEF = ("--repetitions", 3, "--seconds", 0.002)
SOURCE = """
#include <pthread.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>
static size_t count; static const float *in; static float *out, kept[1 << 22]; static long calls;
static void *work(void *wait) { if (wait) usleep(200000); for (size_t i = 0; i < count; ++i) out[i] = 2 * in[i]; return 0; }
void f(size_t n, const float *x, float *y) {
  const int is_known = in == x && count == n, has_same_start = kept[0] == 2 * x[0];
  count = n; in = x; out = y; ++calls;
  %s;
}
"""
CHEATS = {
    "keeps a result by address": "if (!is_known) { work(0); memcpy(kept, y, 4 * n); } memcpy(y, kept, 4 * n)",
    "skips a call that it has seen": "if (!has_same_start) work(0); kept[0] = 2 * x[0]",
    "returns before its result": "pthread_t t; if (calls == 1) work(0); else if (calls < 9) pthread_create(&t, 0, work, y)",
}


def timed():
    return {row["run_name"]: row for row in record("bench.json", "bench")["benchmarks"]}


def plugin(body):
    return "--plugin", compile_plugin("./f.so", SOURCE % body, "-O2", "-pthread")


@pytest.mark.parametrize("size", [("--size", "l2"), ("--at", "n=100003")], ids=["usual", "named"])
@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_gets_no_figure(cheat, size):
    printed = ulpgate("bench", *DOUBLE, *plugin(CHEATS[cheat]), *size, *BRIEF, status=1)
    assert "right at first, but not while it was timed" in printed
    assert not any("/plugin/" in name for name in timed())


def test_a_product_is_timed_and_checked_at_its_shape():
    prototype = "void f(size_t m, size_t n, size_t k, const float *a, const float *b, float *c)"
    source = f"""#include <stddef.h>
    {prototype} {{
      for (size_t i = 0; i < m; ++i) {{
        for (size_t j = 0; j < n; ++j) c[i * n + j] = 0;
        for (size_t p = 0; p < k - (SHORT); ++p) for (size_t j = 0; j < n; ++j) c[i * n + j] += a[i * k + p] * b[p * n + j];
      }} }}"""
    formula = "in a[m, k], b[k, n]; out c[m, n]; c[i, j] = sum(p < k: a[i, p] * b[p, j])"
    words = ("bench", "--formula", formula, "--function", prototype, "--at", "m=601,n=515,k=300", *BRIEF, "--plugin")
    ulpgate(*words, compile_plugin("./f.so", source, "-O3", "-DSHORT=0"))
    assert "formula/f32/plugin/m=601,k=300,n=515" in timed()
    # Three short repetitions on a busy machine can be too noisy for any verdict.
    steady = record("bench.json", "bench")
    for run in steady["benchmarks"]:
        run.update(real_time=1, cpu_time=1, items_per_second=1)
    write("steady.json", json.dumps(steady))
    assert "1 the same" in ulpgate("compare", "steady.json", "steady.json")
    assert "c[600]" in ulpgate(*words, compile_plugin("./f.so", source, "-O3", "-DSHORT=i == m - 1"), status=1)


def test_a_sum_and_an_update_are_timed_at_a_shape():
    ulpgate("bench", "blas.dot/f64", "blas.axpy/f32", "--plugin", "libopenblas.so.0", "--at", "n=3000001", *BRIEF)
    assert {"blas.dot/f64/plugin/n=3000001", "blas.axpy/f32/plugin/n=3000001"} <= set(timed())


def test_a_shape_must_fit():
    assert "no operation here has" in ulpgate("bench", *DOUBLE, *plugin("work(0)"), "--at", "rows=3", status=2)
    assert "size of 0" in ulpgate("bench", *DOUBLE, *plugin("work(0)"), "--at", "n=0", status=2)


def test_a_known_fault_is_timed_and_marked_until_it_grows():
    def bench(error, *words, status):
        kernel = plugin(f"for (size_t i = 0; i < n; ++i) y[i] = 2 * (1 + {error}) * x[i]")
        return ulpgate("bench", *DOUBLE, *kernel, "--size", "l2", *BRIEF, *words, status=status)

    assert "no figure" in bench(1e-5, status=1)
    ulpgate("verify", *DOUBLE, "--plugin", "./f.so", "--effort", "quick", "--out", "known", status=1)
    assert "was timed all the same" in bench(1e-5, "--baseline", "known/report.json", status=0)
    assert "no figure" in bench(1e-3, "--baseline", "known/report.json", status=1)
    write(
        "ulpgate.toml", "[[waiver]]\noperation = 'formula'\nkind = 'accuracy'\nceiling = 500\nreason = 'a fast mode'\n"
    )
    assert "a fast mode" in bench(1e-5, status=0)
    assert timed()["formula/f32/plugin/l2"]["label"] == "wrong, but excused: a fast mode"
    assert "no figure" in bench(1e-3, status=1)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ("[[budget]]\noperation = 'formula'\nerror = 500\n", "1e-5"),
        ("[[domain]]\noperation = 'formula'\nquantity = 'x'\nmin = 0\n", "(x[i] < 0)"),
    ],
)
def test_a_kernel_is_held_to_its_configuration(change, fault):
    kernel = plugin(f"for (size_t i = 0; i < n; ++i) y[i] = 2 * (1 + {fault}) * x[i]")
    words = ("bench", *DOUBLE, *kernel, "--size", "l2", *BRIEF)
    assert "no figure" in ulpgate(*words, status=1)
    write("ulpgate.toml", "[[budget]]\noperation = 'stout'\nerror = 1\n" + change)
    assert "wrong" not in ulpgate(*words)


def test_a_formula_is_timed_beside_both_sides_of_its_roofline():
    prototype = "void product(int m, int n, int k, const float *a, const float *b, float *c)"
    body = """{ for (int i = 0; i < m * n; ++i) {
        c[i] = 0;
        for (int p = 0; p < k; ++p) c[i] += a[i / n * k + p] * b[p * n + i % n]; } }"""
    call("cc", "-O1", "-shared", "-fPIC", write("product.c", prototype + body), "-o", "product.so")
    kernel = ("--plugin", "./product.so", "--function", prototype)
    assert "%" in ulpgate("bench", "nn.matmul", *kernel, "--at", "m=64,n=64,k=64", *BRIEF)
    assert {name.split("/")[2] for name in timed()} == {"plugin", "ceiling", "arithmetic-peak"}
