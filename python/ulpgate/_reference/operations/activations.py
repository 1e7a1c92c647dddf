"""The activations of neural networks, each spelled as PyTorch computes it."""

import math
from typing import Any

from ulpgate._reference.arrays import Array, Operand, replaced
from ulpgate._reference.operations.arithmetic import choose, clamp, compare
from ulpgate._reference.operations.layout import chunk, reshape
from ulpgate._reference.operations.table import Nature, row, rows
from ulpgate._reference.pointwise import call, where, with_slope
from ulpgate._reference.trace import sizes
from ulpgate._reference.wholes import quotient

SELU_ALPHA, SELU_SCALE = 1.6732632423543772, 1.0507009873554805


@row(Nature.COMPUTES, "sigmoid special_expit")
def sigmoid(x: Array) -> Array:
    return with_slope(1 / (1 + call("exp", -x)), x, lambda g, y: g * y * (1 - y))


def _softplus(x: Array) -> Array:
    y = call("log1p", call("exp", x))
    y.limits = x
    return with_slope(y, x, lambda g, _: g * sigmoid(x))


@row(Nature.COMPUTES, "softplus")
def softplus(x: Array, beta: Operand = 1, threshold: Operand = 20) -> Array:
    return where(x * beta > threshold, x, _softplus(x * beta) / beta)


@row(Nature.COMPUTES, "gelu")
def gelu(x: Array, approximate: str = "none") -> Array:
    if approximate == "tanh":
        return 0.5 * x * (1 + call("tanh", call("sqrt", 2 / math.pi) * (x + 0.044715 * x**3)))
    return 0.5 * x * (1 + call("erf", x / call("sqrt", 2)))


@row(Nature.COMPUTES, "elu")
def elu(x: Array, alpha: Any = 1, scale: Any = 1, input_scale: Any = 1) -> Array:
    return scale * where(x > 0, x, alpha * call("expm1", x * input_scale))  # type: ignore[no-any-return]


@row(Nature.COMPUTES, "prelu")
def prelu(x: Array, weight: Array) -> Array:
    return where(x > 0, x, x * reshape(weight, replaced([1] * x.rank, min(x.rank - 1, 1), -1)[: x.rank]))


@row(Nature.COMPUTES, "glu")
def glu(x: Array, dim: int = -1) -> Array:
    sizes().tie(x.shape[dim], 2 * quotient(x.shape[dim], 2))
    a, b = chunk(x, 2, dim)
    return a * sigmoid(b)


rows(
    Nature.COMPUTES,
    {
        "silu": lambda x: x * sigmoid(x),
        "mish": lambda x: x * call("tanh", _softplus(x)),
        "log_sigmoid": lambda x: -_softplus(-x),
        "leaky_relu": lambda x, negative_slope=0.01: where(x > 0, x, x * negative_slope),
        "selu": lambda x: elu(x, SELU_ALPHA, SELU_SCALE),
        "celu": lambda x, alpha=1: elu(x, alpha, 1, 1 / alpha),
        "hardsigmoid": lambda x: call("min", call("max", x + 3, 0), 6) / 6,
        "hardswish": lambda x: x * call("min", call("max", x + 3, 0), 6) / 6,
        "softshrink": lambda x, lambd=0.5: x - clamp(x, -lambd, lambd),
        "logit": lambda x, eps=None: (lambda p: call("log", p / (1 - p)))(x if eps is None else clamp(x, eps, 1 - eps)),
    },
)
rows(
    Nature.CHOOSES,
    {
        "relu": lambda x: call("max", x, 0),
        "relu6": lambda x: clamp(x, 0, 6),
        "hardtanh": lambda x, min_val=-1, max_val=1: clamp(x, min_val, max_val),
        "hardshrink": lambda x, lambd=0.5: where(compare("<", lambd, call("abs", x)), x, 0),
        "threshold": lambda x, threshold, value: choose(compare("<", threshold, x), x, value),
    },
)
