"""Verdicts against a user's own C, and the cut-offs that its comparisons give."""

import os
import re
from pathlib import Path

import pytest

from program import PLUGINS, TOP, call, compile_plugin, record, ulpgate, write

EXAMPLES = TOP / "examples/scalar"
ARRAYS = "int n, const double *{}, double *{}"
SUBJECTS = {
    "cholesky": ("in a[n, n]; out l[n, n]; require positive_definite(a)", ARRAYS.format("a", "l")),
    "tridiagonal": (
        "in below[n], middle[n], above[n], b[n]; out x[n]; require abs(below) <= 1, abs(above) <= 1, 2 <= middle <= 99",
        "int n, const double *below, const double *middle, const double *above, const double *b, double *x",
    ),
    "filter": ("in x[n]; out y[n]", ARRAYS.format("x", "y")),
    "forces": ("in at[n, 3]; out force[n, 3]; require abs(at) <= 100, n <= 24", ARRAYS.format("at", "force")),
    "lambert": ("require x >= 0", "double x"),
}


def options(name, *flags):
    formula, parameters = SUBJECTS[name]
    plugin = compile_plugin(
        "./kernels.so", PLUGINS / "scalar_kernels.c", "-O2", "-Wl,--no-as-needed", "-lopenblas", *flags
    )
    prototype = f"{'double' if name == 'lambert' else 'void'} {name}({parameters})"
    reference = f"{PLUGINS}/plain_references.c:{name}"
    return "--reference", reference, "--formula", formula, "--plugin", plugin, "--function", prototype


def branches(*words, status=0):
    ulpgate("verify", *words, "--effort", "quick", "--out", "report", status=status)
    return {branch["text"]: branch for branch in record("report/report.json")["results"][0]["branches"]}


@pytest.mark.parametrize("name", SUBJECTS)
def test_another_method_passes_and_a_fault_of_1e_11_fails(name):
    ulpgate("verify", *options(name), "--effort", "quick")
    assert "accuracy" in ulpgate("verify", *options(name, "-DFAULT=1e-11"), "--effort", "quick", status=1)


@pytest.mark.parametrize("move", ["1e-6", "-1e-6"])
def test_a_moved_cutoff_of_a_derived_quantity_fails(move):
    printed = ulpgate("verify", *options("forces", f"-DMOVE={move}"), "--effort", "quick", status=1)
    assert re.search(r"accuracy in .*'r2 >= .* is just", printed)


def test_the_classic_stout_code_shows_its_cutoffs_and_its_jumps():
    found = branches(
        *("--reference", f"{EXAMPLES}/stout.c:coefficients", "--formula", EXAMPLES / "stout.formula"),
        *("--plugin", compile_plugin("./stout.so", EXAMPLES / "stout.c", "-O2"), "--function"),
        "void coefficients(double c0, double c1, double complex *f, double complex *b1, double complex *b2)",
    )
    assert list(found) == ["delta < 0", "delta >= 1e-3", "fabs(w) >= 0.05", "c1 < 0.004", "c0 >= 0"]
    assert all(branch["true_cases"] and branch["false_cases"] and branch["true_region"] for branch in found.values())
    regions = {region["name"]: region["cases"] for region in record("report/report.json")["results"][0]["regions"]}
    assert all(regions[branch["false_region"]] > 50 for branch in found.values())
    assert (found["c1 < 0.004"]["turn"], found["c0 >= 0"]["turn"]) == ("c1 = 0.004", "c0 = 0")
    assert found["c1 < 0.004"]["jump"] > 1e-12
    assert found["c0 >= 0"]["jump"] == 0


def test_the_likelihood_step_shows_its_threshold():
    plugin = compile_plugin("./step.so", EXAMPLES / "likelihood_simd.c", "-O2")
    words = ("--reference", f"{EXAMPLES}/likelihood.c:prune", "--formula", EXAMPLES / "likelihood.formula")
    arrays = ", ".join(f"const double *{name}" for name in ("p_left", "p_right", "left", "right"))
    for lead, status in (("", 0), ("faulty_", 1)):
        prototype = f"void {lead}prune_simd(int sites, {arrays}, double *parent, int *scaled)"
        (threshold,) = branches(*words, "--plugin", plugin, "--function", prototype, status=status).values()
        assert (threshold["place"], threshold["jumping_output"]) == ("likelihood.c:17", "parent")


def test_a_branch_that_is_never_reached_is_listed():
    text = "double f(double x) {\n if (x * x < -1)\n  return x > 2 ? 1 : 0;\n return x; }"
    words = ("--reference", f"{write('f.c', text)}:f", "--plugin", compile_plugin("./f.so", text))
    printed = ulpgate("verify", *words, "--function", "double f(double x)", "--effort", "quick")
    assert "f.c:2: x * x < -1 was false in all" in printed
    assert "f.c:3: x > 2 was never reached" in printed


def test_less_differs_from_less_or_equal():
    write("f.c", "double f(double x) { return x < 0.3 ? x : 2 * x; }")
    plugin = compile_plugin("./f.so", "double f(double x) { return x <= 0.3 ? x : 2 * x; }")
    words = ("--reference", "f.c:f", "--plugin", plugin, "--function", "double f(double x)", "--effort", "quick")
    assert "x = 0.3\n" in ulpgate("verify", *words, status=1)


def test_every_command_takes_a_reference():
    faulty = options("lambert", "-DFAULT=1e-11")
    replay = re.search(r"replay: (.*)", ulpgate("verify", *faulty, "--effort", "quick", status=1))[1]
    assert "got" in call("sh", "-c", replay, status=1)
    ulpgate("hunt", *faulty, "--seconds", "1", status=1)
    ulpgate("bench", *faulty, "--repetitions", "2", status=1)
    sound = options("lambert")
    call("sh", "-c", replay)
    assert "plugin" in ulpgate("bench", *sound, "--repetitions", "2", "--size", "l2")
    assert "x < 3 (swept at x = 3)" in ulpgate("describe", *sound[:4])


def test_the_configuration_names_a_reference_beside_itself():
    Path("project/include").mkdir(parents=True)
    write("project/include/slope.h", "#define SLOPE (2 * HALF)\n")
    write("project/plain.c", '#include "slope.h"\nfloat line(float x, float shift) { return SLOPE * x + shift; }')
    operation = "[[operation]]\nname = 'line'\nreference = 'plain.c:line(shift = 1)'\ncflags = '-I include -DHALF=3'\n"
    kernel = "[[kernel]]\noperation = 'line'\nplugin = './line.so'\nfunction = 'float line(float x)'\n"
    write("project/ulpgate.toml", operation + kernel)
    for slope, status in ((6, 0), (5, 1)):
        compile_plugin("project/line.so", f"float line(float x) {{ return {slope} * x + 1; }}")
        printed = ulpgate("verify", "--config", "project/ulpgate.toml", "--effort", "quick", status=status)
    call("sh", "-c", re.search(r"replay: (.*)", printed)[1], status=1)


def test_the_reach_says_that_the_reference_is_too_slow():
    text = """void f(int n, const double *x, double *y) {
      for (int i = 0; i < n; ++i) { y[i] = 0; for (int j = 0; j < n; ++j) y[i] += x[i] * x[j]; } }"""
    words = ("--reference", f"{write('f.c', text)}:f", "--formula", "in x[n]; out y[n]")
    kernel = ("--plugin", compile_plugin("./f.so", text), "--function", "void f(int n, const double *x, double *y)")
    assert re.search("reached n <= .*the reference is (too )?slow", ulpgate("verify", *words, *kernel))


def test_a_kernel_that_counts_its_coverage_writes_the_counts():
    write("f.c", "float f(float x) {\n if (x > 100)\n  return x;\n if (x != x + 0)\n  return 0;\n return x; }")
    call("cc", "--coverage", "-fPIC", "-c", "f.c")
    call("cc", "--coverage", "-shared", "f.o", "-o", "f.so")
    ulpgate("verify", "--formula", "y = x", "--plugin", "./f.so", "--function", "float f(float x)", "--effort", "quick")
    call("gcov", "f.c")
    assert re.findall(r"#####: +(\d+):", Path("f.c.gcov").read_text()) == ["5"]


def test_a_build_is_kept_until_the_source_changes():
    cache = Path("cache").absolute()
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache)}
    write("f.c", '#include "f.h"\ndouble f(double x) { return x < LIMIT ? x : 0; }')
    for limit, builds in ((2, 1), (2, 1), (3, 2)):
        write("f.h", f"#define LIMIT {limit}\n")
        assert f"swept at x = {limit}" in ulpgate("describe", "--reference", "f.c:f", env=environment)
        assert len(list(cache.glob("ulpgate/*.so"))) == builds
