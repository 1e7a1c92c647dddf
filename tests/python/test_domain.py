"""The sweep covers the domain that a formula states, and says so where it could not."""

import numpy as np
import pytest

import ulpgate

F32, F64, I64 = np.float32, np.float64, np.int64


def verify(kernel, formula, **keywords):
    return ulpgate.verify(kernel, formula, effort="quick", **keywords)


def exactly(function):
    return lambda *arrays: function(*(np.asarray(array, F64) for array in arrays)).astype(F32)


def stable_softmax(x, start):
    weights = np.exp(x - np.maximum(x.max(1, keepdims=True), F32(start)))
    return weights / weights.sum(1, keepdims=True)


def cut_off_energy(limit):
    def kernel(d):
        squares = (d * d).sum(1)
        return np.where(squares < limit, 1 + squares, 0)

    return exactly(kernel)


def clipped(limit):
    def kernel(g):
        norm = np.sqrt((g * g).sum())
        return g * (100 / norm) if norm > limit else g

    return exactly(kernel)


def picked(ignored):
    return lambda x, at: np.where(at == ignored, 0, x[np.arange(len(x)), np.maximum(at, 0)]).astype(F32)


def scaled(x, s):
    return (x * F32(s)).sum(1)


SCALED = "in x[r, c], s; out y[r]; y[i] = sum(j < c: x[i, j] * s); require "
ROW_MIN = "in x[r, c]; out y[r]; require c >= 1; y[i] = min(j < c: x[i, j])"
SOFTMAX = """in x[r, c]; out y[r, c]; require c >= 1; top[i < r] = max(j < c: x[i, j])
    y[i, j] = exp(x[i, j] - top[i]) / sum(k < c: exp(x[i, k] - top[i]))"""
ROW_SUM = "in x[r, c]; out y[r]; y[i] = sum(j < c: x[i, j])"
ENERGY = "in d[n, 3]; out e[n]; s[i < n] = sum(c < 3: d[i, c]^2); e[i] = if(s[i] < 9, 1 + s[i], 0)"
CLIP = "in g[n]; out y[n]; norm = sqrt(sum(g^2)); y[i] = if(norm > 100, g[i] * 100 / norm, g[i])"
COUNT = "in x[r, c]; out y[r]: i64; y[i] = sum(j < c: x[i, j] > 0.75)"
PICK = """in x[r, c], at[r]: i32; out y[r]; require c >= 1, 0 <= at < c or at == -7
    y[i] = if(at[i] == -7, 0, x[i, max(at[i], 0)])"""
TWO_SIDES = "in x[r, c]; out y[r]; require 0 <= x <= 1 or x == -1000; y[i] = sum(j < c: max(x[i, j], 0))"

# Each has a formula, a sound kernel and a faulty one.
TWINS = {
    "a minimum that starts at 1e30": (ROW_MIN, lambda x: x.min(1), lambda x: x.min(1, initial=1e30)),
    "a maximum that starts at -1e5": (
        SOFTMAX,
        lambda x: stable_softmax(x, -np.inf),
        lambda x: stable_softmax(x, -1e5),
    ),
    "a sum that clamps its terms": (ROW_SUM, lambda x: x.sum(1), lambda x: x.clip(-1e20, 1e20).sum(1)),
    "a sum that drops tiny terms": (ROW_SUM, lambda x: x.sum(1), lambda x: (x * (abs(x) > 1e-20)).sum(1)),
    "a norm with a hidden epsilon": (
        "array.norm",
        lambda x: np.sqrt((x * x).sum()),
        lambda x: np.sqrt((x * x).sum() + F32(1e-26)) * x.any(),
    ),
    "a factor that passes through f16": (
        "in x[r, c], w[c]; out y[r, c]; y[i, j] = x[i, j] * w[j]",
        lambda x, w: x * w,
        lambda x, w: x * w.clip(-65504, 65504),
    ),
    "wide integers that are scaled": (
        "in q[r, c]: i32, s[c]; out y[r, c]; y[i, j] = q[i, j] * s[j]",
        lambda q, s: q.astype(F32) * s,
        lambda q, s: q.clip(-(2**24), 2**24).astype(F32) * s,
    ),
    "a copy through double": (
        "in x[n]: i64; out y[n]: i64; require abs(x) <= 2^62; y = x",
        lambda x: x.copy(),
        lambda x: x.astype(F64).astype(I64),
    ),
    "a comparison through double": (
        "in x[r, 2]: u64; out y[r]: u8; y[i] = x[i, 0] < x[i, 1]",
        lambda x: (x[:, 0] < x[:, 1]).astype(np.uint8),
        lambda x: (x[:, 0].astype(F64) < x[:, 1].astype(F64)).astype(np.uint8),
    ),
    "a remainder through double": (
        "in x[n]: i64; out y[n]: i64; y = x % 7",
        lambda x: x % 7,
        lambda x: (x.astype(F64) % 7).astype(I64),
    ),
    "a key that is compared by its low half": (
        "in x[r, c]: i64, k: i64; out y[r]: i64; y[i] = sum(j < c: x[i, j] == k)",
        lambda x, k: (x == k).sum(1),
        lambda x, k: (x.astype(np.int32) == I64(k).astype(np.int32)).sum(1),
    ),
    "a search through double": (
        "in a[n]: i64, q[m]: i64; out y[m]: i64; require sorted(a); y[i] = sum(j < n: a[j] < q[i])",
        lambda a, q: np.searchsorted(a, q),
        lambda a, q: np.searchsorted(a.astype(F64), q.astype(F64)),
    ),
    "a factor that only one size may have": (SCALED + "s == 1 or c == 3000", scaled, lambda x, s: scaled(x, 1)),
    "a factor for each size": (
        SCALED + "(s == 0.125 and c == 64) or (s == 0.0625 and c == 256)",
        scaled,
        lambda x, s: scaled(x, 0.125),
    ),
    "a factor outside an interval": (SCALED + "not (-500 < s < 10)", scaled, lambda x, s: scaled(x, abs(s))),
    "an index that stands for none": (PICK, picked(-7), picked(-1)),
    "a value that stands for none": (
        TWO_SIDES,
        lambda x: np.maximum(x, 0).sum(1),
        lambda x: (x if x.shape[1] > 20 else np.maximum(x, 0)).sum(1),
    ),
    "one point beside an interval": (
        "y = 2 * x; require x > 1 or x == -123.5",
        lambda x: 2 * x,
        lambda x: 2 * abs(x),
    ),
    "long rows that keep an order": (
        "in a[r, c], b[r, c]; out y[r]; require a < b; y[i] = sum(j < c: b[i, j] - a[i, j])",
        lambda a, b: (b - a).sum(1),
        lambda a, b: (b - a)[:, :100].sum(1),
    ),
    "a cut-off on a squared distance": (ENERGY, cut_off_energy(9), cut_off_energy(9.0002)),
    "a cut-off on a whole array's norm": (CLIP, clipped(100), clipped(100.05)),
    "a count with the wrong comparison": (COUNT, lambda x: (x > 0.75).sum(1), lambda x: (x >= 0.75).sum(1)),
    "a size far from the others": (
        "in x[n]; out y; require n == 5 or n == 70001; y = max(x)",
        lambda x: x.max(),
        lambda x: x.max() * F32(x.size == 5),
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_the_sound_twin_passes_and_the_faulty_one_fails(name):
    formula, sound, faulty = TWINS[name]
    assert verify(sound, formula).status == "pass"
    assert verify(faulty, formula).status == "fail"


def test_factors_may_be_multiplied_in_any_order():
    formula = "in alpha, a[m, k], b[k, n]; out c[m, n]; c[i, j] = alpha * sum(p < k: a[i, p] * b[p, j])"
    assert verify(lambda alpha, a, b: a @ (F32(alpha) * b), formula).passed


def test_a_case_keeps_all_bits_of_an_integer():
    formula, sound, faulty = TWINS["a copy through double"]
    finding = verify(faulty, formula).findings[0]
    assert any(int(float(value)) != value for value in finding.inputs["x"].tolist())
    assert ulpgate.replay(faulty, finding).status == "fail"
    assert ulpgate.replay(sound, finding).passed


@pytest.mark.parametrize("name", ["a copy through double", "a cut-off on a whole array's norm"])
def test_a_fault_that_no_magnitude_bounds_gets_no_safe_range(name):
    formula, _, faulty = TWINS[name]
    assert not verify(faulty, formula).safe_ranges


def test_a_fault_on_one_side_is_not_blamed_on_the_sizes():
    formula, _, faulty = TWINS["an index that stands for none"]
    causes = verify(faulty, formula).causes
    assert causes
    assert not any(cause.is_realistic for cause in causes)


def test_own_inputs_need_not_have_the_format(tmp_path):
    np.save(tmp_path / "t.npy", np.array([1, 2**60 + 1]))
    assert verify(lambda t: t.astype(F32), "in t[n]: i64; out y[n]; y = t", inputs=tmp_path).passed


def test_the_users_own_inputs_are_judged_at_every_magnitude(tmp_path):
    np.save(tmp_path / "x.npy", np.array([[1, 2], [3e38, -1e38]], F32))
    assert verify(lambda x: x.sum(1), ROW_SUM, inputs=tmp_path).cases == 2
    assert verify(lambda x: x.clip(-1e38, 1e38).sum(1), ROW_SUM, inputs=tmp_path).status == "fail"


@pytest.mark.parametrize(
    ("kernel", "formula", "reason"),
    [
        (lambda x: (x, x), "in x[n]; out y[n], z[n]; y = x; z = sqrt(-1 - x^2)", "values of z"),
        (lambda a, b: a * 0, "y = a - a * b; require a * b == a, b * b == b * a * 7", "out of a large domain"),
        (lambda a, b: a, "y = a + 0 * b; require a > 0, a > b or a == -b * 1.2345678 - 7777.125", "no case reached"),
    ],
)
def test_what_was_not_judged_is_inconclusive(kernel, formula, reason):
    report = verify(kernel, formula)
    assert report.status == "inconclusive"
    assert reason in report.reason


@pytest.mark.parametrize(
    ("kernel", "formula"),
    [
        (lambda x: x.sum(1), "in x[r, 2]: i64; out y[r]: i64; require 0 <= x <= 1; y[i] = x[i, 0] + x[i, 1]"),
        (lambda x: 2 * x, "y = 2 * x; require x == 1 or x == 3"),
    ],
)
def test_a_domain_of_few_inputs_needs_only_few_cases(kernel, formula):
    assert verify(kernel, formula).passed


@pytest.mark.parametrize(
    ("kernel", "formula"),
    [
        (
            lambda x: x[:, :, 1:-1, 1:-1].copy(),
            "in x[b, c, h, w]; out y[b, c, h - 2, w - 2]; require 2 < h < 40, 2 < w < 40, c < 9\n"
            "y[i, j, p, q] = x[i, j, p + 1, q + 1]",
        ),
        (lambda q: q[:, :, ::4].copy(), "in q[b, t, 4 * h]; out y[b, t, h]; y[i, j, p] = q[i, j, 4 * p]"),
        (lambda x: -x, "in x[n - 2]; out y[n - 2]; require n >= 2; y = -x"),
        (lambda x: -x, "in x[n]; out y[n]; require n % 1024 == 0; y = -x"),
        (lambda x: x.sum(1), ROW_SUM + "; require r % 384 == 0, c % 1000 == 0, c > 0"),
    ],
)
def test_shapes_with_arithmetic_and_conditions_pass(kernel, formula):
    assert verify(kernel, formula).passed
