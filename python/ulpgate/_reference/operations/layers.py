"""Softmax, the norms and attention, each with the gradient that a fused kernel computes."""

import math
from collections.abc import Sequence
from typing import Any

from ulpgate._errors import UsageError
from ulpgate._reference.algebra import at_least
from ulpgate._reference.arrays import FORMAT, Array, Operand, alias, kept, replaced, rounded
from ulpgate._reference.elements import is_narrow
from ulpgate._reference.operations.layout import Size, repeat_each, reshape, transpose
from ulpgate._reference.operations.products import matmul
from ulpgate._reference.operations.reductions import extreme, mean, through_the_top, total
from ulpgate._reference.operations.table import Nature, row
from ulpgate._reference.pointwise import call, where, with_slope
from ulpgate._reference.terms import whole
from ulpgate._reference.trace import current, sizes
from ulpgate._reference.wholes import example_value, quotient

RANDOM = "the reference draws random numbers, so it has no one answer; pass those in as arguments, or call eval()"
EPSILONS = {"f64": 2.0**-52}


@row(Nature.COMPUTES, "softmax _softmax special_softmax")
def softmax(x: Array, dim: int, half_to_float: bool = False) -> Array:
    weights = call("exp", x).named("exp")
    result = weights / total(weights, dim, True).named("total")
    result.limits, is_stored_narrow = (0, 1), is_narrow(current().element)

    def gradient(g: Array, y: Array) -> Array:
        # Flash attention takes the sum of y * g from the product that y feeds, whose result it has kept.
        row_term = g.row_term(x.axis(dim)) if g.row_term else None
        plain = y * (g - (row_term or total(y * g, dim, True).named("row_term")))
        return plain if row_term or is_stored_narrow else through_the_top(x, dim, plain)

    return with_slope(result, x, gradient)


def log_softmax(x: Array, dim: int) -> Array:
    top = extreme(True, x, dim, True).named("top")
    result = (x - top) - kept(call("log", kept(total(call("exp", x - top), dim, True)))).named("log_total")
    result.limits = x - top
    return with_slope(result, x, lambda g, y: g - call("exp", y) * total(g, dim, True))


@row(Nature.COMPUTES, "log_softmax _log_softmax special_log_softmax")
def _log_softmax_alone(x: Array, dim: int, half_to_float: bool = False) -> Array:
    return log_softmax(x if is_narrow(current().element) else alias(x, lambda g: [through_the_top(x, dim, g)]), dim)


def standardised(x: Array, dims: Sequence[int], eps: Operand, centres: bool = True) -> Array:
    centre = mean(x, dims, True).named("mean") if centres else 0
    deviation = call("sqrt", mean((x - centre) ** 2, dims, True) + eps).named("deviation")
    unit = (x - centre) / deviation
    unit.limits = -(2.0**15), 2.0**15

    def gradient(g: Array, _: Array) -> Array:
        along = unit * mean(g * unit, dims, True).named("along")
        return (g - (mean(g, dims, True).named("grad_mean") + along if centres else along)) / deviation

    return with_slope(unit, x, gradient)


def _affine(x: Array, weight: Array | None, bias: Array | None) -> Array:
    """In 16 bits, the usual forms round after each step."""
    x = x if weight is None else kept(x) * weight
    return x if bias is None else kept(x) + bias


def _last_axes(x: Array, shape: Sequence[Size]) -> list[int]:
    for extent, wanted in zip(x.shape[-len(shape) :], shape, strict=True):
        sizes().tie(extent, whole(wanted))
    return list(range(-len(shape), 0))


@row(Nature.NORMALISES, "layer_norm")
def layer_norm(
    x: Array, shape: Sequence[Size], weight: Any = None, bias: Any = None, eps: float = 1e-5, *_: Any
) -> Array:
    return _affine(standardised(x, _last_axes(x, shape), eps), weight, bias)


@row(Nature.NORMALISES, "rms_norm")
def rms_norm(x: Array, shape: Sequence[Size], weight: Array | None = None, eps: float | None = None) -> Array:
    eps = EPSILONS.get(current().element, 2.0**-23) if eps is None else eps
    return _affine(standardised(x, _last_axes(x, shape), eps, centres=False), weight, None)


def _by_channel(x: Array, *arrays: Array | None) -> list[Any]:
    return [array and reshape(array, [x.shape[1], *[1] * (x.rank - 2)]) for array in arrays]


@row(Nature.NORMALISES, "group_norm")
def group_norm(x: Array, groups: Size, weight: Any = None, bias: Any = None, eps: float = 1e-5, *_: Any) -> Array:
    grouped = reshape(x, replaced(x.shape, 1, groups, quotient(x.shape[1], groups)))
    unit = standardised(grouped, range(2, grouped.rank), eps)
    return _affine(reshape(unit, x.shape), *_by_channel(x, weight, bias))


def _channel_norm(x: Array, first: list[int], arrays: Sequence[Any], uses_input: bool, eps: float) -> Array:
    weight, bias, centre, variance = _by_channel(x, *arrays)
    unit = (
        standardised(x, [*first, *range(2, x.rank)], eps) if uses_input else (x - centre) / call("sqrt", variance + eps)
    )
    return _affine(unit, weight, bias)


row(Nature.NORMALISES, "batch_norm")(lambda x, *rest: _channel_norm(x, [0], rest[:4], rest[4], rest[6]))
row(Nature.NORMALISES, "instance_norm")(lambda x, *rest: _channel_norm(x, [], rest[:4], rest[4], rest[6]))


@row(Nature.RESHAPES, "dropout feature_dropout alpha_dropout")
def dropout(x: Array, p: float, train: bool) -> Array:
    if train and p:
        raise UsageError(RANDOM)
    return alias(x)


@row(Nature.COMPUTES, "scaled_dot_product_attention")
def attention(
    q: Array,
    k: Array,
    v: Array,
    attn_mask: Array | None = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Array:
    if enable_gqa and example_value(q.shape[-3]) != example_value(k.shape[-3]):
        sizes().tie(k.shape[-3], v.shape[-3])
        k, v = (repeat_each(x, quotient(q.shape[-3], k.shape[-3]), -3) for x in (k, v))
    products = matmul(q, transpose(k, -1, -2))
    scores = (products / call("sqrt", q.shape[-1]) if scale is None else products * scale).named("scores")
    if is_causal:
        attn_mask = Array(scores.shape[-2:], "bool", at_least, is_view=True)
    if attn_mask:
        scores = where(attn_mask, scores, -math.inf) if attn_mask.kind == "bool" else scores + attn_mask
    return matmul(dropout(rounded(softmax(scores, -1).named("weights"), FORMAT), dropout_p, True), v)
