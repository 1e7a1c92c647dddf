"""Formulas that are not built in: similarities, distances, statistics and a convolution."""

from functools import partial

import numpy as np

from . import parts
from .entries import each, scaled
from .parts import LONG, LONGER, lanes, library, sequential, when_long

COSINE = """
in a[rows, cols], b[rows, cols]
out y[rows]
require cols >= 1
y[i] = sum(j < cols: a[i, j] * b[i, j]) / (sqrt(sum(j < cols: a[i, j]^2)) * sqrt(sum(j < cols: b[i, j]^2)))
"""
COVARIANCE = """
in x[n], y[n]
out result
require n >= 2
mean_x = sum(i < n: x[i]) / n
mean_y = sum(i < n: y[i]) / n
result = sum(i < n: (x[i] - mean_x) * (y[i] - mean_y)) / (n - 1)
"""
WEIGHTED_MEAN = """
in x[n], w[n]
out result
require n >= 1, 2^-10 <= w <= 2^10
result = sum(i < n: w[i] * x[i]) / sum(i < n: w[i])
"""
SQUARED_ERROR = """
in x[n], y[n]
out result
require n >= 1
result = sum(i < n: (x[i] - y[i])^2) / n
"""
DISTANCES = """
in a[m, d], b[n, d]
out y[m, n]
y[i, j] = sqrt(sum(p < d: (a[i, p] - b[j, p])^2))
"""
CONVOLUTION = """
in x[channels, n + 2], w[channels, 3]
out y[n]
y[i] = sum(c < channels, t < 3: x[c, i + t] * w[c, t])
"""
# The kernel holds every difference at once.
DISTANCE_SIZES = {"m": (0, 16), "n": (0, 16), "d": (0, 16384)}


def cosine(a, b, add=library):
    return add(a * b) / (np.sqrt(add(a * a)) * np.sqrt(add(b * b)))


def cosine_of_unit_vectors(a, b):
    a, b = (rows * parts.rsqrt(library(rows * rows))[:, None] for rows in (a, b))
    return library(a * b)


def covariance(x, y, add=library, lost_freedom=1):
    return add((x - parts.mean(x, add)) * (y - parts.mean(y, add))) / (len(x) - lost_freedom)


def one_pass_covariance(x, y):
    return (library(x * y) - library(x) * parts.mean(y)) / (len(x) - 1)


def weighted_mean(x, w, add=sequential, add_weights=sequential):
    return add(w * x) / add_weights(w)


def weighted_mean_by_shares(x, w):
    return lanes(4)(w / lanes(4)(w) * x)


def squared_error(x, y):
    return parts.mean(np.square(x - y), parts.blocked(1024))


def distances(a, b):
    return np.sqrt(lanes(8)(np.square(a[:, None] - b)))


def distances_by_products(a, b):
    return np.sqrt(np.maximum(library(a * a)[:, None] + library(b * b) - 2 * (a @ b.T), 0))


def convolution(x, w, operand=parts.unrounded):
    x, taps = operand(x), np.ascontiguousarray(operand(w).T)
    return sum(taps[t] @ x[:, t : x.shape[1] - 2 + t] for t in range(3))


def convolution_in_tf32_when_deep(x, w):
    return convolution(x, w, parts.tf32 if len(x) >= LONG else parts.unrounded)


SOUND = [
    *each("cosine_{}_16_lanes", "f32 bf16", partial(cosine, add=lanes(16)), COSINE),
    *each("cosine_{}_of_unit_vectors", "f32", cosine_of_unit_vectors, COSINE),
    *each("covariance_{}_two_pass", "f32 f64", partial(covariance, add=lanes(4)), COVARIANCE),
    *each("weighted_mean_{}_sequential", "f16", weighted_mean, WEIGHTED_MEAN),
    *each("weighted_mean_{}_by_shares", "f32", weighted_mean_by_shares, WEIGHTED_MEAN),
    *each("squared_error_{}_blocked", "f32", squared_error, SQUARED_ERROR),
    *each("distances_{}_8_lanes", "f32", distances, DISTANCES, sizes=DISTANCE_SIZES),
    *each("convolution_{}_tap_by_tap", "f32 bf16", convolution, CONVOLUTION),
]

WRONG = [
    *each(
        "cosine_{}_loses_last_when_long", "f32", partial(cosine, add=when_long(parts.loses_last, start=LONGER)), COSINE
    ),
    *each(
        "covariance_{}_over_n_when_long", "f32", when_long(partial(covariance, lost_freedom=0), covariance), COVARIANCE
    ),
    *each("covariance_{}_one_pass_when_long", "f32", when_long(one_pass_covariance, covariance), COVARIANCE),
    *each(
        "weighted_mean_{}_loses_last_weight_when_long",
        "f32",
        partial(weighted_mean, add_weights=when_long(parts.loses_last)),
        WEIGHTED_MEAN,
    ),
    *each("squared_error_{}_high_when_long", "bf16", scaled(squared_error, 1.005, LONG), SQUARED_ERROR),
    *each(
        "distances_{}_by_products_when_long",
        "f32",
        when_long(distances_by_products, distances),
        DISTANCES,
        sizes=DISTANCE_SIZES,
    ),
    *each("convolution_{}_tf32_when_deep", "f32", convolution_in_tf32_when_deep, CONVOLUTION),
]
