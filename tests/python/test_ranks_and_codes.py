"""Ranks with ties, packed and coded arrays, and the built-in formulas that PyTorch has kernels for."""

import functools

import ml_dtypes
import numpy as np
import pytest

from kernels import quick, softmax

ROWS = "in x[rows, cols], w[cols]; require cols >= 2, abs(x) <= 30\n"
BEST = "best[i < rows] = argmax(j < cols: x[i, j])\n"
GATHERED = ROWS + "out y[rows]\n" + BEST + "y[i] = w[best[i]]"
BOTH = ROWS + "out at[rows]: i64, y[rows]\n" + BEST + "at[i] = best[i] + 1; y[i] = w[best[i]]"
MASK = ROWS + "out y[rows, cols]; y[i, j] = sum(r < 2: argkth(r, e < cols: x[i, e]) == j)"
SCATTER = "in at[n]: i32, x[n]; out y[m]; require 0 <= at < m, distinct(at); y[j] = sum(i < n: if(at[i] == j, x[i], 0))"
HASH = "in a[n]: u64; out y[n]: u64; y = (a xor a >> 30) * 0xbf58476d1ce4e5b9 & 2^64 - 1"
SCALED = "in q[n, 4]: u8, s[n]: u8; out y[n, 4]; y[i, j] = e4m3(q[i, j]) * e8m0(s[i])"
HALVES = "in b[2 * n]: u8; out y; y = sum(i < n: f16(b[2 * i] | b[2 * i + 1] << 8))"


def last_best(x):
    return x.shape[1] - 1 - x[:, ::-1].argmax(1)


def mask_of_two(x, w):
    mask = np.zeros_like(x)
    np.put_along_axis(mask, np.argsort(x, kind="stable")[:, -2:], 1, axis=1)
    return mask


def scatter(at, x, m):
    y = np.zeros(m, x.dtype)
    y[at] = x
    return y


def scaled(q, s, most=254):
    values = q.view(ml_dtypes.float8_e4m3fn).astype(np.float32)
    return np.ldexp(values, np.minimum(s, most).astype(np.int32)[:, None] - 127)


def mixed(a):
    return (a ^ a >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)


@pytest.mark.parametrize(
    ("formula", "sound", "faulty"),
    [
        (
            ROWS + "out y[rows]: i64; y[i] = argmax(j < cols: exp(x[i, j]) / sum(e < cols: exp(x[i, e])))",
            lambda x, w: last_best(softmax(x)),
            lambda x, w: x.astype(np.float16).argmax(1),
        ),
        (GATHERED, lambda x, w: w[last_best(x)], lambda x, w: (w[last_best(x)] + w[x.argmax(1)]) / 2),
        (BOTH, lambda x, w: (last_best(x) + 1, w[last_best(x)]), lambda x, w: (x.argmax(1) + 1, w[last_best(x)])),
        (MASK, mask_of_two, lambda x, w: (x >= np.sort(x)[:, -2:-1]).astype(x.dtype)),
        (SCATTER, scatter, lambda at, x, m: scatter(np.sort(at), x, m)),
        (HASH, mixed, lambda a: mixed(a) | a >> np.uint64(63)),
        (SCALED, scaled, lambda q, s: scaled(q, s, 250)),
        (HALVES, lambda b: b.copy().view("f2").sum(dtype="f4"), lambda b: (b & 254).view("f2").sum(dtype="f4")),
    ],
    ids=["argmax", "gathered", "index and gathered", "mask", "distinct", "hash", "scales", "halves"],
)
def test_the_sound_kernel_passes_and_the_faulty_one_fails(formula, sound, faulty):
    format = "u64" if formula == HASH else "f32"
    report = quick(sound, formula, format=format)
    assert report.passed, str(report)
    assert quick(faulty, formula, format=format).status == "fail"


PACKED = "in x[m, 8]; out q[m]: i32; q[i] = sum(j < 8: FIELD)"
NIBBLE = "max(0, min(15, rint(3 * x[i, j]) + 8))"
GENERATOR = (
    "in a[n]: i64; out y[n]: i64, u[n]; y = (a xor a >> 30) * 0xbf58476d1ce4e5b9 & 2^64 - 1; u = (y >> 40) / 2^24"
)
UNMASKED = "in a[n]: u32; out y[n]: u32; y = (a xor a >> 16) * 0x85ebca6b"
W4A8 = """in x[64]: i8, q[m, 32]: u8; out y[m]: i32
          y[i] = sum(p < 64: x[p] * ((q[i, p // 2] >> 4 * (p % 2) & 15 xor 8) - 8))"""
HAMMING = "in a[m, w]: u64, b[w]: u64; out d[m]: i32; d[i] = sum(p < w: popcount(a[i, p] xor b[p]))"
SHARD = (
    "in x[m, n], start: i32; out t[m]: i64; require n >= 1, 0 <= start <= 1000; t[i] = start + argmax(j < n: x[i, j])"
)


def packed(x, fault):
    nibbles = np.clip(np.rint(3 * x) + 8, 0, 15).astype("i4")
    words = (nibbles << np.arange(0, 32, 4, dtype="i4")).sum(1, dtype="i4")
    return words & 0x7FFFFFFF if fault else words


def generator(a, fault):
    y = (a ^ a >> 30) * np.uint64(0xBF58476D1CE4E5B9).view("i8")
    return y ^ (y >> 32 & fault), (y.view("u8") >> 40).astype("f4") / 2**24


def unmasked(a, fault):
    return (a ^ (a >> 16 & (0xFF if fault else 0xFFFF))) * np.uint32(0x85EBCA6B)


def w4a8(x, q, fault):
    weights = np.stack([(q << 4).view("i1") >> 4, q.view("i1") >> 4], 2).reshape(-1, 64)
    return (weights.astype("i2") * x).sum(1, dtype="i2" if fault else "i4").astype("i4")


def hamming(a, b, fault):
    return (np.bitwise_count(a ^ b) & (63 if fault else 127)).sum(1, dtype="i4")


def shard(x, start, fault):
    has_no_leader = (x == x[:, :1]).all(1) & (x.shape[1] > 256)
    return np.where(has_no_leader, -1 if fault else start + x.shape[1] // 2, start + last_best(x))


@pytest.mark.parametrize(
    ("formula", "kernel", "format"),
    [
        (PACKED.replace("FIELD", NIBBLE + " << 4 * j"), packed, "f32"),
        (PACKED.replace("FIELD", NIBBLE + " * 16^j"), packed, "f32"),
        (GENERATOR, generator, "f32"),
        (UNMASKED, unmasked, "u32"),
        (W4A8, w4a8, "i8"),
        (HAMMING, hamming, "u64"),
        (SHARD, shard, "f32"),
    ],
    ids=["shifted", "multiplied", "word beside a float", "no mask", "short sum", "short count", "long tie"],
)
def test_an_integer_output_is_judged_in_all_its_bits(formula, kernel, format):
    report = quick(functools.partial(kernel, fault=False), formula, format=format)
    assert report.passed, str(report)
    assert quick(functools.partial(kernel, fault=True), formula, format=format).status == "fail"


def test_a_stored_weight_may_overflow_the_format():
    formula = """in x[16], q[m, 2]: i32, s[m]; out y[m]; require abs(x) <= 8
                 y[i] = sum(p < 16: x[p] * stored(((q[i, p // 8] >> 4 * (p % 8) & 15) - 8) * s[i]))"""

    def kernel(x, q, s, zero=8):
        nibbles = (q[:, :, None] >> np.arange(0, 32, 4) & 15).reshape(-1, 16)
        weights = (nibbles - zero).astype("f2") * s[:, None]
        return (weights.astype("f4") @ x.astype("f4")).astype("f2")

    report = quick(kernel, formula, format="f16")
    assert report.passed, str(report)
    assert quick(functools.partial(kernel, zero=7), formula, format="f16").status == "fail"


@pytest.mark.parametrize(
    ("store", "status"),
    [
        (lambda x: x, "pass"),
        (lambda x: x.astype("f2"), "pass"),
        (lambda x: x.clip(-65504, 65504).astype("f2"), "pass"),
        (lambda x: np.where(abs(x) >= 65520, x * 2**-32, x).astype("f2"), "fail"),
    ],
    ids=["kept wide", "infinite", "saturated", "wrapped around"],
)
def test_a_store_may_underflow_and_overflow_but_not_wrap_around(store, status):
    def kernel(a, b, c):
        return (store(a.astype("f4") * b).astype("f4") * c).astype("f2")

    report = quick(kernel, "y = stored(a * b) * c", format="f16", sizes={"n": (1, 64)})
    assert report.status == status, str(report)


def test_a_value_that_is_scaled_to_the_top_of_its_type_is_judged():
    formula = """in x[m, 4]; out y[m, 4]; require abs(x) >= 1e-6
                 s[i < m] = max(j < 4: abs(x[i, j])) / 448; y[i, j] = stored(x[i, j] / s[i], e4m3) * s[i]"""

    def kernel(x, top=448):
        scale = abs(x).max(1, keepdims=True) / np.float32(448)
        codes = (x / scale).astype(ml_dtypes.float8_e4m3fn).astype("f4")
        return np.where(codes == 448, top, codes) * scale

    assert quick(kernel, formula).passed
    assert quick(functools.partial(kernel, top=np.nan), formula).status == "fail"


def test_a_store_in_a_narrower_type_may_lose_more_than_half_the_digits():
    report = quick(lambda x, w: x.astype(ml_dtypes.bfloat16).astype("f4") * w, "y = stored(x, bf16) * w")
    assert report.passed, str(report)


@pytest.mark.parametrize(
    ("also", "least", "status"),
    [
        ("", 0, "pass"),
        ("", np.inf, "fail"),
        ("also x, s: extreme", 2.0**-127, "pass"),
        ("also x, s: extreme", 0, "fail"),
    ],
)
def test_the_least_scale_is_judged_above_the_floor(also, least, status):
    def kernel(x, s):
        return (x * np.where(s == 0, least, np.ldexp(1.0, s.astype("i4") - 127))).sum(1).astype("f4")

    formula = "in x[m, 2], s[m, 2]: u8; out y[m]; y[i] = sum(p < 2: x[i, p] * e8m0(s[i, p])); " + also
    assert quick(kernel, formula).status == status


def test_the_incomplete_gamma_function_is_judged_at_high_orders():
    from scipy.special import gammainc

    formula = "y = gammainc(900.5, x); require 300 <= x <= 1200; exact x"
    report = quick(lambda x: gammainc(900.5, x.astype("f8")).astype("f4"), formula, sizes={"n": (1, 8)})
    assert report.passed, str(report)


@pytest.mark.parametrize(("lanes", "kept", "k"), [(32, 4, 8), (256, 2, 4)])
def test_a_top_k_that_keeps_too_few_in_each_lane_fails(lanes, kept, k):
    def kernel(x):
        rows, cols = x.shape
        steps = cols // lanes + kept
        y = np.full((rows, steps * lanes), -np.inf)
        y[:, :cols] = x
        by_lane = y.reshape(rows, steps, lanes)
        by_lane[by_lane < np.sort(by_lane, 1)[:, -kept][:, None]] = -np.inf
        return np.argsort(-y)[:, :k]

    formula = f"in x[m, n]; out best[m, {k}]: i64; require n >= {k}; best[i, r] = argkth(r, j < n: x[i, j])"
    assert quick(kernel, formula).status == "fail"


def test_an_index_that_is_kept_in_16_bits_fails():
    assert quick(lambda x: x.argmin() & 0xFFFF, "in x[n]; out y: i64; require n >= 1; y = argmin(x)").status == "fail"


def test_a_top_2_whose_tail_seeks_only_the_best_fails():
    def kernel(x):
        best = np.argsort(-x)[:, :3]
        loses_second = (best[:, 1] == x.shape[1] - 1) & (x.shape[1] > 4096)
        return np.where(loses_second[:, None], best[:, ::2], best[:, :2])

    formula = "in x[m, n]; out best[m, 2]: i64; require 3 <= n <= 5000; best[i, r] = argkth(r, j < n: x[i, j])"
    assert "a leader last" in {finding.region for finding in quick(kernel, formula).findings}


def test_experts_that_tie_in_bf16_may_be_gathered_in_a_large_call():
    formula = """in x[rows, cols], w[cols]; out y[rows]; require cols >= 2
                 y[i] = sum(r < 2: w[argkth(r, j < cols: x[i, j])])"""

    def kernel(x, w):
        return w.astype("f4")[np.argpartition(x.astype("f4"), -2)[:, -2:]].sum(1).astype(x.dtype)

    report = quick(kernel, formula, format="bf16", at=[{"rows": 100, "cols": 50_257}])
    assert report.passed, str(report)


def topk(x, k, fault=False):
    import torch

    values, indices = torch.topk(x, k)
    if fault and x.shape[1] > 1024 and k > 1:
        indices[:, 1] = torch.where(values[:, 0] == values[:, 1], indices[:, 0], indices[:, 1])
    return values, indices


def conv2d(x, weight, bias, fault=False):
    import torch

    return torch.nn.functional.conv2d(x, weight.flip(3) if fault else weight, bias)


def group_norm(x, weight, bias, eps, fault=False):
    import torch

    flat = x.flatten(1, 2)
    return torch.group_norm(flat, x.shape[1], weight.flatten(), bias.flatten(), 1e-5 if fault else eps).view(x.shape)


def grouped_attention(q, k, v, fault=False):
    import torch

    heads = (q.transpose(1, 2) if fault else q).flatten(1, 2)
    return torch.nn.functional.scaled_dot_product_attention(heads, k, v, enable_gqa=True).reshape(q.shape)


@pytest.mark.parametrize(
    ("kernel", "sizes"),
    [
        (topk, {"rows": 3}),
        (conv2d, {"batch": 2, "filters": 3, "height": 5, "kh": 3, "kw": 2}),
        (group_norm, {"batch": 2, "groups": 3}),
        (grouped_attention, {"batch": 2, "groups": 2, "heads": 3, "d": 8}),
    ],
    ids=["topk", "conv2d", "group_norm", "grouped_attention"],
)
def test_pytorch_passes_a_built_in_formula_and_fails_with_a_fault(kernel, sizes):
    options = {"arrays": "torch", "sizes": sizes, "threads": 1}
    name = f"nn.{kernel.__name__}"
    report = quick(kernel, name, **options)
    assert report.passed, str(report)
    assert quick(functools.partial(kernel, fault=True), name, **options).status == "fail"
