"""A safe range holds on its own ends, at every size that it names."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from program import PLUGINS, compile_plugin, record, ulpgate, write

ROWS = "(size_t rows, size_t cols, const float *x, float *y)"
NORM = "in x[rows, cols]; out y[rows]; y[i] = sqrt(sum(j < cols: x[i, j]^2))"


@pytest.fixture(autouse=True)
def range_kernels():
    compile_plugin("ranges.so", PLUGINS / "range_kernels.c", "-O2")


def verify(subject, *more, status):
    """A subject is a prototype, followed by the words that name its operation."""
    return ulpgate(
        "verify", "--function", *subject, "--plugin", "./ranges.so", "--effort", "quick", *more, status=status
    )


def safe_range(subject):
    verify(subject, "--out", "out", status=1)
    (safe,) = record("out/report.json")["safe_ranges"]
    return safe


def judge_inputs(subject, *arrays, status):
    for place, array in enumerate(arrays):
        folder = Path(f"inputs{status}/{place}")
        folder.mkdir(parents=True)
        np.save(folder / "x.npy", array)
    verify(subject, "--inputs", f"inputs{status}", status=status)


@pytest.mark.parametrize(
    "subject",
    [(f"void softmax_without_maximum{ROWS}", "nn.softmax"), (f"void norm_with_a_low_ceiling{ROWS}", "--formula", NORM)],
    ids=["a softmax without its maximum", "a sum of squares"],
)
def test_rows_are_safe_up_to_a_length(subject):
    safe = safe_range(subject)
    longest = int(re.search(r" and cols <= (\d+)$", safe["text"])[1])
    assert longest >= 4096
    rows = [np.full((1, cols), sign * safe["high"], np.float32) for cols in (1, 4096, longest) for sign in (1, -1)]
    judge_inputs(subject, *rows, status=0)
    # The range was drawn in no further than it had to be.
    judge_inputs(subject, np.full((1, longest), 1.05 * safe["high"], np.float32), status=1)
    assert safe["lines"][-2:] == ['quantity = "cols"', f"max = {longest}"]
    verify(subject, "--config", write("safe.toml", "\n".join(safe["lines"])), status=0)


def test_an_elementwise_range_names_no_size_and_holds_at_its_end():
    subject = ("float tanh_by_exp(float x)", "--formula", "y = tanh(x)")
    safe = safe_range(subject)
    assert re.search(r"^x <= [\d.]+$", safe["text"])
    judge_inputs(subject, np.float32([safe["high"]]), status=0)


def test_a_path_for_long_calls_draws_the_range_in_and_is_named():
    function = "void exp_with_a_long_path(size_t n, const float *x, float *y)"
    safe = safe_range((function, "--formula", "y = exp(x)"))
    assert 59 < safe["high"] <= 60, json.dumps(safe)
    assert re.search(r"^require x <= [\d.]+, n <= \d+$", safe["lines"][0])
    verify((function, "--formula", "y = exp(x); " + safe["lines"][0]), status=0)


def test_a_range_of_integers_ends_on_the_last_that_is_right():
    function = "void square_in_16_bits(size_t n, const int32_t *x, int32_t *y)"
    assert safe_range((function, "--formula", "y = x * x", "--format", "i32"))["text"] == "-181 <= x <= 181"


def test_a_range_of_a_size_holds_for_the_largest_values():
    formula = "in x[rows, cols]: u8; out y[rows]: i32; y[i] = sum(j < cols: x[i, j])"
    subject = (
        "void sum_of_a_first_block(size_t rows, size_t cols, const uint8_t *x, int32_t *y)",
        "--formula",
        formula,
    )
    assert safe_range(subject)["text"] == "cols <= 257"
    judge_inputs(subject, np.full((1, 257), 255, np.uint8), status=0)
