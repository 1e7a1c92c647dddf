"""Complex numbers through C prototypes, standard names and files."""

from pathlib import Path

import numpy as np
import pytest

from program import call, compile_plugin, record, ulpgate, write

QUICK = ("--effort", "quick")
SCALED = "in a: complex, z[n]: complex; out y[n]: complex; y = a * conj(z)"
SOURCE = """
#include <complex.h>
#include <stddef.h>
typedef struct { float x, y; } Pair;
void strided(size_t n, double complex a, const double complex *z, ptrdiff_t step, double complex *y) {
  for (ptrdiff_t i = 0; i < (ptrdiff_t)n; ++i) y[i] = a * conj(z[i * step]);
}
void by_address(size_t n, const float complex *a, const float complex *z, float complex *y) {
  for (size_t i = 0; i < n; ++i) y[i] = *a * conjf(z[i]);
}
Pair one(Pair a, Pair z) { return (Pair){a.x * z.x + a.y * z.y, a.y * z.x - a.x * z.y}; }
void cblas_cdotc_sub(int n, const float complex *x, int incx, const float complex *y, int incy, float complex *sum) {
  x += incx < 0 ? (1L - n) * incx : 0;
  y += incy < 0 ? (1L - n) * incy : 0;
  *sum = 0;
  for (long i = 0; i < n; ++i) *sum += conjf(x[i * incx]) * y[i * incy];
}
float complex wrong(float complex a, float complex z) { return a * z; }
"""
FFTW = """
#include <fftw3.h>
void forward(int n, fftw_complex *x, fftw_complex *y) {
  fftw_plan plan = fftw_plan_dft_1d(n, x, y, FFTW_FORWARD, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
}
"""


def verify(prototype, *words, **options):
    compile_plugin("mine.so", SOURCE, "-O1")
    return ulpgate(
        "verify", "--formula", SCALED, "--plugin", "./mine.so", "--function", prototype, *QUICK, *words, **options
    )


@pytest.mark.parametrize(
    "prototype",
    [
        "void strided(size_t n, double complex a, const std::complex<double> *z, ptrdiff_t incz, fftw_complex *y)",
        "void by_address(size_t n, const float _Complex *a, const void *z, float *y)",
        "cuComplex one(cuFloatComplex a, cuComplex z)",
    ],
)
def test_each_way_of_passing_one(prototype):
    verify(prototype, "--format", "f64" if "double" in prototype else "f32")


def test_a_case_file_replays():
    assert "i" in verify("float complex wrong(float complex a, float complex z)", "--out", "out", status=1)
    case = next(Path("out").rglob("*.case.json"))
    assert [len(array["values"]) for array in record(case, "case")["inputs"]] == [2, 2]
    ulpgate("replay", case, "--plugin", "./mine.so", status=1)


def test_a_real_parameter_cannot_hold_one():
    assert "'a' is complex" in verify("cuComplex one(float a, cuComplex z)", status=2)


def test_exported_arrays_are_complex():
    ulpgate("export", "--formula", SCALED, "--format", "f32", *QUICK, "calls")
    for file in Path("calls").rglob("z.npy"):
        a, z = np.load(file.with_name("a.npy")), np.load(file)
        assert (a.dtype, a.ndim, z.dtype, z.ndim) == (np.complex64, 0, np.complex64, 1)
        with np.errstate(all="ignore"):
            np.save(file.with_name("y.npy"), a * z.conj())
    ulpgate("check", "--formula", SCALED, "calls")


@pytest.mark.parametrize(
    ("library", "names"),
    [
        ("libm.so.6", ["math.csqrt/f32", "math.cacosh/f32", "math.carg/f64"]),
        ("libopenblas.so.0", ["blas.caxpy/f64", "blas.cgemm_nc/f32", "blas.cnrm2/f32"]),
        ("./mine.so", ["blas.cdotc/f32"]),
    ],
)
def test_standard_names_need_no_prototype(library, names):
    compile_plugin("mine.so", SOURCE, "-O1")
    ulpgate("verify", *names, "--plugin", library, *QUICK, "--out", "out")
    assert len(record("out/report.json")["results"]) == len(names)


def test_fftw_passes():
    call("cc", "-shared", "-fPIC", write("fftw.c", FFTW), "-o", "fftw.so", "-lfftw3")
    prototype = "void forward(int n, fftw_complex *x, fftw_complex *y)"
    ulpgate("verify", "signal.fft", "--plugin", "./fftw.so", "--function", prototype, *QUICK)
