"""Activations, rotary embedding, and functions whose formulas cancel."""

import math
from functools import partial

import numpy as np

from . import parts
from .entries import each, scaled
from .parts import bf16, f16, unrounded

SWIGLU_STORED = """
in a[rows, cols], b[rows, cols]
out y[rows, cols]
require abs(a) <= 2^15, abs(b) <= 2^15
y = stored(a / (1 + exp(-a))) * b
"""
ROPE_STORED = """
in x[rows, cols], cos[rows, cols // 2], sin[rows, cols // 2]
out y[rows, cols]
require cols % 2 == 0, abs(x) <= 2^15, abs(cos) <= 1, abs(sin) <= 1
half = cols // 2
y[i, j] = if(j < half,
             stored(x[i, j] * cos[i, j]) - stored(x[i, j + half] * sin[i, j]),
             stored(x[i, j] * cos[i, j - half]) + stored(x[i, j - half] * sin[i, j - half]))
"""
# Past 11, exp overflows f16.
SMALL_SILU = "y = x / (1 + exp(-x)); require abs(x) <= 8"
EXPREL = "y = (exp(x) - 1) / x; require abs(x) <= 80"
VERSINE = "y = (1 - cos(x)) / x^2; require 1e-15 <= x <= 100"
LOG_RATIO = "y = log(1 + x) / x; require -0.5 <= x <= 100"
SINE = "y = sin(x)"


def special():
    """Imported late, so that only the workers that need erf wait for it."""
    import scipy.special

    return scipy.special


def gelu(x):
    return x / 2 * (1 + special().erf(x * math.sqrt(0.5)))


def gelu_by_erfc(x):
    return x / 2 * special().erfc(x * -math.sqrt(0.5))


def gelu_tanh(x, cubic=0.044715, step=unrounded):
    inner = step(x + step(cubic * step(step(x * x) * x)))
    return x / 2 * step(1 + step(np.tanh(step(math.sqrt(2 / math.pi) * inner))))


def gelu_tanh_by_sigmoid(x):
    return x / (1 + np.exp(-math.sqrt(8 / math.pi) * x * (1 + 0.044715 * x * x)))


def quick_gelu(x):
    return x / (1 + np.exp(-1.702 * x))


def silu(x, exp=np.exp, step=unrounded):
    return x / step(1 + step(exp(-x)))


def silu_by_sign(x):
    small = np.exp(-np.abs(x))
    return x * (np.where(x < 0, small, 1) / (1 + small))


def softplus(x):
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def softplus_with_threshold(x, threshold=20):
    return np.where(x > threshold, x, np.log1p(np.exp(x)))


def swiglu(a, b, gate=unrounded):
    return gate(silu(a)) * b


def rope(x, cos, sin, product=unrounded, angle=unrounded):
    low, high = np.split(x, 2, axis=1)
    cos, sin = angle(cos), angle(sin)
    return np.hstack([product(low * cos) - product(high * sin), product(high * cos) + product(low * sin)])


def exprel(x):
    return np.where(x == 0, 1, np.expm1(x) / x)


def versine_by_half_angle(x):
    return 2 * np.square(np.sin(x / 2) / x)


def log_ratio_by_rounded_sum(x):
    """Kahan's way: the rounding of 1 + x cancels in the quotient."""
    near_one = 1 + x
    return np.where(near_one == 1, 1, np.log(near_one) / (near_one - 1))


def sine(x):
    return np.sin(x)


def sine_with_saturating_turns(x):
    """Past 2^31 half turns the argument is not reduced. The clip keeps the result finite, so only its range gives it away."""
    x = x.astype(np.float64)
    turns = np.clip(np.rint(x / math.pi), -(2.0**31), 2.0**31)
    rest = x - turns * math.pi
    series = np.ones_like(rest)
    for order in range(17, 1, -2):
        series = 1 - series * rest * rest / (order * (order - 1))
    return np.clip(rest * series, -1.5, 1.5) * (1 - 2 * (turns % 2))


SOUND = [
    *each("gelu_{}_by_erf", "f32 bf16", gelu, "nn.gelu"),
    *each("gelu_{}_by_erfc", "f64", gelu_by_erfc, "nn.gelu"),
    *each("gelu_tanh_{}_by_tanh", "f32", gelu_tanh, "nn.gelu_tanh"),
    *each("gelu_tanh_{}_by_sigmoid", "f16", gelu_tanh_by_sigmoid, "nn.gelu_tanh"),
    *each("gelu_tanh_{}_op_by_op", "bf16", partial(gelu_tanh, step=bf16), "nn.gelu_tanh", compute="bf16"),
    *each("silu_{}_by_sign", "f32", silu_by_sign, "nn.silu"),
    *each("silu_{}_op_by_op", "f16", partial(silu, step=f16), SMALL_SILU, compute="f16"),
    *each("softplus_{}_by_max", "f64", softplus, "nn.softplus"),
    *each("softplus_{}_with_threshold", "f32", softplus_with_threshold, "nn.softplus"),
    *each("swiglu_{}_fused", "f16", swiglu, "nn.swiglu"),
    *each("swiglu_{}_silu_rounded", "bf16", partial(swiglu, gate=bf16), SWIGLU_STORED),
    *each("rope_{}_fused", "f32", rope, "nn.rope"),
    *each("rope_{}_products_rounded", "bf16", partial(rope, product=bf16), ROPE_STORED),
    *each("rope_{}_op_by_op", "f16", partial(rope, product=f16), "nn.rope", compute="f16"),
    *each("exprel_{}_by_expm1", "f32", exprel, EXPREL),
    *each("versine_{}_by_half_angle", "f32", versine_by_half_angle, VERSINE),
    *each("log_ratio_{}_by_rounded_sum", "f64", log_ratio_by_rounded_sum, LOG_RATIO),
    *each("sine_{}_library", "f32", sine, SINE),
]

WRONG = [
    *each("gelu_{}_by_tanh", "f32", gelu_tanh, "nn.gelu"),
    *each("gelu_{}_quick", "bf16", quick_gelu, "nn.gelu"),
    *each("gelu_tanh_{}_short_constant", "f32", partial(gelu_tanh, cubic=0.0447), "nn.gelu_tanh"),
    *each("silu_{}_quartic_exp", "f32", partial(silu, exp=parts.taylor_exp(4)), "nn.silu"),
    *each("silu_{}_op_by_op_low", "f16", scaled(partial(silu, step=f16), 0.998), SMALL_SILU, compute="f16"),
    *each("softplus_{}_early_threshold", "f32", partial(softplus_with_threshold, threshold=8), "nn.softplus"),
    *each("swiglu_{}_truncating_store", "bf16", swiglu, "nn.swiglu", store=parts.truncating_store),
    *each("swiglu_{}_silu_rounded_high", "bf16", scaled(partial(swiglu, gate=bf16), 1.004), SWIGLU_STORED),
    *each(
        "rope_{}_op_by_op_angles_cut_to_bf16",
        "f16",
        partial(rope, product=f16, angle=parts.bf16_truncated),
        "nn.rope",
        compute="f16",
    ),
    *each("rope_{}_op_by_op_low", "bf16", scaled(partial(rope, product=bf16), 0.993), "nn.rope", compute="bf16"),
    *each("exprel_{}_cancels", "f32 bf16", lambda x: (np.exp(x) - 1) / x, EXPREL),
    *each("versine_{}_cancels", "f32", lambda x: (1 - np.cos(x)) / (x * x), VERSINE),
    *each("log_ratio_{}_cancels", "f64", lambda x: np.log(1 + x) / x, LOG_RATIO),
    *each("sine_{}_leaves_its_range_when_huge", "f32", sine_with_saturating_turns, SINE),
]
