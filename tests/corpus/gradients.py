"""Backward passes of the sigmoid, softmax, layer norm and attention."""

import math
from functools import partial

import numpy as np

from . import parts
from .entries import each
from .parts import bf16, lanes, library, when_long
from .softmax import row_top

SIGMOID = """
in x[n], dy[n]
out dx[n]
require abs(x) <= 80, abs(dy) <= 2^15
s = 1 / (1 + exp(-x))
dx = dy * s * (1 - s)
"""
SOFTMAX = """
in x[rows, cols], dy[rows, cols]
out dx[rows, cols]
require cols >= 1, abs(x) <= 30, abs(dy) <= 2^15
total[i < rows] = sum(j < cols: exp(x[i, j]))
p[i < rows, j < cols] = exp(x[i, j]) / total[i]
along[i < rows] = sum(j < cols: p[i, j] * dy[i, j])
dx[i, j] = p[i, j] * (dy[i, j] - along[i])
"""
LAYER_NORM = """
in x[rows, cols], dy[rows, cols], weight[cols]
out dx[rows, cols]
require cols >= 1, abs(x) <= 2^15, abs(dy) <= 2^15, abs(weight) <= 2^15
mean[i < rows] = sum(j < cols: x[i, j]) / cols
root[i < rows] = sqrt(sum(j < cols: (x[i, j] - mean[i])^2) / cols + 1e-5)
unit[i < rows, j < cols] = (x[i, j] - mean[i]) / root[i]
g[i < rows, j < cols] = dy[i, j] * weight[j]
level[i < rows] = sum(j < cols: g[i, j]) / cols
along[i < rows] = sum(j < cols: g[i, j] * unit[i, j]) / cols
dx[i, j] = (g[i, j] - level[i] - unit[i, j] * along[i]) / root[i]
"""
QUERY = """
in q[m, d], k[n, d], v[n, d], dout[m, d]
out dq[m, d]
require n >= 1, d >= 1, abs(q) <= 8, abs(k) <= 8, abs(v) <= 8, abs(dout) <= 8
e[i < m, j < n] = exp(sum(p < d: q[i, p] * k[j, p]) / sqrt(d))
z[i < m] = sum(j < n: e[i, j])
o[i < m, p < d] = stored(sum(j < n: stored(e[i, j] / z[i]) * v[j, p]))
along[i < m] = sum(p < d: dout[i, p] * o[i, p])
ds[i < m, j < n] = stored(e[i, j] / z[i] * (sum(p < d: dout[i, p] * v[j, p]) - along[i]))
dq[i, p] = sum(j < n: ds[i, j] * k[j, p]) / sqrt(d)
"""
# The kernel holds all the scores at once.
QUERY_SIZES = {"m": (0, 256), "n": (1, 2048), "d": (1, 128)}


def sigmoid_gradient(x, dy, saved=parts.unrounded):
    s = saved(1 / (1 + np.exp(-x)))
    return dy * s * (1 - s)


def sigmoid_gradient_by_symmetry(x, dy):
    small = np.exp(-np.abs(x))
    return dy * (small / np.square(1 + small))


def softmax_gradient(x, dy, add=library, share=1):
    weights = np.exp(x - row_top(x))
    p = weights / library(weights)[:, None]
    return p * (dy - share * add(p * dy)[:, None])


def softmax_gradient_multiplied_out(x, dy):
    weights = np.exp(x - row_top(x))
    p = weights * (1 / lanes(16)(weights))[:, None]
    terms = p * dy
    return terms - p * lanes(16)(terms)[:, None]


def layer_norm_gradient(x, dy, weight, moments=parts.two_pass, level=parts.mean, along=parts.mean):
    mean, variance = moments(x)
    scale = parts.rsqrt(variance + 1e-5)[:, None]
    unit, g = (x - mean[:, None]) * scale, dy * weight
    return (g - (level(g)[:, None] + unit * along(g * unit)[:, None])) * scale


def query_gradient(q, k, v, dout, share=1):
    scale = 1 / math.sqrt(q.shape[1])
    scores = q @ k.T * scale
    weights = np.exp(scores - scores.max(1, keepdims=True))
    total = weights.sum(1, keepdims=True)
    along = library(dout * bf16(bf16(weights) @ v / total))[:, None]
    return bf16(weights / total * (dout @ v.T - share * along)) @ k * scale


SOUND = [
    *each("sigmoid_gradient_{}_as_written", "f32 bf16", sigmoid_gradient, SIGMOID),
    *each("sigmoid_gradient_{}_by_symmetry", "f64", sigmoid_gradient_by_symmetry, SIGMOID),
    *each("softmax_gradient_{}_sequential", "bf16", partial(softmax_gradient, add=parts.sequential), SOFTMAX),
    *each("softmax_gradient_{}_multiplied_out", "f32", softmax_gradient_multiplied_out, SOFTMAX),
    *each("layer_norm_gradient_{}_two_pass", "bf16", layer_norm_gradient, LAYER_NORM),
    *each("layer_norm_gradient_{}_welford", "f32", partial(layer_norm_gradient, moments=parts.welford), LAYER_NORM),
    *each("query_gradient_{}_flash", "bf16", query_gradient, QUERY, sizes=QUERY_SIZES),
]

WRONG = [
    *each("sigmoid_gradient_{}_saved_in_bf16", "f16", partial(sigmoid_gradient, saved=bf16), SIGMOID),
    *each(
        "softmax_gradient_{}_row_term_low_when_long",
        "bf16",
        when_long(partial(softmax_gradient, share=0.9), softmax_gradient),
        SOFTMAX,
    ),
    *each(
        "softmax_gradient_{}_loses_last_when_long",
        "f32",
        partial(softmax_gradient, add=when_long(parts.loses_last)),
        SOFTMAX,
    ),
    *each(
        "layer_norm_gradient_{}_one_too_few_when_long",
        "f32",
        partial(layer_norm_gradient, level=when_long(lambda g: library(g) / (g.shape[1] - 1), parts.mean)),
        LAYER_NORM,
    ),
    *each(
        "layer_norm_gradient_{}_half_a_term_when_long",
        "bf16",
        partial(layer_norm_gradient, along=when_long(lambda terms: parts.mean(terms) / 2, parts.mean)),
        LAYER_NORM,
    ),
    *each("query_gradient_{}_row_term_low", "bf16", partial(query_gradient, share=0.9), QUERY, sizes=QUERY_SIZES),
]
