"""The views that `strides` gives a kernel, and the shapes that `at` and `sizes` name."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import ulpgate
from kernels import DOUBLE, quick

SUM = "in x[b, r, c], w[r, c]; out y[b, r, c]; y[k, i, j] = x[k, i, j] + w[i, j]"


def taken_as(strides_of):
    """A kernel that reads w by other strides than its own, unless those agree."""

    def kernel(x, w):
        if w.size == 0 or list(strides_of(w)) == list(w.strides):
            return x + w
        return x + w + 1

    return kernel


MISREADINGS = {
    "a unit step": lambda w: (w.strides[0], w.itemsize),
    "rows further apart than columns": lambda w: sorted(w.strides, reverse=True) if min(w.shape) > 1 else w.strides,
    "no broadcasting": lambda w: [step or w.itemsize for step in w.strides],
    "whole items": lambda w: [step // w.itemsize * w.itemsize for step in w.strides],
}


def test_sound_kernels_pass_on_every_view():
    assert quick(lambda x, w: x + w, SUM, negative_strides=True).passed
    assert quick(lambda x, w, out: np.add(x, w, out=out), SUM, strides=True, in_place={"y": "x"}).passed
    assert quick(lambda x, w: x + w, SUM, strides=True, arrays="torch").passed


@pytest.mark.parametrize("misreading", MISREADINGS)
def test_each_kind_of_view_is_tried_and_replays(misreading):
    kernel = taken_as(MISREADINGS[misreading])
    assert quick(kernel, SUM, row_strides=True).passed
    finding = quick(kernel, SUM, strides=["w"]).findings[0]
    assert "in a view whose" in finding.code
    assert ulpgate.replay(kernel, finding).status == "fail"
    assert ulpgate.replay(lambda x, w: x + w, finding).passed


def test_a_field_of_records_has_one_axis_too():
    def kernel(x):
        return 2 * as_strided(x, x.shape, (x.strides[0] // x.itemsize * x.itemsize,))

    assert "no whole number of items" in str(quick(kernel, DOUBLE, format="f64", strides=True))


def test_named_shapes_and_upper_bounds_are_reached():
    report = quick(lambda x, w: x + w, SUM, at=[{"b": 5000, "r": 70}, {"c": 9000, "b": 1}], sizes={"r": (1, 12_345)})
    assert report.passed
    assert report.reach == {"b": 5000, "r": 12_345, "c": 9000}
    assert "reached b <= 5,000" in str(report)
    with pytest.raises(ulpgate.UsageError, match="by name"):
        quick(lambda x: 2 * x, DOUBLE, at=[4096])


def test_a_large_case_gives_its_whole_inputs():
    def kernel(x):
        y = 2 * x
        y[3000:, 2000:] = 1
        return y

    report = quick(kernel, "in x[r, c]; out y[r, c]; y = 2 * x", at={"r": 4000, "c": 4000})
    assert "in large calls, such as r = 3001, c = 2001" in report.causes[0].sentence
    finding = report.causes[0].best_case
    x = finding.inputs["x"]
    assert x.shape == (3001, 2001)
    assert finding.wanted == 2 * x[3000, 2000]
    assert ulpgate.replay(kernel, finding).status == "fail"


def test_a_case_of_long_rows_is_small_and_opens():
    def kernel(x):
        y = np.cumsum(x, dtype=np.float64).astype(x.dtype)
        y[800_000:] = 1e30
        return y

    finding = quick(kernel, "array.cumsum", at={"n": 900_000}).causes[0].best_case
    assert finding.inputs["x"].size > 800_000
    assert finding.case.stat().st_size < 100_000


def test_a_kernel_that_runs_out_of_memory_is_no_crash():
    def kernel(x):
        if x.size > 10**5:
            raise MemoryError
        return 2 * x

    report = ulpgate.verify(kernel, DOUBLE)
    assert report.passed
    assert report.reach["n"] <= 10**5
