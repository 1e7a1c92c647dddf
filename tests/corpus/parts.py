"""Roundings, orders of adding and cheap functions, from which the kernels are put together.

An order of adding reduces the last axis, in the array's own type. No loop takes more than 64 steps at any length.
"""

import math

import ml_dtypes
import numpy as np

BF16 = ml_dtypes.bfloat16
LOG2E = math.log2(math.e)

# The lengths at which faults set in. A worst-case bound is already wide there.
LONG = 1024
LONGER = 4096


# Roundings. Each keeps the array's type.


def unrounded(x):
    return x


def bf16(x):
    return x.astype(BF16).astype(x.dtype)


def f16(x):
    return x.astype(np.float16).astype(x.dtype)


def keep_bits(x, bits, truncate=False):
    """Shortens the significand but not the exponent, so that a loss of digits brings no overflow with it."""
    x = np.asarray(x)
    dropped = np.finfo(x.dtype).nmant + 1 - bits
    pattern = x.view(f"u{x.itemsize}")
    if not truncate:
        pattern = pattern + (1 << (dropped - 1))
    return np.asarray(pattern >> dropped << dropped).view(x.dtype)


def tf32(x):
    return keep_bits(x, 11)


def tf32_truncated(x):
    return keep_bits(x, 11, truncate=True)


def bf16_truncated(x):
    return keep_bits(x, 8, truncate=True)


def f32_digits(x):
    return keep_bits(x, 24)


def truncating_store(x, dtype):
    return keep_bits(x, ml_dtypes.finfo(dtype).nmant + 1, truncate=True).astype(dtype)


# Blocks.


def blocks(length, most=16, least=1):
    """At most `most` slices that cover the length. They grow with it."""
    width = max(least, -(-length // most))
    return [slice(start, min(start + width, length)) for start in range(0, length, width)]


def folded(x, width):
    """Splits the last axis into rows of `width`, padded with zeros. A short axis makes one short row."""
    *outer, length = x.shape
    width = max(1, min(width, length))
    rows = -(-length // width)
    padded = np.zeros((*outer, rows * width), x.dtype)
    padded[..., :length] = x
    return padded.reshape(*outer, rows, width)


# Sound orders of adding.


def library(x):
    return x.sum(-1)


def sequential(x):
    if x.shape[-1] > 4:
        return np.add.accumulate(x, -1)[..., -1]
    # NumPy is slow to accumulate many short rows.
    return sum(np.moveaxis(x, -1, 0), np.zeros(x.shape[:-1], x.dtype))


def backwards(x):
    return sequential(x[..., ::-1])


def pairwise(x):
    while x.shape[-1] > 1:
        pairs = folded(x, 2)
        x = pairs[..., 0] + pairs[..., 1]
    return sequential(x)


def lanes(width):
    return lambda x: pairwise(sequential(folded(x, width).swapaxes(-1, -2)))


def blocked(width):
    return lambda x: sequential(sequential(folded(x, width)))


def compensated(x):
    """Sum2 of Ogita, Rump and Oishi: the error of each addition is found exactly, and added at the end."""
    running = np.add.accumulate(x, -1)
    before, after, term = running[..., :-1], running[..., 1:], x[..., 1:]
    taken = after - before
    return sequential(x) + sequential((before - (after - taken)) + (term - taken))


def accumulator(dtype, width=1):
    """Running sums in another type. Whether that is sound depends on what the entry states."""
    return lambda x: lanes(width)(x.astype(dtype)).astype(x.dtype)


def mean(x, add=library):
    return add(x) / x.shape[-1]


def welford(x):
    """The mean and the variance, by Welford's update in each lane and Chan's merge of the lanes."""
    steps = blocks(x.shape[-1], most=32)
    centre = x[..., steps[0]].copy()
    squares = np.zeros_like(centre)
    count = np.ones(centre.shape[-1], x.dtype)
    for step in steps[1:]:
        live = np.s_[..., : step.stop - step.start]
        count[live] += 1
        delta = x[..., step] - centre[live]
        centre[live] += delta / count[live]
        squares[live] += delta * (x[..., step] - centre[live])
    while len(count) > 1:
        merged = len(count) // 2
        kept = len(count) - merged
        low, high = np.s_[..., :merged], np.s_[..., kept:]
        share = count[high] / (count[low] + count[high])
        delta = centre[high] - centre[low]
        squares[low] += squares[high] + delta * delta * (count[low] * share)
        centre[low] += delta * share
        count[low] += count[high]
        centre, squares, count = centre[..., :kept], squares[..., :kept], count[:kept]
    return centre[..., 0], squares[..., 0] / x.shape[-1]


def two_pass(x, add=library):
    centre = mean(x, add)
    return centre, mean(np.square(x - centre[..., None]), add)


# Faulty parts.


def when_long(wrong, sound=library, start=LONG):
    """Chooses by the length of the first argument's last axis."""
    return lambda x, *rest: (wrong if x.shape[-1] >= start else sound)(x, *rest)


def loses_last(x):
    return library(x[..., :-1])


def doubles_middle(x):
    return library(x) + x[..., x.shape[-1] // 2]


def narrow_partials(narrow, width=256):
    return lambda x: library(narrow(library(folded(x, width))))


def one_pass(x):
    centre = mean(x)
    return centre, np.maximum(mean(x * x) - centre * centre, 0)


def one_too_few(x):
    centre = mean(x)
    return centre, library(np.square(x - centre[..., None])) / (x.shape[-1] - 1)


def taylor_exp(degree):
    """Its relative error reaches 6e-2 at degree 1, 8e-4 at degree 3, and 6e-5 at degree 4."""

    def exp(x):
        # The clip keeps a mask of -inf from becoming NaN.
        power = np.clip(x * LOG2E, -2000, 2000)
        whole = np.rint(power)
        rest = (power - whole) / LOG2E
        series = np.ones_like(x)
        for order in range(degree, 0, -1):
            series = 1 + series * rest / order
        return np.ldexp(series, whole.astype(np.int32))

    return exp


def rsqrt(x):
    return 1 / np.sqrt(x)


def bit_trick_rsqrt(x):
    """In f32. One Newton step leaves it up to 0.18 % low."""
    guess = (np.uint32(0x5F3759DF) - (x.view(np.uint32) >> 1)).view(np.float32)
    return guess * (1.5 - 0.5 * x * guess * guess)
