"""Findings are put down to their causes, in sentences that name the planted fault."""

import re
import shlex
from operator import itemgetter
from pathlib import Path

import pytest

from program import PLUGINS, call, compile_plugin, record, ulpgate, write

ARRAYS = "(size_t n, const float *x, float *y)"
ROWS = "void middle_widths(size_t rows, size_t cols, const float *x, float *y)"


@pytest.fixture(autouse=True)
def planted_causes():
    compile_plugin("planted.so", PLUGINS / "planted_causes.c", "-O2")


def verify(operation, function, *more, out="out", status=1):
    kernel = ("--plugin", "./planted.so", "--function", function)
    return ulpgate("verify", *operation, *kernel, "--effort", "quick", "--out", out, *more, status=status)


def judge(operation, function, *more, out="out", status=1):
    verify(operation, function, *more, out=out, status=status)
    return record(f"{out}/report.json")


def causes(operation, function):
    return judge([operation], function)["results"][0]["causes"]


def sentences(operation, function):
    return [cause["sentence"] for cause in causes(operation, function)]


def test_one_fault_is_one_cause_that_holds_every_finding():
    printed = verify(["math.exp"], "float window(float x)")
    (result,) = record("out/report.json")["results"]
    (cause,) = result["causes"]
    assert cause["sentence"] == "wrong when 2 < x < 2.5"
    assert re.search(r"realistic inputs fail: [\d.]+ % of", cause["realistic"])
    every = [{"kind": f["kind"], "region": f["region"]} for f in result["findings"]]
    assert sorted(cause["findings"], key=itemgetter("kind", "region")) == sorted(
        every, key=itemgetter("kind", "region")
    )
    for page in ("summary.md", "junit.xml", "index.html"):
        assert re.search(r"wrong when 2 \S+ x \S+ 2\\?\.5", (Path("out") / page).read_text()), page
    call(*shlex.split(re.search("replay: (.*)", printed)[1]), status=1)


def test_sizes_and_places_are_named():
    (tail,) = causes("math.exp", f"void wrong_tail{ARRAYS}")
    assert tail["sentence"] == "wrong when n is no multiple of 8"
    assert "only the last n mod 8 items" in tail["details"]
    assert sentences("nn.softmax", ROWS) == ["wrong when 513 <= cols <= 1023"]


def test_a_fault_that_a_long_sum_hides_keeps_its_rule():
    function = "float wrong_third_of_the_tail(size_t n, const float *x, const float *y)"
    assert sentences("blas.dot", function) == ["wrong when n mod 4 = 3"]


def test_the_shape_of_the_error_is_named():
    assert "errors are those of f32" in causes("math.sin", "double through_float(double x)")[0]["details"]
    printed = verify(
        ["--formula", "y = (1 - cos(x)) / x^2; require 1e-7 <= x <= 1; measure ulps"], "double cancelling(double x)"
    )
    record("out/report.json")
    assert "the error falls as the square of x" in printed


def test_two_faults_stay_two_with_the_realistic_one_first():
    window = "wrong when 2 < x < 2.5"
    assert sentences("math.exp", "float two_windows(float x)") == [window, "wrong when -30 < x < -20"]
    assert sentences("math.exp", "float window_and_early_overflow(float x)") == [
        window,
        "infinite when 80 < x < 88.72284",
    ]
    assert sorted(sentences("math.exp", f"void wrong_tail_and_window{ARRAYS}")) == sorted(
        [window, "wrong when n is no multiple of 8"]
    )
    assert sorted(sentences("math.exp", f"void window_and_overrun{ARRAYS}")) == sorted(
        [window, "it goes out of bounds when n mod 4 = 3"]
    )


def test_two_ranges_of_sizes_are_two_causes():
    assert sorted(sentences("math.exp", f"void one_length_and_long_calls{ARRAYS}")) == sorted(
        ["wrong when n = 48", "wrong when n >= 1025"]
    )


@pytest.mark.parametrize(
    ("operation", "function", "low", "high"),
    [("math.exp", "float two_windows(float x)", -20, 2), ("nn.softmax", ROWS, "-inf", 512)],
)
def test_a_pasted_safe_range_passes_and_ends_before_the_fault(operation, function, low, high):
    (safe,) = judge([operation], function)["safe_ranges"]
    assert float(low) <= float(safe["low"]) and 0.9 * high < safe["high"] <= high, safe
    write("safe.toml", "\n".join(safe["lines"]))
    judge([operation], function, "--config", "safe.toml", status=0)


def test_a_formula_gets_a_require_line():
    (safe,) = judge(["--formula", "y = exp(x)"], "float two_windows(float x)")["safe_ranges"]
    judge(["--formula", f"y = exp(x); {safe['lines'][0]}"], "float two_windows(float x)", status=0)


def test_no_range_is_safe_from_a_wrong_tail():
    assert judge(["math.exp"], f"void wrong_tail{ARRAYS}")["safe_ranges"] == []


def test_shards_merge_to_the_same_causes():
    function = "float window_and_early_overflow(float x)"
    for shard in (1, 2):
        judge(["math.exp"], function, "--shard", f"{shard}/2", out=f"part{shard}")
    ulpgate("merge", "part1", "part2", "--out", "merged", status=1)
    merged, whole = record("merged/report.json")["results"][0]["causes"], causes("math.exp", function)
    assert [(c["sentence"], c["findings"]) for c in merged] == [(c["sentence"], c["findings"]) for c in whole]


def test_the_classic_stout_kernel_fits_a_screen_and_names_its_cutoffs():
    printed = ulpgate("verify", "stout.coefficients/f64", "--backend", "classic", "--effort", "quick", status=1)
    assert len(printed.splitlines()) <= 24, printed
    assert re.search(re.escape("with a step at c1 = 0.004 and at |w| = 0.05"), printed)
