"""Right kernels pass and wrong ones fail."""

import numpy as np
import pytest

from kernels import DOUBLE, kinds, quick, softmax, softmax_from_zero


@pytest.mark.parametrize("format", ["f32", "f16", "bf16"])
def test_softmax_passes(format):
    report = quick(softmax, "nn.softmax", format=format)
    assert (report.status, report.format, report.findings, report.folder) == ("pass", format, (), None)
    assert report.cases > 1000


@pytest.mark.parametrize(
    ("kernel", "formula", "format"),
    [
        (lambda x: x.var(), "array.variance", "f32"),
        (lambda a, b: a @ b, "nn.matmul", "f32"),
        (lambda a, b: a @ b, "nn.matmul", "f16"),
        (np.log1p, "math.log1p", "f64"),
        (lambda x: -x, "y = -x", "e4m3"),
    ],
)
def test_numpy_passes(kernel, formula, format):
    report = quick(kernel, formula, format=format)
    assert report.passed, str(report)


@pytest.mark.parametrize(
    ("kernel", "formula"),
    [
        (softmax_from_zero, "nn.softmax"),
        (lambda x: (x * x).mean() - x.mean() ** 2, "array.variance"),
        (lambda a, b: a.astype(np.float16).astype(np.float32) @ b, "nn.matmul"),
    ],
)
def test_classic_faults_fail(kernel, formula):
    report = quick(kernel, formula)
    assert report.status == "fail"
    assert not report
    assert "accuracy" in kinds(report)


def test_arithmetic_in_16_bits_fails_unless_it_is_declared():
    def silu(x):
        return x / (1 + np.exp(-x))

    formula = "y = x / (1 + exp(-x)); require abs(x) <= 8"
    assert 'compute="f16"' in str(quick(silu, formula, format="f16"))
    assert quick(silu, formula, format="f16", compute="f16").passed


def test_a_sweep_that_tests_nothing_is_no_pass():
    report = quick(np.zeros_like, "y = x; floor 1000; require abs(x) <= 100")
    assert (report.status, report.passed) == ("inconclusive", False)
    assert "zeros would pass" in str(report)


def test_few_shapes_keep_every_region_and_the_extremes():
    def wrong_when_long(x):
        return softmax(x[:, :1024])[:, np.arange(x.shape[1]) % 1024]

    full, few = (quick(softmax, "nn.softmax", shapes=shapes) for shapes in ("all", 16))
    assert few.passed
    assert few.cases > 0.9 * full.cases
    # Measuring invariance also calls each shape with one row.
    assert few.timing.shapes <= 2 * 16 < full.timing.shapes
    assert "16 shapes" in str(few)
    assert quick(wrong_when_long, "nn.softmax", shapes=16).findings[0].sizes["cols"] > 1024
    assert quick(softmax_from_zero, "nn.softmax", shapes=16).status == "fail"


def test_every_input_of_a_small_format_is_tried():
    def wrong_once(x):
        return np.where(x == np.float16(1.337), x, -x)

    findings = quick(wrong_once, "y = -x", format="f16", exhaustive=True).findings
    assert {finding.inputs["x"].item() for finding in findings} == {np.float16(1.337).item()}


def test_a_baseline_in_the_output_folder_cannot_pass_for_the_new_run(tmp_path):
    out = tmp_path / "report"
    assert quick(lambda x: 2 * x, DOUBLE, out=out).passed
    report = quick(lambda x: 2.001 * x, DOUBLE, out=out, baseline=out / "report.json")
    assert (report.status, report.folder) == ("fail", out / "rejected")


def test_against_excuses_only_what_the_old_kernel_did_too():
    def old(x):
        return np.log(1 + x)

    assert quick(old, "math.log1p", against=old).passed
    assert quick(old, "math.log1p", against=np.log1p).status == "fail"
