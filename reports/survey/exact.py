"""Exact values from mpmath, which shares no code with the gate's references."""

import math
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np

# Enough for what cancels at the double nearest to a zero.
mpmath.mp.prec = 200

# Functions for which the gate has no built-in formula.
OWN_FORMULAS = {
    "own.digamma": "y = digamma(x)\nrequire abs(x) <= 2^50",
    "own.erfinv": "y = erfinv(x)\nrequire abs(x) <= 1",
    "own.i0": "y = i0(x)",
    "own.logit": "y = log(x / (1 - x))\nrequire 0 <= x <= 1",
    "own.sigmoid": "y = 1 / (1 + exp(-x))",
}
IN_ULPS = "\nmeasure ulps\nbudget 4"


def _norm(*values: Any) -> Any:
    return mpmath.sqrt(mpmath.fsum(value**2 for value in values))


# The others have the same name in mpmath.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
    "exp2": lambda x: mpmath.power(2, x),
    "exp10": lambda x: mpmath.power(10, x),
    "gelu": lambda x: x * mpmath.ncdf(x),
    "i0": lambda x: mpmath.besseli(0, x),
    "lgamma": lambda x: mpmath.loggamma(x).real,
    "log2": lambda x: mpmath.log(x, 2),
    "logit": lambda x: mpmath.log(x / (1 - x)),
    "norm": _norm,
    "nrm2": _norm,
    "pow": mpmath.power,
    "silu": lambda x: x * mpmath.sigmoid(x),
    "softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "tgamma": mpmath.gamma,
    "y0": lambda x: mpmath.bessely(0, x),
    "y1": lambda x: mpmath.bessely(1, x),
}


def function_of(formula: str) -> Callable[..., Any]:
    name = formula.partition(".")[2]
    return FUNCTIONS.get(name) or getattr(mpmath, name)


def real_value(function: Callable[..., Any], inputs: tuple[float, ...]) -> Any:
    """NaN where the function has no real value."""
    try:
        value = mpmath.mpmathify(function(*map(mpmath.mpf, inputs)))
    except (ValueError, ZeroDivisionError):
        return mpmath.nan
    return value.real if value.imag == 0 else mpmath.nan


def ulps_between(got: float, exact: Any, number_format: str) -> float:
    limits = np.finfo({"f64": "float64", "f32": "float32"}[number_format])
    if abs(exact) > float(limits.max):
        exact = mpmath.sign(exact) * mpmath.inf
    if not (math.isfinite(got) and mpmath.isfinite(exact)):
        return 0 if got == exact or (math.isnan(got) and mpmath.isnan(exact)) else math.inf
    exponent = max(mpmath.frexp(exact)[1] - 1, limits.minexp) if exact else limits.minexp
    return float(mpmath.ldexp(abs(got - exact), limits.nmant - exponent))
