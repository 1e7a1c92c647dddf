"""Arithmetic, comparisons, bit operations and mathematical functions."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ulpgate._reference.arrays import Array, Operand, kept, kept_number, lifted, undefined, widest_kind
from ulpgate._reference.operations.table import Nature, row, rows
from ulpgate._reference.pointwise import call, where, with_rounded_slope
from ulpgate._reference.terms import as_number
from ulpgate._reference.trace import current

# Autograd rounds the gradients of the first only once.
FUSED_FUNCTIONS = "sqrt exp log tanh"
FUNCTIONS = """rsqrt cbrt exp2 expm1 log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh asinh acosh atanh hypot erf
    erfc erfinv lgamma tgamma digamma i0 i1 j0 j1 y0 y1 k0 k1"""


def _kind(*operands: Operand) -> str:
    return widest_kind(list(map(lifted, operands)))


def _by_kind(of_flags: str, of_numbers: str) -> Callable[[Operand, Operand], Array]:
    return lambda a, b: call(of_flags if _kind(a, b) == "bool" else of_numbers, a, b)


def _scaled(b: Operand, alpha: Any) -> Operand:
    return b if isinstance(alpha, int) and alpha == 1 else kept(call("*", kept_number(alpha), b))


def _rounding_numbers(function: Callable[..., Array]) -> Callable[..., Array]:
    """On the CPU, PyTorch converts these operations' numbers to a narrow type, though not those of a product."""
    return lambda a, b, *rest, **keywords: function(kept_number(a), kept_number(b), *rest, **keywords)


def _whole_division(op: str, a: Operand, b: Operand) -> Array:
    divisor = lifted(b)
    return where(call("==", divisor, 0), undefined("int"), call(op, a, divisor))


def floor_divide(a: Operand, b: Operand) -> Array:
    return call("floor", call("/", a, b)) if _kind(a, b) == "float" else _whole_division("//", a, b)


def sign(x: Operand) -> Array:
    return where(call("<", 0, x), 1, where(call("<", x, 0), -1, 0))


@row(Nature.COMPUTES, "div divide true_divide")
def divide(a: Operand, b: Operand, rounding_mode: str | None = None) -> Array:
    if rounding_mode != "trunc":
        return floor_divide(a, b) if rounding_mode else call("/", a, b)
    if _kind(a, b) == "float":
        return call("trunc", kept(call("/", a, b)))
    return sign(a) * sign(b) * floor_divide(call("abs", a), call("abs", b))


@row(Nature.COMPUTES, "remainder")
@_rounding_numbers
def remainder(a: Operand, b: Operand) -> Array:
    if _kind(a, b) != "float":
        return _whole_division("%", a, b)
    rest = call("fmod", a, b)
    return where(sign(rest) * sign(b) < 0, rest + b, rest)


@row(Nature.COMPUTES, "fmod")
@_rounding_numbers
def _fmod(a: Operand, b: Operand) -> Array:
    return call("fmod", a, b) if _kind(a, b) == "float" else a - b * divide(a, b, "trunc")


@row(Nature.COMPUTES, "pow")
@_rounding_numbers
def power(a: Operand, b: Operand) -> Array:
    special = {0.5: "sqrt", -0.5: "rsqrt"}
    result = call(special[b], a) if isinstance(b, float) and b in special else call("^", a, b)
    return result if b in (1, 2) else with_rounded_slope(result)


def _logical(op: str, a: Operand, b: Operand) -> Array:
    return call(op, *(x if _kind(x) == "bool" else call("!=", x, 0) for x in (a, b)))


@row(Nature.CHOOSES, "where.self where.ScalarSelf where.ScalarOther where.Scalar")
def choose(condition: Array, yes: Operand, no: Operand) -> Array:
    return where(condition, kept_number(yes), kept_number(no))


def compare(op: str, a: Operand, b: Operand) -> Array:
    return call(op, kept_number(a), kept_number(b))


@row(Nature.CHOOSES, "clamp clip")
def clamp(x: Array, min: Operand | None = None, max: Operand | None = None) -> Array:
    x = x if min is None else call("max", x, kept_number(min))
    return x if max is None else call("min", x, kept_number(max))


def _step(name: str, x: Array) -> Array:
    return call(name, x) if x.kind == "float" else x


@row(Nature.CHOOSES, "round")
def round_to_even(x: Array, decimals: int = 0) -> Array:
    return kept(call("rint", kept(x * 10.0**decimals)) / 10.0**decimals) if decimals else _step("rint", x)


def is_equal(op: str, a: Operand, b: Operand) -> Array:
    x, other = lifted(a), lifted(b)
    value = as_number(other.body) if other.body else None
    if x.kind == "int" and isinstance(value, int):
        current().sentinels.append((x, value))
    return compare(op, a, b)


@row(Nature.COMPUTES, "xlogy special_xlogy")
def xlogy(a: Operand, b: Operand) -> Array:
    # Where b has a logarithm, that is the slope in a even at 0.
    return where(call("==", a, 0) & call("<=", b, 0), 0.0, call("*", a, kept(call("log", b))))


@row(Nature.COMPUTES, "special_xlog1py")
def _xlog1py(a: Operand, b: Operand) -> Array:
    return where(call("==", a, 0) & call("<=", b, -1), 0.0, call("*", a, kept(call("log1p", b))))


def _log_add_exp(a: Array, b: Array) -> Array:
    result = call("log", call("exp", a) + call("exp", b))
    result.limits = call("abs", a) + call("abs", b)
    return result


def _function(name: str, *operands: Operand) -> Array:
    return with_rounded_slope(call(name, *operands))


rows(Nature.COMPUTES, {f"{name} special_{name}": partial(call, name) for name in FUSED_FUNCTIONS.split()})
rows(Nature.COMPUTES, {f"{name} special_{name}": partial(_function, name) for name in FUNCTIONS.split()})
rows(
    Nature.COMPUTES,
    {
        "add": _rounding_numbers(lambda a, b, alpha=1: _by_kind("or", "+")(a, _scaled(b, alpha))),
        "sub subtract": _rounding_numbers(lambda a, b, alpha=1: call("-", a, _scaled(b, alpha))),
        "rsub": _rounding_numbers(lambda a, b, alpha=1: call("-", b, _scaled(a, alpha))),
        "mul multiply": _by_kind("and", "*"),
        "floor_divide": floor_divide,
        "reciprocal": lambda x: 1 / x,
        "square": lambda x: x**2,
        "addcmul": lambda x, a, b, value=1: x + call("*", value, a) * b,
        "addcdiv": lambda x, a, b, value=1: x + call("*", value, a) / b,
        "lerp": lambda a, b, weight: a + (b - a) * weight,
        # Of integers, these may wrap.
        "neg negative": lambda x: -x,
        "abs absolute": partial(call, "abs"),
        "bitwise_not": lambda x: call("not", x) if x.kind == "bool" else -1 - x,
        "logaddexp": _log_add_exp,
        "bitwise_left_shift __lshift__": partial(call, "<<"),
    },
)
rows(
    Nature.CHOOSES,
    {
        "positive": lambda x: x,
        "sign sgn": lambda x: sign(x) * (1.0 if x.kind == "float" else 1),
        "copysign": partial(call, "copysign"),
        **{name: partial(_step, name) for name in ("floor", "ceil", "trunc")},
        "frac": lambda x: x - call("trunc", x),
        "maximum max.other": _by_kind("or", "max"),
        "minimum min.other": _by_kind("and", "min"),
        "fmax": partial(call, "fmax"),
        "fmin": partial(call, "fmin"),
        "clamp_min": lambda x, limit: clamp(x, min=limit),
        "clamp_max": lambda x, limit: clamp(x, max=limit),
        "lt less": partial(compare, "<"),
        "le less_equal": partial(compare, "<="),
        "gt greater": lambda a, b: compare("<", b, a),
        "ge greater_equal": lambda a, b: compare("<=", b, a),
        "eq": partial(is_equal, "=="),
        "ne not_equal": partial(is_equal, "!="),
        "isnan": lambda x: call("!=", x, x),
        "isinf": lambda x: call("==", call("abs", x), math.inf),
        "isfinite": lambda x: call("abs", x) < math.inf,
        "logical_not": partial(call, "not"),
        "logical_and": partial(_logical, "and"),
        "logical_or": partial(_logical, "or"),
        "logical_xor": partial(_logical, "!="),
        "bitwise_and __and__": _by_kind("and", "&"),
        "bitwise_or __or__": _by_kind("or", "|"),
        "bitwise_xor __xor__": _by_kind("!=", "xor"),
        "bitwise_right_shift __rshift__": partial(call, ">>"),
    },
)
