"""Layer norm and RMS norm."""

from functools import partial

import numpy as np

from . import parts
from .entries import each, scaled
from .parts import LONG, LONGER, bf16, lanes, library, rsqrt, sequential, two_pass, when_long

_RMS = """
in x[rows, cols], weight[cols], eps
out y[rows, cols]
require cols >= 1, abs(x) <= 2^15, 1e-12 <= eps <= 1e-2
mean_square[i < rows] = sum(j < cols: x[i, j]^2) / cols
"""
LLAMA = _RMS + "y[i, j] = stored(x[i, j] / sqrt(mean_square[i] + eps)) * weight[j]"
GEMMA = _RMS + "y[i, j] = x[i, j] / sqrt(mean_square[i] + eps) * (1 + weight[j])"


def layer_norm(x, weight, bias, eps, moments=two_pass):
    mean, variance = moments(x)
    return (x - mean[:, None]) / np.sqrt(variance + eps)[:, None] * weight + bias


def layer_norm_by_gain(x, weight, bias, eps, inverse_root=rsqrt):
    mean, variance = two_pass(x, lanes(16))
    return (x - mean[:, None]) * (inverse_root(variance + eps)[:, None] * weight) + bias


def layer_norm_by_scale_and_shift(x, weight, bias, eps):
    mean, variance = two_pass(x)
    scale = rsqrt(variance + eps)
    return (x * scale[:, None] - (mean * scale)[:, None]) * weight + bias


def layer_norm_in_bf16_steps(x, weight, bias, eps):
    centred = bf16(x - bf16(parts.mean(x))[:, None])
    variance = bf16(parts.mean(bf16(centred * centred)))
    root = bf16(np.sqrt(bf16(variance + eps)))
    return bf16(bf16(centred / root[:, None]) * weight) + bias


def layer_norm_with_eps_outside(x, weight, bias, eps):
    mean, variance = two_pass(x)
    return (x - mean[:, None]) / (np.sqrt(variance) + eps)[:, None] * weight + bias


def moments_with_bf16_mean(x):
    mean, variance = two_pass(x)
    return bf16(mean), variance


def rms_norm(x, weight, eps, add=library, inverse_root=rsqrt, normalised=parts.unrounded):
    return normalised(x * inverse_root(parts.mean(x * x, add) + eps)[:, None]) * weight


def gemma_norm(x, weight, eps):
    return rms_norm(x, 1 + weight, eps)


def rms_norm_in_bf16_steps(x, weight, eps):
    mean_square = bf16(parts.mean(bf16(x * x)))
    return bf16(x * bf16(rsqrt(bf16(mean_square + eps)))[:, None]) * weight


def rms_norm_with_fixed_eps(x, weight, eps):
    return rms_norm(x, weight, 1e-6)


def rms_norm_over_padded_length(x, weight, eps):
    cols = x.shape[1]
    return rms_norm(x, weight, eps, add=lambda squares: library(squares) * (cols / (cols + -cols % 8)))


SOUND = [
    *each(
        "layer_norm_{}_sequential",
        "f32 bf16",
        partial(layer_norm, moments=partial(two_pass, add=sequential)),
        "nn.layer_norm",
    ),
    *each("layer_norm_{}_welford", "f32 f16", partial(layer_norm, moments=parts.welford), "nn.layer_norm"),
    *each("layer_norm_{}_by_gain", "f64", layer_norm_by_gain, "nn.layer_norm"),
    *each("layer_norm_{}_by_scale_and_shift", "f32", layer_norm_by_scale_and_shift, "nn.layer_norm"),
    *each("layer_norm_{}_op_by_op", "bf16", layer_norm_in_bf16_steps, "nn.layer_norm", compute="bf16"),
    *each("rms_norm_{}_32_lanes", "f32 f16", partial(rms_norm, add=lanes(32)), "nn.rms_norm"),
    *each("rms_norm_{}_llama", "bf16", partial(rms_norm, normalised=bf16), LLAMA),
    *each("rms_norm_{}_gemma", "bf16", gemma_norm, GEMMA),
    *each("rms_norm_{}_op_by_op", "bf16", rms_norm_in_bf16_steps, "nn.rms_norm", compute="bf16"),
]

WRONG = [
    *each(
        "layer_norm_{}_one_too_few_when_long",
        "f32",
        partial(layer_norm, moments=when_long(parts.one_too_few, two_pass, LONGER)),
        "nn.layer_norm",
    ),
    *each(
        "layer_norm_{}_one_pass_when_long",
        "f32",
        partial(layer_norm, moments=when_long(parts.one_pass, two_pass)),
        "nn.layer_norm",
    ),
    *each(
        "layer_norm_{}_bf16_mean_when_long",
        "f32",
        partial(layer_norm, moments=when_long(moments_with_bf16_mean, two_pass)),
        "nn.layer_norm",
    ),
    *each("layer_norm_{}_eps_outside_root", "bf16", layer_norm_with_eps_outside, "nn.layer_norm"),
    *each(
        "layer_norm_{}_cheap_rsqrt",
        "f16",
        partial(layer_norm_by_gain, inverse_root=parts.bit_trick_rsqrt),
        "nn.layer_norm",
    ),
    *each("layer_norm_{}_low_when_long", "bf16", scaled(layer_norm, 0.996, LONG), "nn.layer_norm"),
    *each("rms_norm_{}_fixed_eps", "bf16", rms_norm_with_fixed_eps, "nn.rms_norm"),
    *each(
        "rms_norm_{}_padded_length_when_long", "f32", when_long(rms_norm_over_padded_length, rms_norm), "nn.rms_norm"
    ),
    *each(
        "rms_norm_{}_bf16_accumulator_when_long",
        "bf16",
        partial(rms_norm, add=when_long(parts.accumulator(parts.BF16, 4))),
        "nn.rms_norm",
    ),
    *each("rms_norm_{}_high_when_long", "f32", scaled(rms_norm, 1 + 2e-5, LONGER), "nn.rms_norm"),
    *each(
        "rms_norm_{}_llama_truncates",
        "bf16",
        partial(rms_norm, normalised=parts.bf16_truncated),
        LLAMA,
    ),
    *each("rms_norm_{}_op_by_op_high", "bf16", scaled(rms_norm_in_bf16_steps, 1.01), "nn.rms_norm", compute="bf16"),
]
