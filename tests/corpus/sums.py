"""Sums, means, variances, lengths of vectors, dot products and scans."""

from functools import partial

import numpy as np

from . import parts
from .entries import each, scaled
from .parts import BF16, LONG, LONGER, blocked, lanes, library, pairwise, sequential, when_long

SMALL_SUM = "in x[n]; out result; require n <= 8192, abs(x) <= 4; result = sum(i < n: x[i])"


def mean_of_scaled_terms(x):
    return lanes(8)(x * (1 / x.dtype.type(len(x))))


def running_mean(x):
    return parts.welford(x)[0]


def variance(x, moments=parts.two_pass):
    return moments(x)[1]


def corrected_variance(x):
    centred = x - parts.mean(x)
    return np.maximum(parts.mean(centred * centred) - np.square(parts.mean(centred)), 0)


def norm(x, add=library):
    return np.sqrt(add(x * x))


def norm_over_largest(x):
    largest = np.abs(x).max(initial=0)
    return largest * norm(x / largest, lanes(4)) if largest else largest


def norm_over_power_of_two(x):
    exponent = np.frexp(np.abs(x).max(initial=0))[1]
    return np.ldexp(norm(np.ldexp(x, -exponent), sequential), exponent)


def asum(x, add=library):
    return add(np.abs(x))


def dot(x, y, add=library, operand=parts.unrounded):
    return add(operand(x) * operand(y))


def signs_apart(x):
    return sequential(np.maximum(x, 0)) + sequential(np.minimum(x, 0))


def scan(x):
    return np.add.accumulate(x)


def hillis_steele_scan(x):
    reach = 1
    while reach < len(x):
        x = np.concatenate([x[:reach], x[reach:] + x[:-reach]])
        reach *= 2
    return x


def blocked_scan(x, carry=parts.unrounded, last=-1):
    """`last` is the place in each block from which its total is read."""
    local = np.add.accumulate(parts.folded(x, 128), 1)
    if len(local) > 1:
        local[1:] += carry(scan(local[:-1, last]))[:, None]
    return local.ravel()[: len(x)]


def scan_in_bf16(x):
    return scan(x.astype(BF16))


SOUND = [
    *each("sum_{}_sequential", "f32 f64 bf16", sequential, "array.sum"),
    *each("sum_{}_backwards", "f32", parts.backwards, "array.sum"),
    *each("sum_{}_sorted", "f32", lambda x: sequential(np.sort(x)), "array.sum"),
    *each("sum_{}_largest_first", "f32", lambda x: sequential(x[np.argsort(-np.abs(x))]), "array.sum"),
    *each("dot_{}_signs_apart", "f32", partial(dot, add=signs_apart), "blas.dot"),
    *each("sum_{}_4_lanes", "f32", lanes(4), "array.sum"),
    *each("sum_{}_64_lanes", "f16", lanes(64), "array.sum"),
    *each("sum_{}_pairwise", "f32", pairwise, "array.sum"),
    *each("sum_{}_blocked", "f32", blocked(256), "array.sum"),
    *each("sum_{}_compensated", "f32", parts.compensated, "array.sum"),
    *each("sum_{}_stated_f16_accumulator", "f16", parts.accumulator(np.float16), SMALL_SUM, accumulate="f16"),
    *each("sum_{}_stated_bf16_lanes", "bf16", parts.accumulator(BF16, 8), SMALL_SUM, accumulate="bf16"),
    *each("mean_{}_16_lanes", "bf16", partial(parts.mean, add=lanes(16)), "array.mean"),
    *each("mean_{}_terms_scaled_first", "f32", mean_of_scaled_terms, "array.mean"),
    *each("mean_{}_running", "f32", running_mean, "array.mean"),
    *each(
        "variance_{}_two_pass",
        "f32",
        partial(variance, moments=partial(parts.two_pass, add=sequential)),
        "array.variance",
    ),
    *each("variance_{}_corrected_two_pass", "f32", corrected_variance, "array.variance"),
    *each("variance_{}_welford", "f32 f64", partial(variance, moments=parts.welford), "array.variance"),
    *each("norm_{}_32_lanes", "f16", partial(norm, add=lanes(32)), "array.norm"),
    *each("nrm2_{}_over_largest", "f32", norm_over_largest, "blas.nrm2"),
    *each("nrm2_{}_over_power_of_two", "f64", norm_over_power_of_two, "blas.nrm2"),
    *each("asum_{}_backwards", "f32", partial(asum, add=parts.backwards), "blas.asum"),
    *each("dot_{}_sequential", "f32", partial(dot, add=sequential), "blas.dot"),
    *each("dot_{}_8_lanes", "f64 bf16", partial(dot, add=lanes(8)), "blas.dot"),
    *each("cumsum_{}_sequential", "f32 bf16", scan, "array.cumsum"),
    *each("cumsum_{}_hillis_steele", "f32", hillis_steele_scan, "array.cumsum"),
    *each("cumsum_{}_blocked", "f32 f64", blocked_scan, "array.cumsum"),
]

WRONG = [
    *each("sum_{}_loses_last_when_long", "f32 bf16", when_long(parts.loses_last), "array.sum"),
    *each("sum_{}_doubles_middle_when_long", "f32", when_long(parts.doubles_middle, start=LONGER), "array.sum"),
    *each("sum_{}_f16_accumulator_when_long", "f16", when_long(parts.accumulator(np.float16)), SMALL_SUM),
    *each("sum_{}_bf16_accumulator_when_long", "bf16", when_long(parts.accumulator(BF16)), "array.sum"),
    *each(
        "sum_{}_11_bit_partials_when_long",
        "f32",
        when_long(parts.narrow_partials(parts.tf32), start=LONGER),
        "array.sum",
    ),
    *each("sum_{}_24_bit_partials_when_long", "f64", when_long(parts.narrow_partials(parts.f32_digits)), "array.sum"),
    *each("sum_{}_low_when_long", "f32", scaled(library, 1 - 2e-5, LONG), "array.sum"),
    *each("sum_{}_high_when_long", "f64", scaled(library, 1 + 1e-13, LONGER), "array.sum"),
    *each(
        "mean_{}_over_one_too_few_when_long",
        "f32",
        when_long(lambda x: library(x) / (len(x) - 1), parts.mean, LONGER),
        "array.mean",
    ),
    *each("mean_{}_truncating_store", "bf16", parts.mean, "array.mean", store=parts.truncating_store),
    *each(
        "variance_{}_one_too_few_when_long",
        "f32",
        when_long(partial(variance, moments=parts.one_too_few), variance, LONGER),
        "array.variance",
    ),
    *each(
        "variance_{}_one_pass_when_long",
        "f32 f64",
        when_long(partial(variance, moments=parts.one_pass), variance),
        "array.variance",
    ),
    *each("norm_{}_loses_last_when_long", "f32", partial(norm, add=when_long(parts.loses_last)), "array.norm"),
    *each("norm_{}_high_when_long", "f16", scaled(norm, 1.002, LONG), "array.norm"),
    *each("asum_{}_low_when_long", "f64", scaled(asum, 1 - 1e-13, LONG), "blas.asum"),
    *each("dot_{}_tf32_when_long", "f32", when_long(partial(dot, operand=parts.tf32), dot, LONGER), "blas.dot"),
    *each(
        "dot_{}_doubles_middle_when_long",
        "f16",
        partial(dot, add=when_long(parts.doubles_middle, start=LONGER)),
        "blas.dot",
    ),
    *each(
        "cumsum_{}_11_bit_carry_when_long",
        "f32",
        when_long(partial(blocked_scan, carry=parts.tf32), scan, LONGER),
        "array.cumsum",
    ),
    *each(
        "cumsum_{}_carry_loses_a_term_when_long",
        "f32",
        when_long(partial(blocked_scan, last=-2), scan, LONGER),
        "array.cumsum",
    ),
    *each("cumsum_{}_bf16_accumulator_when_long", "bf16", when_long(scan_in_bf16, scan), "array.cumsum"),
]
