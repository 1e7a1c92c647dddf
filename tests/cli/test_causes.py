import re
import shlex
import unittest
from pathlib import Path

from testing.harness import ProgramTest

ARRAYS = "(size_t n, const float *x, float *y)"
ROWS = "void middle_widths(size_t rows, size_t cols, const float *x, float *y)"


class Causes(ProgramTest):
    def setUp(self):
        super().setUp()
        self.call("cc", "-O2", "-shared", "-fPIC", Path(__file__).parent / "testing/planted_causes.c", "-o", "planted.so", "-lm")

    def judge(self, operation, function, *more, out="out", status=1):
        self.printed = self.ulpgate("verify", *operation, "--plugin", "./planted.so", "--function", function, "--effort", "quick", "--out", out, *more, status=status)
        return self.record(f"{out}/report.json")

    def causes(self, operation, function):
        return self.judge([operation], function)["results"][0]["causes"]

    def sentences(self, operation, function):
        return [cause["sentence"] for cause in self.causes(operation, function)]

    def test_one_fault_is_one_cause_that_holds_every_finding(self):
        (result,) = self.judge(["math.exp"], "float window(float x)")["results"]
        (cause,) = result["causes"]
        self.assertEqual(cause["sentence"], "wrong when 2 < x < 2.5")
        self.assertRegex(cause["realistic"], r"realistic inputs fail: [\d.]+ % of")
        self.assertCountEqual(cause["findings"], [{"kind": f["kind"], "region": f["region"]} for f in result["findings"]])
        for page in ("summary.md", "junit.xml", "index.html"):
            self.assertRegex((self.here / "out" / page).read_text(), r"wrong when 2 \S+ x \S+ 2\\?\.5", page)
        self.call(*shlex.split(re.search("replay: (.*)", self.printed)[1]), status=1)

    def test_sizes_and_places_are_named(self):
        (tail,) = self.causes("math.exp", f"void wrong_tail{ARRAYS}")
        self.assertEqual(tail["sentence"], "wrong when n is no multiple of 8")
        self.assertIn("only the last n mod 8 items", tail["details"])
        self.assertEqual(self.sentences("nn.softmax", ROWS), ["wrong when 513 <= cols <= 1023"])

    def test_a_fault_that_a_long_sum_hides_keeps_its_rule(self):
        function = "float wrong_third_of_the_tail(size_t n, const float *x, const float *y)"
        self.assertEqual(self.sentences("blas.dot", function), ["wrong when n mod 4 = 3"])

    def test_the_shape_of_the_error_is_named(self):
        self.assertIn("errors are those of f32", self.causes("math.sin", "double through_float(double x)")[0]["details"])
        self.judge(["--formula", "y = (1 - cos(x)) / x^2; require 1e-7 <= x <= 1; measure ulps"], "double cancelling(double x)")
        self.assertIn("the error falls as the square of x", self.printed)

    def test_two_faults_stay_two_with_the_realistic_one_first(self):
        window = "wrong when 2 < x < 2.5"
        self.assertEqual(self.sentences("math.exp", "float two_windows(float x)"), [window, "wrong when -30 < x < -20"])
        self.assertEqual(self.sentences("math.exp", "float window_and_early_overflow(float x)"), [window, "infinite when 80 < x < 88.72284"])
        self.assertCountEqual(self.sentences("math.exp", f"void wrong_tail_and_window{ARRAYS}"), [window, "wrong when n is no multiple of 8"])
        self.assertCountEqual(self.sentences("math.exp", f"void window_and_overrun{ARRAYS}"), [window, "it goes out of bounds when n mod 4 = 3"])

    def test_two_ranges_of_sizes_are_two_causes(self):
        self.assertCountEqual(self.sentences("math.exp", f"void one_length_and_long_calls{ARRAYS}"), ["wrong when n = 48", "wrong when n >= 1025"])

    def test_a_pasted_safe_range_passes_and_ends_before_the_fault(self):
        for operation, function, low, high in (("math.exp", "float two_windows(float x)", -20, 2), ("nn.softmax", ROWS, "-inf", 512)):
            (safe,) = self.judge([operation], function)["safe_ranges"]
            self.assertTrue(float(low) <= float(safe["low"]) and 0.9 * high < safe["high"] <= high, safe)
            self.write("safe.toml", "\n".join(safe["lines"]))
            self.judge([operation], function, "--config", "safe.toml", status=0)

    def test_a_formula_gets_a_require_line(self):
        (safe,) = self.judge(["--formula", "y = exp(x)"], "float two_windows(float x)")["safe_ranges"]
        self.judge(["--formula", f"y = exp(x); {safe['lines'][0]}"], "float two_windows(float x)", status=0)

    def test_no_range_is_safe_from_a_wrong_tail(self):
        self.assertEqual(self.judge(["math.exp"], f"void wrong_tail{ARRAYS}")["safe_ranges"], [])

    def test_shards_merge_to_the_same_causes(self):
        function = "float window_and_early_overflow(float x)"
        for shard in (1, 2):
            self.judge(["math.exp"], function, "--shard", f"{shard}/2", out=f"part{shard}")
        self.ulpgate("merge", "part1", "part2", "--out", "merged", status=1)
        merged, whole = self.record("merged/report.json")["results"][0]["causes"], self.causes("math.exp", function)
        self.assertEqual([(c["sentence"], c["findings"]) for c in merged], [(c["sentence"], c["findings"]) for c in whole])

    def test_the_classic_stout_kernel_fits_a_screen_and_names_its_cutoffs(self):
        printed = self.ulpgate("verify", "stout.coefficients/f64", "--backend", "classic", "--effort", "quick", status=1)
        self.assertLessEqual(len(printed.splitlines()), 24, printed)
        self.assertRegex(printed, re.escape("with a step at c1 = 0.004 and at |w| = 0.05"))


unittest.main()
