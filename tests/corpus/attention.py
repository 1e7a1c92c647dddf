"""Attention, plain and blocked as flash attention is, with and without the causal mask."""

import math
from functools import partial

import numpy as np

from . import parts
from .entries import each, scaled
from .parts import LOG2E, LONG, bf16, f16, unrounded

# The work grows with the square of n.
CAUSAL = {"n": (0, 2048)}


def key_count(q, k, v):
    return len(k)


def when_many_keys(wrong, sound):
    return lambda q, k, v: (wrong if len(k) >= LONG else sound)(q, k, v)


def query_blocks(q, k):
    """Few queries at a time, so that the scores stay small."""
    return parts.blocks(len(q), most=64, least=max(1, 2**20 // max(1, len(k))))


def masked(scores, queries, keys):
    seen = np.arange(keys.start, keys.stop) <= np.arange(queries.start, queries.stop)[:, None]
    return np.where(seen, scores, -np.inf)


def plain(q, k, v, causal=False, weight=unrounded, operand=unrounded, score=unrounded, exp=np.exp):
    o = np.empty_like(q)
    q, k, v = operand(q), operand(k), operand(v)
    for queries in query_blocks(q, k):
        scores = score(q[queries] @ k.T / math.sqrt(q.shape[1]))
        if causal:
            scores = masked(scores, queries, slice(0, len(k)))
        weights = exp(scores - scores.max(1, keepdims=True))
        o[queries] = weight(weights / weights.sum(1, keepdims=True)) @ v
    return o


def flash(q, k, v, causal=False, weight=unrounded, folded=None, running=unrounded, ignored_rise=0):
    """In powers of two, with weights that are rounded before they are normalised.

    With `folded`, the scale goes into q, which that function rounds. The output is not rescaled where the top rises by
    less than `ignored_rise`.
    """
    scale = LOG2E / math.sqrt(q.shape[1])
    if folded:
        q, scale = folded(q * scale), 1
    o = np.empty_like(q)
    for queries in query_blocks(q, k):
        top, total, mixed = q.dtype.type(-np.inf), 0, 0
        for keys in parts.blocks(len(k), most=8, least=16):
            scores = q[queries] @ k[keys].T * scale
            if causal:
                scores = masked(scores, queries, keys)
            higher = np.maximum(top, scores.max(1, keepdims=True))
            weights, rescale = np.exp2(scores - higher), np.exp2(top - higher)
            total = total * rescale + weights.sum(1, keepdims=True)
            mixed = running(mixed * np.where(higher - top < ignored_rise, 1, rescale) + weight(weights) @ v[keys])
            top = higher
        o[queries] = mixed / total
    return o


def loses_last_key(q, k, v):
    return plain(q, k[:-1], v[:-1])


def sees_one_padded_key(q, k, v):
    return plain(q, *(np.pad(rows, ((0, 1), (0, 0))) for rows in (k, v)))


def late_queries_miss_first_key(q, k, v):
    o = plain(q, k, v, causal=True)
    if len(q) > LONG // 2:
        o[LONG // 2 :] = plain(q[1:], k[1:], v[1:], causal=True)[LONG // 2 - 1 :]
    return o


flash_bf16 = partial(flash, weight=bf16)
flash_f16 = partial(flash, weight=f16)

SOUND = [
    *each("attention_{}_plain", "f32 f64", plain, "nn.attention"),
    *each("attention_{}_weights_rounded", "bf16", partial(plain, weight=bf16), "nn.attention"),
    *each(
        "attention_{}_stated_tf32",
        "f32",
        partial(plain, operand=parts.tf32, weight=parts.tf32),
        "nn.attention",
        operands="tf32",
    ),
    *each("attention_{}_flash", "bf16", flash_bf16, "nn.attention"),
    *each("attention_{}_flash_scale_in_q", "f16", partial(flash_f16, folded=unrounded), "nn.attention"),
    *each("attention_{}_flash_scale_in_q", "f32", partial(flash, folded=unrounded), "nn.attention"),
    *each(
        "attention_{}_flash_scaled_q_rounded", "bf16", partial(flash_bf16, folded=bf16), "nn.attention", compute="bf16"
    ),
    *each("causal_attention_{}_plain", "f32", partial(plain, causal=True), "nn.causal_attention", sizes=CAUSAL),
    *each("causal_attention_{}_flash", "bf16", partial(flash_bf16, causal=True), "nn.causal_attention", sizes=CAUSAL),
    *each("causal_attention_{}_flash", "f16", partial(flash_f16, causal=True), "nn.causal_attention", sizes=CAUSAL),
]

WRONG = [
    *each("attention_{}_flash_high", "bf16", scaled(flash_bf16, 1.005), "nn.attention"),
    *each("attention_{}_flash_low_when_long", "f16", scaled(flash_f16, 0.998, LONG, key_count), "nn.attention"),
    *each("attention_{}_high_when_long", "f32", scaled(plain, 1 + 2e-5, LONG, key_count), "nn.attention"),
    *each("attention_{}_loses_last_key_when_long", "f16", when_many_keys(loses_last_key, plain), "nn.attention"),
    *each(
        "attention_{}_sees_a_padded_key_when_long", "f32", when_many_keys(sees_one_padded_key, plain), "nn.attention"
    ),
    *each(
        "attention_{}_stale_rescale_when_long",
        "bf16",
        when_many_keys(partial(flash_bf16, ignored_rise=0.25), flash_bf16),
        "nn.attention",
    ),
    *each(
        "attention_{}_11_bit_weights_when_long",
        "f32",
        when_many_keys(partial(flash, weight=parts.tf32), flash),
        "nn.attention",
    ),
    *each(
        "attention_{}_bf16_accumulator_when_long",
        "f16",
        when_many_keys(partial(flash_f16, running=bf16), flash_f16),
        "nn.attention",
    ),
    *each("attention_{}_bf16_scores", "f16", partial(plain, score=bf16), "nn.attention"),
    *each("attention_{}_linear_exp", "f16", partial(plain, exp=parts.taylor_exp(1)), "nn.attention"),
    *each(
        "causal_attention_{}_late_queries_miss_first_key",
        "f16",
        late_queries_miss_first_key,
        "nn.causal_attention",
        sizes=CAUSAL,
    ),
    *each(
        "causal_attention_{}_flash_low",
        "bf16",
        scaled(partial(flash_bf16, causal=True), 0.99),
        "nn.causal_attention",
        sizes=CAUSAL,
    ),
]
