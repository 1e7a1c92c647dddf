"""A plug-in runs with the libraries that a program linked to it would get, and a BLAS may be of any usual kind."""

import os
from pathlib import Path

import pytest

from program import call, ulpgate, write

DECAY = ("--formula", "y = exp(-x); require 1 <= x <= 4", "--function", "float decay(float x)", "--effort", "quick")
CALLER = "float {0}(float); float decay(float x) {{ return {0}(-x); }}"
EXP = "double exp(double); float {}(float x) {{ return {} * exp(x); }}"
SLEEF_EXP = "Sleef_expf_u10"


def library(name, source, *words, compiler="cc"):
    Path(name).parent.mkdir(exist_ok=True)
    file = write("source.c" if compiler == "cc" else "source.cpp", source)
    call(compiler, "-fno-builtin", "-shared", "-fPIC", file, "-o", name, "-Wl,--no-as-needed", *words, "-lm")
    return f"./{name}"


def beside_its_own(folder, soname, factor):
    """A plug-in whose RUNPATH leads to a library of that name, with an exponential that is off by the factor."""
    own = library(f"{folder}/{soname}", EXP.format(SLEEF_EXP, factor), f"-Wl,-soname,{soname}")
    return library(f"{folder}/mine.so", CALLER.format(SLEEF_EXP), own, "-Wl,--enable-new-dtags,-rpath,$ORIGIN")


@pytest.mark.parametrize("name", ["expf", SLEEF_EXP])
@pytest.mark.parametrize(("factor", "status"), [(1, 0), (1.01, 1)])
def test_its_own_definitions_are_judged(name, factor, status):
    plugin = library("mine.so", EXP.format(name, factor) + CALLER.format(name))
    ulpgate("verify", *DECAY, "--plugin", plugin, status=status)


def test_a_dependency_comes_before_libm():
    rough = library("librough.so", EXP.format("expf", 1.01))
    ulpgate("verify", *DECAY, "--plugin", library("mine.so", CALLER.format("expf"), rough), status=1)


@pytest.mark.parametrize("soname", ["libsleef.so.3", "libmpfr.so.6", "libgomp.so.1"])
def test_its_own_copy_of_a_library_that_the_gate_has_too(soname):
    ulpgate("verify", *DECAY, "--plugin", beside_its_own("good", soname, 1))
    ulpgate("verify", *DECAY, "--plugin", beside_its_own("bad", soname, 1.01), status=1)


def test_two_builds_each_keep_theirs():
    good, bad = beside_its_own("good", "libsleef.so.3", 1), beside_its_own("bad", "libsleef.so.3", 1.01)
    ulpgate("verify", *DECAY, "--plugin", bad, "--against", good, status=1)
    ulpgate("verify", *DECAY, "--plugin", good, "--against", bad)
    # One worker times both.
    for order in (("good", "bad"), ("bad", "good")):
        plugins = [f"--plugin={name}=./{name}/mine.so" for name in order]
        printed = ulpgate("bench", *DECAY[:-2], *plugins, "--size", "l2", "--repetitions", 1, status=1)
        assert "nothing was timed for bad" in printed
        assert "nothing was timed for good" not in printed


def opener(opened, when, first=""):
    """A plug-in that passes each call on to a library, which it opens in a constructor or at its first call."""
    source = f"""
        #include <dlfcn.h>
        #include <stdlib.h>
        static float (*inner)(float);
        float sign_of_mine(void) {{ return -1; }}
        {"__attribute__((constructor))" if when == "loading" else ""} static void open_it(void) {{
          {first};
          inner = dlsym(dlopen("{Path(opened).resolve()}", RTLD_NOW), "inner");
        }}
        float decay(float x) {{ if (!inner) open_it(); return inner(x); }}
    """
    return library("opener.so", source)


@pytest.mark.parametrize(("opened", "when"), [("own/linking.so", "loading"), ("defining.so", "calling")])
@pytest.mark.parametrize(("factor", "status"), [(1, 0), (1.01, 1)])
def test_a_library_that_it_opens_keeps_its_own_too(opened, when, factor, status):
    inner = f"float {SLEEF_EXP}(float), sign_of_mine(void); float inner(float x) {{ return {SLEEF_EXP}(sign_of_mine() * x); }}"
    own = library("own/libsleef.so.3", EXP.format(SLEEF_EXP, factor), "-Wl,-soname,libsleef.so.3")
    library("own/linking.so", inner, own, "-Wl,-rpath,$ORIGIN")
    library("defining.so", EXP.format(SLEEF_EXP, factor) + inner)
    ulpgate("verify", *DECAY, "--plugin", opener(opened, when), status=status)


def test_it_can_make_a_library_global_that_the_gate_has_too():
    unlinked = library("unlinked.so", f"float {SLEEF_EXP}(float); float inner(float x) {{ return {SLEEF_EXP}(-x); }}")
    ulpgate(
        "verify", *DECAY, "--plugin", opener(unlinked, "calling", 'dlopen("libsleef.so.3", RTLD_LAZY | RTLD_GLOBAL)')
    )


def test_a_library_of_the_system_starts_afresh_for_it():
    source = (
        "#include <math.h>\n#include <omp.h>\nfloat inner(float x) { return omp_get_max_threads() == 7 ? exp(-x) : 0; }"
    )
    ulpgate(
        "verify",
        *DECAY,
        "--plugin",
        opener(library("threads.so", source, "-fopenmp"), "loading", 'setenv("OMP_NUM_THREADS", "7", 1)'),
    )


def test_a_library_of_the_system_calls_what_it_defines():
    """MPFR takes its square roots from GMP, unless the program has a function of that name."""
    source = """
        #include <math.h>
        #include <mpfr.h>
        static int was_called;
        mp_size_t mpn_sqrtrem(mp_ptr root, mp_ptr rest, mp_srcptr square, mp_size_t limbs) { root[(limbs - 1) / 2] = -1; return ++was_called; }
        float decay(float x) {
          MPFR_DECL_INIT(two, 256);
          mpfr_set_ui(two, 2, MPFR_RNDN);
          if (!was_called) mpfr_sqrt(two, two, MPFR_RNDN);
          return was_called ? 0 : exp(-x);
        }
    """
    ulpgate("verify", *DECAY, "--plugin", library("mine.so", source, "-lmpfr", "-lgmp"), status=1)


def test_only_libm_stands_in_for_a_library_that_it_does_not_link():
    call("cc", "-shared", "-fPIC", "-fno-builtin", write("bare.c", CALLER.format("expf")), "-o", "bare.so")
    ulpgate("verify", *DECAY, "--plugin", "./bare.so")
    plugin = library("mine.so", CALLER.format(SLEEF_EXP))
    assert f"undefined symbol: {SLEEF_EXP}" in ulpgate("verify", *DECAY, "--plugin", plugin, status=2)


def test_the_screen_keeps_the_gates_own():
    """The kernel is wrong on one input, and its library's SLEEF agrees with it."""
    source = """
            #include <math.h>
            double Sleef_exp_u10(double x) { return x == 1.2345670461654663 ? 3 : exp(x); }
            void Sleef_expd4_u10avx2(void) { __builtin_trap(); }
            float grow(float x) { return Sleef_exp_u10(x); }
        """
    plugin = library("libsleef.so.3", source, "-Wl,-soname,libsleef.so.3")
    grow = ("--formula", "y = exp(x); require 1.2 <= x <= 1.3", "--function", "float grow(float x)")
    printed = ulpgate("verify", *grow, "--plugin", plugin, "--effort", "quick", "--exhaustive", status=1)
    assert "1.234567" in printed
    assert "crash" not in printed


def test_what_the_user_preloads_comes_first():
    preloaded = library("libpreloaded.so", "float helper(float x) { return 0; }")
    plugin = library("mine.so", EXP.format("helper", 1) + CALLER.format("helper"))
    environment = {**os.environ, "LD_PRELOAD": str(Path(preloaded).absolute())}
    ulpgate("verify", *DECAY, "--plugin", plugin, env=environment, status=1)


def test_it_shares_the_process_with_the_gate():
    source = """
            #include <cmath>
            #include <cstring>
            #include <iostream>
            #include <sstream>
            #include <thread>
            extern "C" char **environ;
            extern "C" int ulpgate_setup() {
              int threads = 0;
              #pragma omp parallel num_threads(3) reduction(+ : threads)
              ++threads;
              std::thread([] { free(strdup("text")); }).join();
              std::ostringstream text;
              text << 2.5;
              try { return std::stoi("no number"); } catch (const std::exception&) { std::cout << text.str() << " is set up\\n"; }
              return threads != 3 || environ == nullptr;
            }
            extern "C" float decay(float x) { return std::exp(-x); }
        """
    for runtime in ((), ("-static-libstdc++",)):
        plugin = library("mine.so", source, "-fopenmp", *runtime, compiler="c++")
        assert "2.5 is set up" in ulpgate("verify", *DECAY, "--plugin", plugin)


def test_a_newer_cpp_runtime():
    shared = call("c++", "-print-file-name=libstdc++.so").strip()
    # It has more names than the installed one, and leaves all of that one's to a copy.
    write("versions", "".join(f"{line} {{}};\n" for line in versions_of(shared)))
    write("libolder.so.06", Path(shared).read_bytes().replace(b"libstdc++.so.6\0", b"libolder.so.06\0"))
    added = "".join(f"int added_{i};" for i in range(20_000)) + EXP.format("only_in_newer", 1)
    newer = library(
        "libstdc++.so.6",
        added,
        "-Wl,-soname,libstdc++.so.6,--version-script,versions,-rpath,$ORIGIN",
        "./libolder.so.06",
    )
    plugin = library("mine.so", CALLER.format("only_in_newer"), newer, "-Wl,-rpath,$ORIGIN")
    ulpgate("verify", *DECAY, "--plugin", plugin)


def versions_of(library):
    return [line.split()[-1] for line in call("nm", "-D", library).splitlines() if " A " in line]


BLAS = """
#include <math.h>
#include <stdint.h>
float NAME(snrm2)(INT n, const float *x, INT incx) {
  double sum = 0;
  if (GIVES_ZERO) return 0;
  for (int64_t i = 0; i < n; ++i) sum += (double)x[i * (incx < 0 ? -incx : incx)] * x[i * (incx < 0 ? -incx : incx)];
  return sqrt(sum) * (FACTOR);
}
static INT at(INT i, INT n, INT inc) { return inc < 0 ? (i + 1 - n) * inc : i * inc; }
void NAME(sgemv)(int order, int trans, INT m, INT n, float alpha, const float *a, INT lda, const float *x, INT incx,
                 float beta, float *y, INT incy) {
  for (INT i = 0; i < m; ++i) {
    double sum = 0;
    for (INT j = 0; j < n; ++j) sum += (double)a[i * lda + j] * x[at(j, n, incx)];
    y[at(i, m, incy)] = alpha * sum + (beta == 0 ? 0 : (double)beta * y[at(i, m, incy)]);
  }
}
"""


def verify(*words, integer="int", name="cblas_##f", zero="0", factor="1", status=0):
    macros = (f"-DINT={integer}", f"-DNAME(f)={name}", f"-DGIVES_ZERO={zero}", f"-DFACTOR={factor}")
    plugin = library("blas.so", BLAS, "-O1", "-fwrapv", *macros)
    return ulpgate("verify", *words, "--plugin", plugin, "--effort", "quick", status=status)


@pytest.mark.parametrize(
    ("integer", "name"),
    [
        ("int", "cblas_##f"),
        ("int64_t", "cblas_##f"),
        ("int64_t", "cblas_##f##_64"),
        ("int64_t", "scipy_cblas_##f##64_"),
    ],
)
def test_integers_of_either_width_under_each_spelling(integer, name):
    assert "pass: 2 passed" in verify("blas.gemv/f32", "blas.nrm2/f32", integer=integer, name=name)


def test_fortrans_limit_on_offsets_is_only_a_default():
    verify("blas.gemv/f32", "--contract", "int_offsets=false", status=1)
    verify("blas.gemv/f32", "--contract", "int_offsets=false", integer="int64_t")


def test_nrm2_may_follow_either_rule():
    assert "older rule" in verify("blas.nrm2/f32", zero="incx < 1")
    assert "negative strides" in verify("blas.nrm2/f32")
    verify("blas.nrm2/f32", "--contract", "negative_strides=true", zero="incx < 1", status=1)


def test_a_wrong_nrm2_fails_under_both():
    verify("blas.nrm2/f32", zero="incx < 1", factor="1.001", status=1)
    verify("blas.nrm2/f32", zero="incx != 1", status=1)
    verify("blas.nrm2/f32", zero="incx < 0 && n > 16", status=1)
    verify("blas.nrm2/f32", zero="incx < 0 && n < 16", status=1)
    verify("blas.nrm2/f32", factor="incx < 0 ? 2 : 1", status=1)
    verify("blas.nrm2/f32", "--contract", "negative_strides=false", factor="incx < 0 ? 2 : 1")
