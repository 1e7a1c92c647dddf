"""References whose ties, roundings and careful orders decide a verdict. Each is its own kernel, and then is changed."""

import pytest

from program import compile_plugin, ulpgate, write

SUM = "in x[n]; out y"
# The domain, the prototype, the body, and a change that makes a wrong kernel.
REFERENCES = {
    "compensated sum": (
        SUM,
        "double f(int n, const double *x)",
        "double s = 0, c = 0; for (int i = 0; i < n; ++i) { double y = x[i] - c, t = s + y; c = (t - s) - y; s = t; }"
        "return s;",
        ("c = (t - s) - y;", ""),
    ),
    "log1p": (
        "require x > -1",
        "double f(double x)",
        "double u = 1 + x; return u == 1 ? x : log(u) * x / (u - 1);",
        ("u == 1 ? x : log(u) * x / (u - 1)", "log(u)"),
    ),
    "cancelling": (
        "require 0 < x < 9",
        "double f(double x)",
        "return (exp(x) - 1) / x;",
        ("return", "return x < 1e-15 ? 0.9 :"),
    ),
    "Kepler": (
        "require 0 <= m <= 6.28, 0 <= e <= 0.99",
        "double f(double m, double e)",
        "double a = e > 0.8 ? M_PI : m; for (int i = 0; i < 50; ++i) {"
        "double d = (a - e * sin(a) - m) / (1 - e * cos(a)); a -= d; if (fabs(d) < 1e-14) break; } return a;",
        ("1e-14", "1e-5"),
    ),
    "secant": (
        "require 0.1 <= x <= 9",
        "double f(double x)",
        "double a = 1, b = 2; for (int i = 0; i < 50 && a * a * a != b * b * b; ++i) {"
        "double c = b - (b * b * b - x) * (b - a) / (b * b * b - a * a * a); a = b; b = c; } return b;",
        ("return b", "return b * (1 + 1e-11)"),
    ),
    "a tenth": ("", "float f(float x)", "return x < 0.1f ? 0 : 1;", ("<", "<=")),
    "nan": ("", "double f(double x)", "return x < 0 ? NAN : sqrt(x);", ("NAN", "0")),
    "nearest image": (
        "require abs(d) < 99",
        "double f(double d)",
        "return d - 7.3 * round(d / 7.3);",
        ("/ 7.3", "/ 7.30001"),
    ),
    "wrapped": (
        "require 0 <= x < 9, 0 <= t < 9",
        "double f(double x, double t)",
        "double a = fmod(x * t, 6.25); return a;",
        ("return a", "return a > 6.249999 ? a - 6.25 : a"),
    ),
    "histogram": (
        "in x[n]; out count[10]: i32; require 0 <= x < 0.99",
        "void f(int n, const double *x, int *count)",
        "for (int k = 0; k < 10; ++k) count[k] = 0; for (int i = 0; i < n; ++i) { int k = x[i] * 10; ++count[k]; }",
        ("* 10;", "* 10 + 1e-6;"),
    ),
    "nearest of four": (
        "in x, c[4]; out best: i32; require abs(x) <= 9, abs(c) <= 9",
        "void f(double x, const double *c, int *best)",
        "*best = 0; for (int k = 1; k < 4; ++k) if ((x - c[k]) * (x - c[k]) < (x - c[*best]) * (x - c[*best])) *best = k;",
        ("k < 4", "k < 3"),
    ),
    "roots": (
        "require abs(b) <= 99, abs(c) <= 99",
        "int f(double b, double c, double *root)",
        "double d = b * b - 4 * c; if (d < 0) return 0; *root = -(b + copysign(sqrt(d), b)) / 2; return d == 0 ? 1 : 2;",
        ("d < 0", "d < 1e-6"),
    ),
    "pivots": (
        "inout a[n, n]; require n <= 12",
        "void f(int n, double *a)",
        """for (int k = 0; k < n; ++k) {
          int m = k;
          for (int i = k + 1; i < n; ++i) if (fabs(a[i * n + k]) > fabs(a[m * n + k])) m = i;
          for (int j = 0; j < n; ++j) { double t = a[k * n + j]; a[k * n + j] = a[m * n + j]; a[m * n + j] = t; }
          if (a[k * n + k] == 0) continue;
          for (int i = k + 1; i < n; ++i) {
            a[i * n + k] /= a[k * n + k];
            for (int j = k + 1; j < n; ++j) a[i * n + j] -= a[i * n + k] * a[k * n + j];
          }
        }""",
        ("if (a[k * n + k] == 0) continue;", ""),
    ),
    "fixed symmetric matrix": (
        "in s[3, 3]; out w[3]; require symmetric(s)",
        "void f(const double *s, double *w)",
        "for (int i = 0; i < 3; ++i) w[i] = s[i] + s[3 * i + 1];",
        ("s[i]", "s[2 * i]"),
    ),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_it_passes_as_it_is_and_fails_when_changed(name):
    formula, prototype, body, change = REFERENCES[name]
    source = f"#include <math.h>\n{prototype} {{ %s }}"
    words = ["verify", "--reference", f"{write('f.c', source % body)}:f", "--function", prototype, "--effort", "quick"]
    words += ["--formula", formula] if formula else []
    for text, status in ((body, 0), (body.replace(*change), 1)):
        ulpgate(*words, "--plugin", compile_plugin("./f.so", source % text, "-O3", "-march=native"), status=status)
