"""The statistics of planted errors are the planted ones, and their tables and plots stand alone."""

import csv
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from program import TOP, call, record, ulpgate, write

KERNELS = """
#include <math.h>
#include <stdint.h>
#include <string.h>
static float moved(float x, int ulps) { int32_t bits; memcpy(&bits, &x, 4); bits += ulps; memcpy(&x, &bits, 4); return x; }
float rounded(float x) { return x / 3; }
float chopped(float x) { float y = x / 3; return fabs(3.0 * y) > fabs(x) ? moved(y, -1) : y; }
float high(float x) { int e; frexpf(x / 3, &e); return x / 3 + copysignf(ldexpf(1000, e - 24), x); }
float lost(float x) { return x > 1e20f ? NAN : x > 1e15f ? moved(x / 3, 50) : x / 3; }
void pair(int n, const float *x, float *y, float *z) {
  for (int i = 0; i < n; ++i) { y[i] = x[i] / 3; z[i] = moved(x[i] / 3, -20); }
}
"""
THIRD = "require 1e-30 <= abs(x) <= 1e30; y = x / 3"


@pytest.fixture(autouse=True)
def library():
    call("cc", "-O1", "-shared", "-fPIC", write("third.c", KERNELS), "-o", "third.so", "-lm")


def judge(function, *options, formula=THIRD, backend="mine", status=(0, 1)):
    prototype = function if "(" in function else f"float {function}(float x)"
    words = ("--formula", formula, "--plugin", f"{backend}=./third.so", "--function", prototype)
    return ulpgate("verify", *words, "--effort", "quick", *options, status=status)


def table(*records, folder="paper"):
    ulpgate("report", *records, "--out", folder, "--figures")
    with Path(folder, "accuracy.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def figures_of(row):
    return [float(row[column]) for column in ("max_ulps", "rms_ulps", "bias_ulps", "not_finite")]


# A third of a float is 0, 1/3 or 2/3 of an ulp above the float below it, each as often.
@pytest.mark.parametrize(
    ("function", "figures", "percentile"),
    [
        ("rounded", [1 / 3, math.sqrt(2 / 27), 0, 0], 1 / 3),
        ("chopped", [2 / 3, math.sqrt(5 / 27), -1 / 3, 0], 2 / 3),
        ("high", [1000, 1000, 1000, 0], 1000),
    ],
)
def test_known_errors_have_their_statistics(function, figures, percentile):
    judge(function, "--out", "run")
    realistic = record("run/report.json")["results"][0]["realistic_region"]
    (row,) = (row for row in table("run") if row["region"] == realistic)
    assert figures_of(row) == pytest.approx(figures, rel=0.03, abs=0.02)
    assert float(row["p99_ulps"]) == pytest.approx(percentile, rel=0.03)


def test_each_output_has_its_own_row():
    formula = "in x[n]; out y[n], z[n]; require 1 <= x <= 1.4; y[i] = x[i] / 3; z[i] = x[i] / 3"
    judge("void pair(int n, const float *x, float *y, float *z)", "--out", "run", formula=formula)
    biases = {row["output"]: float(row["bias_ulps"]) for row in table("run") if row["region"] == "all"}
    assert biases == pytest.approx({"y": 0, "z": -20}, abs=0.1)


def test_what_is_not_finite_is_counted_apart():
    printed = judge("lost", "--out", "run", status=1)
    assert re.search(r"\d / 4, and [\d,]+ not finite +fail", printed)
    everywhere = table("run")[0]
    assert 49 < float(everywhere["max_ulps"]) < 101
    assert 0 < int(everywhere["not_finite"]) < int(everywhere["values"])


def test_a_plot_spans_what_was_tried_and_overlays_the_runs():
    for function in ("lost", "rounded"):
        judge(function, "--out", function)
    assert {row["backend"] for row in table("lost", "rounded")} == {"mine (lost)", "mine (rounded)"}
    plot = ElementTree.parse("paper/figures/formula-f32-x.svg").getroot()
    labels = {text.text for text in plot.findall("{*}text")}
    assert {"mine (lost)", "mine (rounded)"} <= labels
    assert 30 <= max(int(label[2:]) for label in labels if label.startswith("1e")) <= 33
    (band,) = (path for path in plot.findall("{*}path") if "v8" in path.get("d"))
    assert len(set(re.findall(r"M(\d+)", band.get("d")))) > 2
    assert "var(" not in ElementTree.tostring(plot, "unicode")


def test_shards_add_up_to_the_statistics_of_the_whole():
    judge("lost", "--out", "whole")
    for shard in (1, 2):
        judge("lost", "--shard", f"{shard}/2", "--out", f"shard-{shard}", status=(0, 1, 3))
    ulpgate("merge", "shard-1", "shard-2", "--out", "merged", status=1)
    assert table("merged", folder="one") == table("whole", folder="other")


def test_text_stays_text():
    name = '@SUM(1,"2") & 5% \\input{x}_'
    judge("rounded", "--out", "run", backend=name)
    assert {row["backend"] for row in table("run")} == {"'" + name}
    assert r"""@SUM(1,"2") \& 5\% \textbackslash{}input\{x\}\_""" in Path("paper/accuracy.tex").read_text()


def test_only_our_own_files_are_replaced():
    judge("rounded", "--out", "run")
    assert table("run") == table("run")
    write("paper/accuracy.tex", "my own table")
    assert "will not replace it" in ulpgate("report", "run", "--out", "paper", "--figures", status=2)
    assert Path("paper/accuracy.tex").read_text() == "my own table"


def test_a_report_without_statistics_has_empty_cells():
    rows = table(TOP / "reports/published/report.json")
    assert rows
    assert all(int(row["cases"]) > 0 and row["max_ulps"] == "" for row in rows)
