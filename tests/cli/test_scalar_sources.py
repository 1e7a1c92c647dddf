"""What a reference's source may hold, and what is said of one that cannot serve."""

import os

import pytest

from program import call, compile_plugin, ulpgate, write

ARRAYS = ("in x[n]; out y[n]; require abs(x) <= 100, 1 <= n <= 40", "void f(int n, const double *x, double *y)")
NUMBER = ("require abs(x) <= 100", "double f(double x)")
# Each is its own kernel too, where SCALE may plant a fault.
SOURCES = {
    "helpers.c": (
        NUMBER,
        """\ufeff#include <math.h>\r
        #include <stdio.h>\r
        #define HORNER(c, x) (c[0] + (x) * (c[1] + (x) * c[2]))\r
        static const double table[] = {1.0, 0.5, 1.0 / 6};
        typedef struct { double value; int new; } Pair;
        static Pair split(double x) { Pair p = {.value = fabs(x), .new = x < 0}; return p; }
        static long bits(double x) { union { double d; long l; } u; u.d = x; return u.l; }
        double f(double x) {
          Pair p = split(x);
          if (p.value > 1e3) goto far;
          return SCALE * (p.new ? -1 : 1) * HORNER(table, p.value) * M_PI;
          far: printf("%g\\n", x); return 0;
        }
        int main(void) { printf("%ld", bits(f(1))); }""",
    ),
    "memory.c": (
        ARRAYS,
        """#include <stdlib.h>
        #include <string.h>
        static void outer(int n, const double x[n], double a[n][n]) {
          for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) a[i][j] = x[i] * x[j];
        }
        void f(int n, const double *restrict x, double *restrict y) {
          double a[n][n], *sums = calloc(n, sizeof *sums);
          outer(n, x, a);
          for (int i = 0; i < n; ++i) for (int j = 0; j <= i; ++j) sums[i] += SCALE * a[i][j];
          memcpy(y, sums, n * sizeof(double));
          free(sums);
        }""",
    ),
    "old.c": (
        NUMBER,
        """#include <stdlib.h>
        static double power(x, n, c) double x, *c; { return n > 0 ? x * power(x, n - 1, c) : *c; }
        double f(x) double x; {
          double *room = malloc(2 * 8), result = 0;
          if (x < -50) goto end;
          double one = room[1] = SCALE;
          result = one * power(x, 3, room + 1);
          end: free(room); return result;
        }""",
    ),
    "labels.c": (
        NUMBER,
        """typedef struct { double slope, shift; } Line;
        static const Line near = {.shift = SCALE, .slope = 0.5,};
        double f(double x) {
          Line far = {.shift = x > 50 ? x : 0, .slope = 3};
          switch ((x > 0) + (x > 9)) {
            case 0: x = -x; double twice = 2 * x; x += twice;
            case 1: return near.slope * x + near.shift;
            default: ; double y = far.slope * x; return y + far.shift;
          }
        }""",
    ),
    "modern.cpp": (
        NUMBER,
        """#include <algorithm>
        #include <complex>
        #include <iostream>
        #include <numeric>
        #include <random>
        using namespace std::complex_literals;
        template <class T> T inner(T x) { static_assert(std::is_floating_point_v<T>); return std::clamp(x, -1.0, 1.0); }
        extern "C" double f(double x) {
          if (x > 1e3) std::cout << "far: " << x << std::endl;
          return SCALE * std::abs(std::midpoint(inner(x), 3.0) + 1i * std::hypot(x, 1.0, 2.0));
        }
        int main() { std::mt19937 bits; return f(std::uniform_real_distribution<double>()(bits)); }""",
    ),
    "complex.c": (
        NUMBER,
        """#include <complex.h>
        double f(double x) { double complex z = cexp(I * x) / (2.0 + x * I); return SCALE * cabs(z + 3); }""",
    ),
    "library.cpp": (
        ARRAYS,
        """#include <algorithm>
        #include <cmath>
        #include <complex>
        #include <numeric>
        #include <vector>
        namespace own { template <class T> T squared(T x) { return std::norm(std::complex<T>(x, 1) * T(2)); } }
        extern "C" void f(int n, const double* x, double* y) {
          std::vector<double> sorted(x, x + n);
          std::sort(sorted.begin(), sorted.end());
          const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / n;
          std::transform(sorted.begin(), sorted.end(), y, [&](double v) { return SCALE * own::squared(std::max(v, mean)); });
        }""",
    ),
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_serves_as_it_is_written(name):
    (formula, prototype), text = SOURCES[name]
    write(name, text)
    words = ("verify", "--reference", f"{name}:f", "--cflags=-DSCALE=1", "--formula", formula, "--effort", "quick")
    for scale, status in (("1", 0), ("(1 + 1e-12)", 1)):
        compiler = ("c++", "-std=c++20") if name.endswith("pp") else ("cc", "-std=gnu99")
        call(*compiler, "-shared", "-fPIC", f"-DSCALE={scale}", name, "-o", "f.so", "-lm")
        ulpgate(*words, "--plugin", "./f.so", "--function", prototype, status=status)


def test_sources_may_share_a_header_without_a_guard_and_a_name_with_libm():
    write("shared.h", "typedef struct { double x; } Box;\ndouble twice(Box box);\n")
    write("twice.c", '#include "shared.h"\ndouble twice(Box box) { return 2 * box.x; }')
    write("f.c", '#include <math.h>\n#include "shared.h"\ndouble j0(double x) { return twice((Box){x}); }')
    plugin = compile_plugin("./f.so", "double f(double x) { return x + x; }")
    words = ("--reference", "f.c:j0", "--cflags", "twice.c", "--plugin", plugin, "--function", "double f(double x)")
    ulpgate("verify", *words, "--effort", "quick")


def refusal(text, reference="f.c:f", **options):
    write("f.c", text)
    plugin = compile_plugin("./f.so", "double f(double x) { return x; }")
    words = ("--reference", reference, "--plugin", plugin, "--function", "double f(double x)", "--effort", "quick")
    return ulpgate("verify", *words, status=2, **options)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("return *(double *)8", "crashed"),
        ("for (;;) x = -x", "had not ended"),
        ('for (;;) __asm__("")', "hung"),
        ("exit(1)", "gave up"),
    ],
)
def test_a_reference_that_goes_wrong_is_blamed_with_its_input(statement, words):
    printed = refusal(f"#include <stdlib.h>\ndouble f(double x) {{ if (x == 3) {statement}; return x; }}")
    assert f"the reference f.c:f {words}" in printed
    assert "for x = 3. That is no fault of the kernel" in printed


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("union { double d; long l; } u; u.d = x; return u.l;", "union"),
        ("return *(long *)&x;", "bytes of a number"),
        ("double y[2]; memset(y, 0, 2 * 8); return y[1];", "bytes of a number"),
        ("double other(double); return other(x);", "needs 'other'"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_line(line, words):
    printed = refusal(f"double f(double x) {{\n{line}\n}}")
    assert "f.c:2" in printed
    assert words in printed


def test_slips_are_named():
    text = "double sinc(double x) { return x; }"
    assert "'sinc'" in refusal(text, "f.c:sink")
    assert "a file and a function" in refusal(text, "f.c")
    assert "absent.c" in refusal(text, "absent.c:sinc")
    assert "UTF-16" in refusal(text.encode("utf-16"), "f.c:sinc")
    assert "declare its arrays" in refusal("void f(int n, const double *x, double *y) {}")
    assert "needs the C++ compiler no-g++" in refusal(text, "f.c:sinc", env={**os.environ, "CXX": "no-g++"})
