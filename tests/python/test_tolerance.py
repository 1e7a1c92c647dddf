"""Noise and bias, the limits on the bound, a kernel's arithmetic, and advice."""

import json
import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ulpgate
from corpus import SOUND, WRONG
from corpus.parts import tf32
from kernels import kinds, quick, softmax
from program import record
from program import ulpgate as program

ENTRIES = {entry.name: entry for entry in (*SOUND, *WRONG)}
ROW_MEAN = "in x[rows, cols]; out y[rows]; require cols >= 1; y[i] = sum(j < cols: x[i, j]) / cols"


def judged(name, **options):
    entry = ENTRIES[name]
    return quick(entry.kernel, entry.formula, **{**entry.keywords, **options})


def advice_in(report):
    return re.findall(r"passes with (.*); pass (.*) if", str(report))


def mean_with(change):
    def kernel(x):
        y = x.astype(np.float64).mean(1)
        return (change(y, x) if x.shape[1] >= 1000 else y).astype(x.dtype)

    return kernel


HIGH = mean_with(lambda y, x: y * (1 + 2e-5))
NOISY = mean_with(lambda y, x: y + 2e-5 * np.abs(x).mean(1) * np.sign(x[:, 0] - x[:, 1]))


@pytest.mark.parametrize(
    "name",
    """sum_f32_sorted dot_f32_signs_apart sum_f64_sequential sum_bf16_stated_bf16_lanes mean_f32_running variance_f32_welford nrm2_f32_over_largest
    cumsum_f32_hillis_steele layer_norm_f32_welford layer_norm_bf16_op_by_op rms_norm_bf16_llama softmax_f32_sequential
    softmax_f32_log2e_folded_first matmul_f32_stated_tf32_rounded matmul_f32_stated_tf32_truncated gemv_f32_into_y
    matmul_f16_stated_f16_accumulator attention_bf16_flash gelu_f32_by_erf silu_f16_op_by_op swiglu_bf16_silu_rounded
    rope_bf16_products_rounded sigmoid_gradient_bf16_as_written query_gradient_bf16_flash""".split(),
)
def test_a_sound_kernel_passes(name):
    report = judged(name)
    assert report.passed, str(report)
    assert 0 < report.noise < 2.5


def test_a_sorted_sum_passes_where_its_terms_lie_within_a_few_last_places_of_the_total():
    report = judged("sum_f32_sorted", at={"n": 11844})
    assert report.passed, str(report)


def test_a_long_mean_of_narrowed_terms_fails_although_a_sorted_one_errs_as_much():
    def kernel(x):
        return (tf32(x) if len(x) >= 16384 else x).mean(dtype=np.float64).astype(x.dtype)

    assert kinds(quick(kernel, "array.mean", format="f32", at={"n": 65536})) == {"noise"}


@pytest.mark.parametrize(
    "name",
    """variance_f32_one_too_few_when_long layer_norm_f32_one_pass_when_long rms_norm_bf16_op_by_op_high
    softmax_f64_low_when_long matmul_bf16_high_when_long matmul_f32_high_when_long attention_bf16_flash_high
    exprel_f32_cancels versine_f32_cancels sine_f32_leaves_its_range_when_huge distances_f32_by_products_when_long
    mean_bf16_truncating_store swiglu_bf16_truncating_store dot_f32_tf32_when_long""".split(),
)
def test_a_wrong_kernel_fails_and_no_arithmetic_is_blamed(name):
    report = judged(name)
    assert report.status == "fail"
    assert not advice_in(report)


@pytest.mark.parametrize(
    ("kernel", "kind", "sentence"),
    [
        (HIGH, "bias", "results are 2e-5 of their size too large"),
        (NOISY, "noise", r"errors are \d+ times those of plain f32"),
    ],
)
def test_a_finding_is_explained_shrunk_and_replayed(kernel, kind, sentence):
    report = quick(kernel, ROW_MEAN)
    finding = next(one for one in report.findings if (one.kind, one.region) == (kind, "positive"))
    assert re.search(sentence, finding.detail)
    assert len(report.causes) == 1
    assert finding.sizes["cols"] == 1000
    assert kinds(ulpgate.replay(kernel, finding.case)) == {kind}
    assert ulpgate.replay(mean_with(lambda y, x: y), finding.case).passed


@pytest.mark.parametrize(
    ("kernel", "formula"),
    [
        (
            lambda x: x @ np.resize(np.float32([1, -1]), x.size),
            "in x[n]; out y; y = sum(i < n: if(i % 2 == 0, x[i], -x[i]))",
        ),
        (
            lambda x: np.cumsum(x / np.float32(255), 1)[:, -1],
            "in x[m, n]: u8; out y[m]; require n >= 1; y[i] = sum(j < n: x[i, j]) / 255",
        ),
        (
            lambda x: np.cumsum(x / np.arange(1, x.size + 1, dtype=np.float32) ** 2)[-1],
            "in x[n]; out y; require n >= 1; y = sum(i < n: x[n - 1 - i] / (n - i)^2)",
        ),
        (
            lambda a, b: np.cumsum(a)[-1] - np.cumsum(b)[-1],
            "in a[n], b[n]; out y; require n >= 1; gap[i < n] = a[i] - b[i]; y = sum(i < n: gap[i])",
        ),
        (
            lambda a, b, c, d: a @ c - b @ d,
            "in a[m, k], b[m, k], c[k, n], d[k, n]; out y[m, n];"
            "y[i, j] = sum(p < k: a[i, p] * c[p, j] - b[i, p] * d[p, j])",
        ),
    ],
    ids=[
        "signs alternate over the lanes",
        "integers are scaled first",
        "the largest terms come first",
        "each addend has its own sum",
        "each addend is a matrix product",
    ],
)
def test_another_order_may_round_where_the_plain_one_hardly_does(kernel, formula):
    report = quick(kernel, formula)
    assert report.passed, str(report)


def test_a_cause_does_not_end_where_the_bound_outgrows_it():
    def kernel(x):
        return softmax(x) * np.float32(1.001 if x.shape[1] > 4096 else 1)

    assert quick(kernel, "nn.softmax").causes[0].sentence == "wrong when cols >= 4097"


def test_a_small_bias_shows_in_one_named_shape():
    def kernel(x, weight, eps):
        wide = x.astype(np.float64)
        y = wide / np.sqrt((wide * wide).mean(1, keepdims=True) + eps) * weight.astype(np.float64)
        return (y * (1.005 if x.shape[1] == 11_008 else 1)).astype(x.dtype)

    assert kinds(quick(kernel, "nn.rms_norm", format="bf16", at={"cols": 11_008})) == {"bias"}


def attention_with(weights_of):
    def kernel(q, k, v):
        scores = q.astype(np.float64) @ k.astype(np.float64).T / np.sqrt(q.shape[1])
        return (weights_of(scores) @ v.astype(np.float64)).astype(q.dtype)

    return kernel


def softmax_without_tail(x):
    e = np.exp(x.astype(np.float64) - x.max(1, keepdims=True))
    return e / e[:, : x.shape[1] // 64 * 64 if x.shape[1] > 30_000 else None].sum(1, keepdims=True)


def rms_norm_without_tail(x, weight, eps):
    wide = x.astype(np.float64)
    squares = wide[:, : x.shape[1] // 64 * 64 if x.shape[1] > 30_000 else None] ** 2
    return (wide / np.sqrt(squares.sum(1, keepdims=True) / x.shape[1] + eps) * weight.astype(float)).astype(x.dtype)


@pytest.mark.parametrize(
    ("kernel", "formula", "shape"),
    [
        (lambda x: softmax_without_tail(x).astype(x.dtype), "nn.softmax", {"rows": 1, "cols": 50_257}),
        (rms_norm_without_tail, "nn.rms_norm", {"rows": 1, "cols": 50_257}),
        (attention_with(softmax_without_tail), "nn.attention", {"m": 4, "n": 32_001, "d": 8}),
        (
            attention_with(lambda scores: softmax(scores) * (1.01 if scores.shape[1] > 5000 else 1)),
            "nn.attention",
            {"m": 64, "n": 8192, "d": 16},
        ),
    ],
    ids=["softmax loses a tail", "a norm loses a tail", "attention loses a tail", "attention is 1 % high"],
)
def test_a_fault_of_less_than_an_ulp_shows_in_a_long_sum(kernel, formula, shape):
    assert quick(kernel, formula, format="bf16", at=shape).status == "fail"


def is_named_width(x):
    return x.shape[1] == 12_292


def padded_logsumexp(x):
    wide = np.pad(x.astype(np.float64), ((0, 0), (0, 124 if is_named_width(x) else 0)))
    return np.logaddexp.reduce(wide, 1).astype(x.dtype)


def overlapping_norm(x):
    squares = x.astype(np.float64) ** 2
    return np.sqrt(squares.sum(1) + (squares[:, -8:-4].sum(1) if is_named_width(x) else 0)).astype(x.dtype)


def one_pass_layer_norm(x, weight, bias, eps):
    wide = x.astype(np.float64)
    variance = np.maximum((x * x).mean(1) - x.mean(1) ** 2, 0) if is_named_width(x) else wide.var(1)
    return ((wide - wide.mean(1)[:, None]) / np.sqrt(variance + eps)[:, None] * weight + bias).astype(x.dtype)


@pytest.mark.parametrize(
    ("kernel", "formula", "format"),
    [
        (padded_logsumexp, "nn.logsumexp", "bf16"),
        (overlapping_norm, "in x[rows, cols]; out y[rows]; y[i] = sqrt(sum(j < cols: x[i, j]^2))", "bf16"),
        (one_pass_layer_norm, "nn.layer_norm", "f32"),
        (
            lambda a, b, c: (a * b - (tf32(c) if is_named_width(a) else c)).sum(1),
            "in a[rows, cols], b[rows, cols], c[rows, cols]; out y[rows];"
            "y[i] = sum(j < cols: a[i, j] * b[i, j] - c[i, j])",
            "f32",
        ),
    ],
    ids=["padding counts", "a tail overlaps", "a variance cancels", "one addend is narrow"],
)
def test_a_named_shape_gets_more_than_realistic_values(kernel, formula, format):
    report = quick(kernel, formula, format=format, at={"rows": 8, "cols": 12_292})
    assert {finding.sizes["cols"] for finding in report.findings} == {12_292}


def test_noise_shows_where_a_call_has_one_value():
    def kernel(x):
        partials = np.array([part.sum() for part in np.array_split(x.astype(np.float64), 64)])
        stored = partials.astype(ml_dtypes.bfloat16).astype(np.float64) if x.size == 65_536 else partials
        return np.float32(stored.sum() / x.size)

    assert "noise" in kinds(quick(kernel, "array.mean", at={"n": 65_536}))


def test_a_tie_is_exact_after_scaling_by_a_power_of_two():
    formula = "in x[n]; out q[n]: i8; require abs(x) <= 7; q = rint(16 * x)"
    assert quick(lambda x: np.rint(16 * x.astype(np.float32)).astype(np.int8), formula, format="bf16").passed
    assert not quick(lambda x: np.floor(16 * x.astype(np.float64) + 0.5).astype(np.int8), formula, format="bf16")


def test_shards_merge_into_the_findings_of_the_whole():
    quick(HIGH, ROW_MEAN, out="whole")
    for shard in (1, 2, 3):
        quick(HIGH, ROW_MEAN, shard=f"{shard}/3", out=f"part{shard}")
    program("merge", "part1", "part2", "part3", "--out", "merged", status=1)
    whole, merged = (record(f"{folder}/report.json")["results"][0] for folder in ("whole", "merged"))
    assert whole["rounding"] == merged["rounding"]
    summaries = [
        {(one["region"], one["error"], one["detail"]) for one in result["findings"] if one["kind"] == "bias"}
        for result in (whole, merged)
    ]
    assert summaries[0]
    assert summaries[0] == summaries[1]


def test_a_baseline_knows_a_bias_and_sees_it_grow():
    quick(HIGH, ROW_MEAN, out="old")
    assert quick(HIGH, ROW_MEAN, baseline="old/report.json").passed
    worse = quick(mean_with(lambda y, x: y * (1 + 5.5e-5)), ROW_MEAN, baseline="old/report.json")
    assert worse.status == "fail"
    assert re.search(r"bias in '\w+' went from", str(worse))


def test_a_budget_that_the_user_wrote_means_what_it_says():
    assert not kinds(quick(HIGH, ROW_MEAN, budget=400))
    assert not kinds(quick(HIGH, ROW_MEAN + "; budget 400"))


def test_the_tolerance_that_the_manual_works_out():
    Path("inputs").mkdir()
    for name, value in {"a": 3, "b": 5, "c": -14}.items():
        np.save(f"inputs/{name}.npy", np.float32([value]))

    def off_by(roundings):
        return lambda a, b, c: a * b + c + np.float32(roundings * 2.0**-24)

    assert ulpgate.verify(off_by(240), "y = a * b + c", inputs="inputs").status == "pass"
    assert ulpgate.verify(off_by(242), "y = a * b + c", inputs="inputs").status == "fail"


def test_half_of_the_digits_are_kept_on_every_input():
    formula = "y = (x - sin(x)) / x^3; require 2^-20 <= x <= 4"

    def exact(x):
        x = x.astype(np.float64)
        return np.where(x < 1e-3, 1 / 6 - x * x / 120, (x - np.sin(x)) / x**3)

    def with_a_hole(x):
        return np.where(x == ml_dtypes.bfloat16(2.0**-15 * 1.1796875), 0, exact(x)).astype(x.dtype)

    assert quick(lambda x: exact(x).astype(x.dtype), formula, format="bf16", exhaustive=True).passed
    assert quick(with_a_hole, formula, format="bf16", exhaustive=True).status == "fail"


@pytest.mark.parametrize(
    ("kernel", "formula"),
    [
        (lambda x: np.sin(np.float32(0.3) * x), "y = sin(0.3 * x)"),
        (lambda x: np.floor(x * np.float32(0.1) + 1000), "y = floor(x * 0.1 + 1000); require abs(x) <= 50"),
        (
            lambda g, x, b: g * (x * (1 + np.tanh(x))) + b,
            "y = g * x * (1 + tanh(x)) + b; require abs(g) <= 1e9, abs(x) <= 20",
        ),
    ],
)
def test_the_limit_spares_what_the_inputs_or_a_step_decide(kernel, formula):
    report = quick(kernel, formula)
    assert report.passed, str(report)


def test_a_divisor_may_overflow_only_where_the_quotient_underflows():
    tail = "y = g * (1 / (1 + exp(-x))) * g; require abs(g) <= 2^20, abs(x) <= 200"
    assert quick(lambda g, x: g * (1 / (1 + np.exp(-x))) * g, tail).passed
    assert not quick(lambda a, b: a / (b * b), "y = a / (b * b); require 1 <= b").passed


@pytest.mark.parametrize(
    ("name", "statement", "keyword"),
    [
        ("matmul_f32_stated_tf32_truncated", "operands tf32", 'operands="tf32"'),
        ("matmul_f32_stated_bf16_operands", "operands bf16", 'operands="bf16"'),
        ("gelu_tanh_bf16_op_by_op", "compute bf16", 'compute="bf16"'),
        ("layer_norm_bf16_op_by_op", "compute bf16", 'compute="bf16"'),
    ],
)
def test_the_tightest_arithmetic_that_passes_is_named(name, statement, keyword):
    report = judged(name, operands=None, compute=None)
    assert report.status == "fail"
    assert advice_in(report) == [(statement, keyword)]


def test_a_case_keeps_the_arithmetic():
    report = judged("matmul_f32_bf16_stated_as_tf32")
    case = report.findings[0].case
    assert 'operands = "tf32"' in json.loads(case.read_text())["contract"]
    assert ulpgate.replay(lambda a, b: tf32(a) @ tf32(b), case).passed


def test_a_tensor_core_aligns_a_subnormal_operand_as_a_normal_one():
    formula = """in a[m, 16]: f16, b[n, 16]: f16; out c[m, n]; require 1 <= m <= 32, 1 <= n <= 32
                 c[i, j] = sum(p < 16: a[i, p] * b[j, p])"""

    def core(a, b):
        a, b = a.astype(np.float64), b.astype(np.float64)
        binades = [np.where(x == 0, 0, np.maximum(2.0 ** (np.frexp(x)[1] - 1), 2.0**-14)) for x in (a, b)]
        step = np.maximum((binades[0][:, None] * binades[1]).max(2, keepdims=True), 2.0**-60) * 2.0**-24
        return (np.trunc(a[:, None] * b / step) * step).sum(2).astype(np.float32)

    assert advice_in(quick(core, formula)) == [("accumulate tensor", 'accumulate="tensor"')]
    assert quick(core, formula + "\naccumulate tensor", seed=2).passed


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("nn.softmax", {"operands": "tf32"}, "needs a formula with a matrix product"),
        ("nn.matmul", {"accumulate": "tensor-fp4"}, "takes one of f64, f32, f16, bf16, tensor"),
        ("math.exp", {"compute": "f16"}, "needs a formula with a derived tolerance"),
        ("y = 2 * x; operands i8", {}, "`operands` takes one of"),
    ],
)
def test_an_arithmetic_that_means_nothing_is_refused(formula, options, message):
    with pytest.raises(ulpgate.UsageError, match=message):
        quick(lambda *arrays: arrays[0], formula, **options)


def test_a_tolerance_that_is_too_wide_is_traced_to_its_step():
    formula = "in x[n]; out y; require n >= 1; t[i < n] = x[i] + 1e30; y = 2 * sum(i < n: t[i] - 1e30)"
    report = quick(lambda x: np.float32(0), formula)
    assert report.status == "inconclusive"
    assert "so wide at 't[i] - 1e30'" in str(report)
