"""Faults that need a shape and certain values at once."""

import unittest
from pathlib import Path

from testing.harness import ProgramTest

MAXIMUM = "float maximum(int fault = {}, int n, const float *x)"
SUM = "float sum(int promised = {}, int n, const float *x)"
LAYER_NORM = (
    "void layer_norm(int fault = {}, int rows, int cols, const float *x,"
    " const float *weight, const float *bias, float eps, float *y)"
)
MATMUL = "void matmul(int fault = {}, int m, int n, int k, const float *a, const float *b, float *c)"


class Paths(ProgramTest):
    def setUp(self):
        super().setUp()
        source = Path(__file__).parent / "testing/path_kernels.c"
        self.call("cc", "-O2", "-shared", "-fPIC", source, "-o", "paths.so", "-lm")

    def verify(self, operation, function, *more, status=1):
        words = ("--plugin", "./paths.so", "--function", function, *more)
        return self.ulpgate("verify", operation, *words, status=status)

    def test_a_maximum_that_skips_one_place_fails(self):
        self.verify("array.max", MAXIMUM.format(0), status=0)
        self.assertIn("lone extremes", self.verify("array.max", MAXIMUM.format(1), "--effort", "quick"))
        for fault in (2, 3, 4):
            self.verify("array.max", MAXIMUM.format(fault))

    def test_each_pattern_meets_long_and_customary_lengths(self):
        self.verify("array.max", MAXIMUM.format(5))
        self.assertIn("cols = 768", self.verify("nn.layer_norm", LAYER_NORM.format(1)))

    def test_a_running_mean_is_sound_in_a_variance(self):
        self.verify("nn.layer_norm", LAYER_NORM.format(0), status=0)

    def test_long_lengths_have_every_alignment(self):
        self.assertIn("n mod 8 = 4", self.verify("array.sum", SUM.format(4)))
        for promised in (8, 64, 1024):
            self.verify("array.sum", SUM.format(promised))

    def test_a_fault_does_not_end_where_the_tolerance_outgrows_it(self):
        formula = "--formula=in x[n]; out r; require n >= 1; r = sum(abs(x)) / n"
        self.assertIn("wrong when n >= 1025\n", self.verify(formula, "float mean_size(int n, const float *x)"))

    def test_whole_tiles_and_single_rows_are_tried(self):
        for fault in (1, 2):
            self.verify("nn.matmul", MATMUL.format(fault), "--effort", "quick")


if __name__ == "__main__":
    unittest.main()
