"""Faults that need a shape and certain values at once."""

import pytest

from program import PLUGINS, compile_plugin, ulpgate

MAXIMUM = "float maximum(int fault = {}, int n, const float *x)"
SUM = "float sum(int promised = {}, int n, const float *x)"
LAYER_NORM = (
    "void layer_norm(int fault = {}, int rows, int cols, const float *x,"
    " const float *weight, const float *bias, float eps, float *y)"
)
MATMUL = "void matmul(int fault = {}, int m, int n, int k, const float *a, const float *b, float *c)"


@pytest.fixture(autouse=True)
def path_kernels():
    compile_plugin("paths.so", PLUGINS / "path_kernels.c", "-O2")


def verify(operation, function, *more, status=1):
    words = ("--plugin", "./paths.so", "--function", function, *more)
    return ulpgate("verify", operation, *words, status=status)


def test_a_maximum_that_skips_one_place_fails():
    verify("array.max", MAXIMUM.format(0), status=0)
    assert "lone extremes" in verify("array.max", MAXIMUM.format(1), "--effort", "quick")
    for fault in (2, 3, 4):
        verify("array.max", MAXIMUM.format(fault))


def test_each_pattern_meets_long_and_customary_lengths():
    verify("array.max", MAXIMUM.format(5))
    assert "cols = 768" in verify("nn.layer_norm", LAYER_NORM.format(1))


def test_a_running_mean_is_sound_in_a_variance():
    verify("nn.layer_norm", LAYER_NORM.format(0), status=0)


def test_long_lengths_have_every_alignment():
    assert "n mod 8 = 4" in verify("array.sum", SUM.format(4))
    for promised in (8, 64, 1024):
        verify("array.sum", SUM.format(promised))


def test_a_fault_does_not_end_where_the_tolerance_outgrows_it():
    formula = "--formula=in x[n]; out r; require n >= 1; r = sum(abs(x)) / n"
    assert "wrong when n >= 1025\n" in verify(formula, "float mean_size(int n, const float *x)")


@pytest.mark.parametrize("fault", [1, 2])
def test_whole_tiles_and_single_rows_are_tried(fault):
    verify("nn.matmul", MATMUL.format(fault), "--effort", "quick")
