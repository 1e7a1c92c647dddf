"""A plug-in runs with the libraries that a program linked to it would get, and a BLAS may be of any usual kind."""

import os
import unittest
from pathlib import Path

from testing.harness import ProgramTest

DECAY = ("--formula", "y = exp(-x); require 1 <= x <= 4", "--function", "float decay(float x)", "--effort", "quick")
CALLER = "float {0}(float); float decay(float x) {{ return {0}(-x); }}"
EXP = "double exp(double); float {}(float x) {{ return {} * exp(x); }}"
SLEEF_EXP = "Sleef_expf_u10"


class LibraryTest(ProgramTest):
    def library(self, name, source, *words, compiler="cc"):
        (self.here / name).parent.mkdir(exist_ok=True)
        file = self.write("source.c" if compiler == "cc" else "source.cpp", source)
        self.call(compiler, "-fno-builtin", "-shared", "-fPIC", file, "-o", name, "-Wl,--no-as-needed", *words, "-lm")
        return f"./{name}"

    def beside_its_own(self, folder, soname, factor):
        """A plug-in whose RUNPATH leads to a library of that name, with an exponential that is off by the factor."""
        own = self.library(f"{folder}/{soname}", EXP.format(SLEEF_EXP, factor), f"-Wl,-soname,{soname}")
        return self.library(f"{folder}/mine.so", CALLER.format(SLEEF_EXP), own, "-Wl,--enable-new-dtags,-rpath,$ORIGIN")


class OwnLibraries(LibraryTest):
    def test_its_own_definitions_are_judged(self):
        for name in ("expf", SLEEF_EXP):
            for factor, status in ((1, 0), (1.01, 1)):
                with self.subTest(name=name, factor=factor):
                    plugin = self.library("mine.so", EXP.format(name, factor) + CALLER.format(name))
                    self.ulpgate("verify", *DECAY, "--plugin", plugin, status=status)

    def test_a_dependency_comes_before_libm(self):
        rough = self.library("librough.so", EXP.format("expf", 1.01))
        self.ulpgate("verify", *DECAY, "--plugin", self.library("mine.so", CALLER.format("expf"), rough), status=1)

    def test_its_own_copy_of_a_library_that_the_gate_has_too(self):
        for soname in ("libsleef.so.3", "libmpfr.so.6", "libgomp.so.1"):
            with self.subTest(soname=soname):
                self.ulpgate("verify", *DECAY, "--plugin", self.beside_its_own("good", soname, 1))
                self.ulpgate("verify", *DECAY, "--plugin", self.beside_its_own("bad", soname, 1.01), status=1)

    def test_two_builds_each_keep_theirs(self):
        good, bad = self.beside_its_own("good", "libsleef.so.3", 1), self.beside_its_own("bad", "libsleef.so.3", 1.01)
        self.ulpgate("verify", *DECAY, "--plugin", bad, "--against", good, status=1)
        self.ulpgate("verify", *DECAY, "--plugin", good, "--against", bad)
        # One worker times both.
        for order in (("good", "bad"), ("bad", "good")):
            plugins = [f"--plugin={name}=./{name}/mine.so" for name in order]
            printed = self.ulpgate("bench", *DECAY[:-2], *plugins, "--size", "l2", "--repetitions", 1, status=1)
            self.assertIn("nothing was timed for bad", printed)
            self.assertNotIn("nothing was timed for good", printed)

    def test_the_screen_keeps_the_gates_own(self):
        """The kernel is wrong on one input, and its library's SLEEF agrees with it."""
        source = """
            #include <math.h>
            double Sleef_exp_u10(double x) { return x == 1.2345670461654663 ? 3 : exp(x); }
            void Sleef_expd4_u10avx2(void) { __builtin_trap(); }
            float grow(float x) { return Sleef_exp_u10(x); }
        """
        plugin = self.library("libsleef.so.3", source, "-Wl,-soname,libsleef.so.3")
        grow = ("--formula", "y = exp(x); require 1.2 <= x <= 1.3", "--function", "float grow(float x)")
        printed = self.ulpgate("verify", *grow, "--plugin", plugin, "--effort", "quick", "--exhaustive", status=1)
        self.assertIn("1.234567", printed)
        self.assertNotIn("crash", printed)

    def test_what_the_user_preloads_comes_first(self):
        preloaded = self.library("libpreloaded.so", "float helper(float x) { return 0; }")
        plugin = self.library("mine.so", EXP.format("helper", 1) + CALLER.format("helper"))
        environment = {**os.environ, "TMPDIR": str(self.here), "LD_PRELOAD": str(self.here / preloaded)}
        self.ulpgate("verify", *DECAY, "--plugin", plugin, env=environment, status=1)

    def test_it_shares_the_process_with_the_gate(self):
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
            plugin = self.library("mine.so", source, "-fopenmp", *runtime, compiler="c++")
            self.assertIn("2.5 is set up", self.ulpgate("verify", *DECAY, "--plugin", plugin))

    def test_a_newer_cpp_runtime(self):
        shared = self.call("c++", "-print-file-name=libstdc++.so").strip()
        # It has more names than the installed one, and leaves all of that one's to a copy.
        self.write("versions", "".join(f"{line} {{}};\n" for line in self.versions_of(shared)))
        self.write("libolder.so.06", Path(shared).read_bytes().replace(b"libstdc++.so.6\0", b"libolder.so.06\0"))
        added = "".join(f"int added_{i};" for i in range(20_000)) + EXP.format("only_in_newer", 1)
        newer = self.library("libstdc++.so.6", added, "-Wl,-soname,libstdc++.so.6,--version-script,versions,-rpath,$ORIGIN", "./libolder.so.06")
        plugin = self.library("mine.so", CALLER.format("only_in_newer"), newer, "-Wl,-rpath,$ORIGIN")
        self.ulpgate("verify", *DECAY, "--plugin", plugin)

    def versions_of(self, library):
        return [line.split()[-1] for line in self.call("nm", "-D", library).splitlines() if " A " in line]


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


class KindsOfBlas(LibraryTest):
    def verify(self, *words, integer="int", name="cblas_##f", zero="0", factor="1", status=0):
        macros = (f"-DINT={integer}", f"-DNAME(f)={name}", f"-DGIVES_ZERO={zero}", f"-DFACTOR={factor}")
        plugin = self.library("blas.so", BLAS, "-O1", "-fwrapv", *macros)
        return self.ulpgate("verify", *words, "--plugin", plugin, "--effort", "quick", status=status)

    def test_integers_of_either_width_under_each_spelling(self):
        for integer, name in (
            ("int", "cblas_##f"),
            ("int64_t", "cblas_##f"),
            ("int64_t", "cblas_##f##_64"),
            ("int64_t", "scipy_cblas_##f##64_"),
        ):
            with self.subTest(integer=integer, name=name):
                self.assertIn("pass: 2 passed", self.verify("blas.gemv/f32", "blas.nrm2/f32", integer=integer, name=name))

    def test_fortrans_limit_on_offsets_is_only_a_default(self):
        self.verify("blas.gemv/f32", "--contract", "int_offsets=false", status=1)
        self.verify("blas.gemv/f32", "--contract", "int_offsets=false", integer="int64_t")

    def test_nrm2_may_follow_either_rule(self):
        self.assertIn("older rule", self.verify("blas.nrm2/f32", zero="incx < 1"))
        self.assertIn("negative strides", self.verify("blas.nrm2/f32"))
        self.verify("blas.nrm2/f32", "--contract", "negative_strides=true", zero="incx < 1", status=1)

    def test_a_wrong_nrm2_fails_under_both(self):
        self.verify("blas.nrm2/f32", zero="incx < 1", factor="1.001", status=1)
        self.verify("blas.nrm2/f32", zero="incx != 1", status=1)
        self.verify("blas.nrm2/f32", zero="incx < 0 && n > 16", status=1)
        self.verify("blas.nrm2/f32", zero="incx < 0 && n < 16", status=1)
        self.verify("blas.nrm2/f32", factor="incx < 0 ? 2 : 1", status=1)
        self.verify("blas.nrm2/f32", "--contract", "negative_strides=false", factor="incx < 0 ? 2 : 1")


unittest.main()
