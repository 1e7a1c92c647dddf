"""Softmax, logsumexp, log_softmax and cross-entropy."""

from functools import partial

import numpy as np

from . import parts
from .entries import each, scaled
from .parts import LOG2E, LONG, LONGER, bf16, lanes, library, sequential, when_long


def row_top(x):
    """A row that is all masked gets a finite top, so that its exponentials are 0 and not NaN."""
    return np.maximum(x.max(1, keepdims=True), -(2.0**16))


def shifted_total(x, add=library):
    top = row_top(x)
    return top, add(np.exp(x - top))[:, None]


def online_total(x, ignored_rise=0):
    """The total is not rescaled where the top rises by less than `ignored_rise`."""
    top = row_top(x[:, :1])
    total = np.zeros_like(top)
    for block in parts.blocks(x.shape[1], least=8):
        higher = np.maximum(top, row_top(x[:, block]))
        rescale = np.where(higher - top < ignored_rise, 1, np.exp(top - higher))
        total = total * rescale + library(np.exp(x[:, block] - higher))[:, None]
        top = higher
    return top, total


def softmax(x, add=library, exp=np.exp):
    weights = exp(x - row_top(x))
    return weights / add(weights)[:, None]


def online_softmax(x, ignored_rise=0):
    top, total = online_total(x, ignored_rise)
    return np.exp(x - top) / total


def softmax_by_reciprocal(x):
    weights = np.exp(x - row_top(x))
    return weights * (1 / lanes(32)(weights))[:, None]


def softmax_by_exp2(x, log2e=LOG2E):
    return softmax(x, parts.pairwise, lambda shifted: np.exp2(shifted * log2e))


def softmax_with_log2e_folded_first(x):
    powers = x * LOG2E
    weights = np.exp2(powers - row_top(powers))
    return weights / library(weights)[:, None]


def softmax_in_bf16_steps(x):
    weights = bf16(np.exp(bf16(x - row_top(x))))
    return weights / bf16(library(weights))[:, None]


def logsumexp(x, totals=shifted_total):
    top, total = totals(x)
    return (top + np.log(total))[:, 0]


def log_softmax(x, add=library):
    top, total = shifted_total(x, add)
    return (x - top) - np.log(total)


def cross_entropy(x, label, add=library):
    top, total = shifted_total(x, add)
    return (np.log(total) - (np.take_along_axis(x, label[:, None], 1) - top))[:, 0]


def cross_entropy_by_logsumexp(x, label):
    return logsumexp(x, online_total) - x[np.arange(len(x)), label]


SOUND = [
    *each("softmax_{}_sequential", "f32 f64 bf16", partial(softmax, add=sequential), "nn.softmax"),
    *each("softmax_{}_online", "f32 f16", online_softmax, "nn.softmax"),
    *each("softmax_{}_by_reciprocal", "f32", softmax_by_reciprocal, "nn.softmax"),
    *each("softmax_{}_by_exp2", "f32", softmax_by_exp2, "nn.softmax"),
    *each("softmax_{}_log2e_folded_first", "f32 bf16", softmax_with_log2e_folded_first, "nn.softmax"),
    *each("softmax_{}_op_by_op", "bf16", softmax_in_bf16_steps, "nn.softmax", compute="bf16"),
    *each(
        "logsumexp_{}_8_lanes", "f32", partial(logsumexp, totals=partial(shifted_total, add=lanes(8))), "nn.logsumexp"
    ),
    *each("logsumexp_{}_online", "f64", partial(logsumexp, totals=online_total), "nn.logsumexp"),
    *each("log_softmax_{}_backwards", "f32 bf16", partial(log_softmax, add=parts.backwards), "nn.log_softmax"),
    *each("cross_entropy_{}_blocked", "f32", partial(cross_entropy, add=parts.blocked(128)), "nn.cross_entropy"),
    *each("cross_entropy_{}_by_logsumexp", "f16", cross_entropy_by_logsumexp, "nn.cross_entropy"),
]

WRONG = [
    *each(
        "softmax_{}_loses_last_when_long",
        "f32",
        partial(softmax, add=when_long(parts.loses_last, start=LONGER)),
        "nn.softmax",
    ),
    *each(
        "softmax_{}_stale_rescale_when_long",
        "f32 bf16",
        when_long(partial(online_softmax, ignored_rise=0.125), online_softmax),
        "nn.softmax",
    ),
    *each(
        "softmax_{}_cubic_exp_when_long",
        "f32",
        when_long(partial(softmax, exp=parts.taylor_exp(3)), softmax, LONGER),
        "nn.softmax",
    ),
    *each("softmax_{}_linear_exp", "bf16", partial(softmax, exp=parts.taylor_exp(1)), "nn.softmax"),
    *each(
        "softmax_{}_short_log2e_when_long",
        "f32",
        when_long(partial(softmax_by_exp2, log2e=1.443), softmax_by_exp2),
        "nn.softmax",
    ),
    *each(
        "softmax_{}_bf16_accumulator_when_long",
        "bf16",
        partial(softmax, add=when_long(parts.accumulator(parts.BF16, 4))),
        "nn.softmax",
    ),
    *each("softmax_{}_low_when_long", "f64", scaled(softmax, 1 - 1e-13, LONG), "nn.softmax"),
    *each("softmax_{}_truncating_store", "bf16", softmax, "nn.softmax", store=parts.truncating_store),
    *each(
        "logsumexp_{}_doubles_middle_when_long",
        "f32",
        partial(logsumexp, totals=partial(shifted_total, add=when_long(parts.doubles_middle))),
        "nn.logsumexp",
    ),
    *each(
        "log_softmax_{}_bf16_partials_when_long",
        "f32",
        partial(log_softmax, add=when_long(parts.narrow_partials(bf16))),
        "nn.log_softmax",
    ),
    *each("cross_entropy_{}_high_when_long", "f32", scaled(cross_entropy, 1 + 2e-5, LONGER), "nn.cross_entropy"),
]
