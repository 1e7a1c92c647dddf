"""A safe range holds on its own ends, at every size that it names."""

import json
import re
import unittest
from pathlib import Path

import numpy as np
from testing.harness import ProgramTest

ROWS = "(size_t rows, size_t cols, const float *x, float *y)"
NORM = "in x[rows, cols]; out y[rows]; y[i] = sqrt(sum(j < cols: x[i, j]^2))"


class SafeRanges(ProgramTest):
    def setUp(self):
        super().setUp()
        self.call("cc", "-O2", "-shared", "-fPIC", Path(__file__).parent / "testing/range_kernels.c", "-o", "ranges.so", "-lm")

    def verify(self, *more, status):
        return self.ulpgate("verify", *self.subject, "--plugin", "./ranges.so", "--effort", "quick", *more, status=status)

    def safe_range(self, function, *operation):
        self.subject = [*operation, "--function", function]
        self.verify("--out", "out", status=1)
        (safe,) = self.record("out/report.json")["safe_ranges"]
        return safe

    def judge_inputs(self, *arrays, status):
        for place, array in enumerate(arrays):
            folder = self.here / f"inputs{status}/{place}"
            folder.mkdir(parents=True)
            np.save(folder / "x.npy", array)
        self.verify("--inputs", f"inputs{status}", status=status)

    def check_rows(self, safe):
        longest = int(re.search(r" and cols <= (\d+)$", safe["text"])[1])
        self.assertGreaterEqual(longest, 4096)
        rows = [np.full((1, cols), sign * safe["high"], np.float32) for cols in (1, 4096, longest) for sign in (1, -1)]
        self.judge_inputs(*rows, status=0)
        # The range was drawn in no further than it had to be.
        self.judge_inputs(np.full((1, longest), 1.05 * safe["high"], np.float32), status=1)
        self.assertEqual(safe["lines"][-2:], ['quantity = "cols"', f"max = {longest}"])
        self.verify("--config", self.write("safe.toml", "\n".join(safe["lines"])), status=0)

    def test_a_softmax_without_its_maximum_is_safe_up_to_a_length(self):
        self.check_rows(self.safe_range(f"void softmax_without_maximum{ROWS}", "nn.softmax"))

    def test_a_sum_of_squares_is_safe_up_to_a_length(self):
        self.check_rows(self.safe_range(f"void norm_with_a_low_ceiling{ROWS}", "--formula", NORM))

    def test_an_elementwise_range_names_no_size_and_holds_at_its_end(self):
        safe = self.safe_range("float tanh_by_exp(float x)", "--formula", "y = tanh(x)")
        self.assertRegex(safe["text"], r"^x <= [\d.]+$")
        self.judge_inputs(np.float32([safe["high"]]), status=0)

    def test_a_path_for_long_calls_draws_the_range_in_and_is_named(self):
        safe = self.safe_range("void exp_with_a_long_path(size_t n, const float *x, float *y)", "--formula", "y = exp(x)")
        self.assertTrue(59 < safe["high"] <= 60, json.dumps(safe))
        self.assertRegex(safe["lines"][0], r"^require x <= [\d.]+, n <= \d+$")
        self.subject[1] += "; " + safe["lines"][0]
        self.verify(status=0)

    def test_a_range_of_integers_ends_on_the_last_that_is_right(self):
        safe = self.safe_range("void square_in_16_bits(size_t n, const int32_t *x, int32_t *y)", "--formula", "y = x * x", "--format", "i32")
        self.assertEqual(safe["text"], "-181 <= x <= 181")

    def test_a_range_of_a_size_holds_for_the_largest_values(self):
        formula = "in x[rows, cols]: u8; out y[rows]: i32; y[i] = sum(j < cols: x[i, j])"
        safe = self.safe_range("void sum_of_a_first_block(size_t rows, size_t cols, const uint8_t *x, int32_t *y)", "--formula", formula)
        self.assertEqual(safe["text"], "cols <= 257")
        self.judge_inputs(np.full((1, 257), 255, np.uint8), status=0)


unittest.main()
