"""Arithmetic, comparisons, bit operations and mathematical functions."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ulpgate._reference.arrays import Array, Operand, filled, kept, lifted, widest_kind
from ulpgate._reference.operations.table import Nature, row, rows
from ulpgate._reference.pointwise import call, where
from ulpgate._reference.terms import as_number
from ulpgate._reference.trace import current

FUNCTIONS = """sqrt rsqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh
    atanh hypot erf erfc erfinv lgamma tgamma digamma i0 i1 j0 j1 y0 y1 k0 k1"""


def _kind(*operands: Operand) -> str:
    return widest_kind(list(map(lifted, operands)))


def _by_kind(of_flags: str, of_numbers: str) -> Callable[[Operand, Operand], Array]:
    return lambda a, b: call(of_flags if _kind(a, b) == "bool" else of_numbers, a, b)


def _scaled(b: Operand, alpha: Any) -> Operand:
    return b if isinstance(alpha, int) and alpha == 1 else kept(call("*", alpha, b))


def _whole_division(op: str, a: Operand, b: Operand) -> Array:
    divisor = lifted(b)
    return where(call("==", divisor, 0), filled((), math.nan, "int"), call(op, a, divisor))


def floor_divide(a: Operand, b: Operand) -> Array:
    return call("floor", call("/", a, b)) if _kind(a, b) == "float" else _whole_division("//", a, b)


def sign(x: Operand) -> Array:
    return where(call("<", 0, x), 1, where(call("<", x, 0), -1, 0))


@row(Nature.COMPUTES, "div divide true_divide")
def divide(a: Operand, b: Operand, rounding_mode: str | None = None) -> Array:
    if rounding_mode != "trunc":
        return floor_divide(a, b) if rounding_mode else call("/", a, b)
    if _kind(a, b) == "float":
        return call("trunc", call("/", a, b))
    return sign(a) * sign(b) * floor_divide(call("abs", a), call("abs", b))


@row(Nature.COMPUTES, "remainder")
def remainder(a: Operand, b: Operand) -> Array:
    if _kind(a, b) != "float":
        return _whole_division("%", a, b)
    rest = call("fmod", a, b)
    return where(sign(rest) * sign(b) < 0, rest + b, rest)


@row(Nature.COMPUTES, "pow float_power")
def power(a: Operand, b: Operand) -> Array:
    special = {0.5: "sqrt", -0.5: "rsqrt"}
    return call(special[b], a) if isinstance(b, float) and b in special else call("^", a, b)


def _held(number: Operand, beside: Operand) -> Operand:
    """A number is compared with an array as that array's type has it."""
    return number if isinstance(number, Array) or _kind(beside) != "float" else kept(filled((), number, "float"))


def compare(op: str, a: Operand, b: Operand) -> Array:
    return call(op, _held(a, b), _held(b, a))


@row(Nature.CHOOSES, "clamp clip")
def clamp(x: Array, min: Operand | None = None, max: Operand | None = None) -> Array:
    x = x if min is None else call("max", x, _held(min, x))
    return x if max is None else call("min", x, _held(max, x))


def _step(name: str, x: Array) -> Array:
    return call(name, x) if x.kind == "float" else x


@row(Nature.CHOOSES, "round")
def round_to_even(x: Array, decimals: int = 0) -> Array:
    return kept(call("rint", kept(x * 10.0**decimals)) / 10.0**decimals) if decimals else _step("rint", x)


def is_equal(op: str, a: Operand, b: Operand) -> Array:
    x, other = lifted(a), lifted(b)
    value = as_number(other.body) if other.body else None
    if x.kind == "int" and isinstance(value, int) and value < 0:
        current().sentinels.append((x, value))
    return compare(op, a, b)


@row(Nature.COMPUTES, "xlogy special_xlogy")
def xlogy(a: Operand, b: Operand) -> Array:
    return where(call("==", a, 0), 0.0, call("*", a, call("log", b)))


def _log_add_exp(a: Array, b: Array) -> Array:
    result = call("log", call("exp", a) + call("exp", b))
    result.limits = call("abs", a) + call("abs", b)
    return result


rows(Nature.COMPUTES, {f"{name} special_{name}": partial(call, name) for name in FUNCTIONS.split()})
rows(
    Nature.COMPUTES,
    {
        "add": lambda a, b, alpha=1: _by_kind("or", "+")(a, _scaled(b, alpha)),
        "sub subtract": lambda a, b, alpha=1: call("-", a, _scaled(b, alpha)),
        "rsub": lambda a, b, alpha=1: call("-", b, _scaled(a, alpha)),
        "mul multiply": _by_kind("and", "*"),
        "floor_divide": floor_divide,
        "fmod": lambda a, b: call("fmod", a, b) if _kind(a, b) == "float" else a - b * divide(a, b, "trunc"),
        "reciprocal": lambda x: 1 / x,
        "square": lambda x: x**2,
        "addcmul": lambda x, a, b, value=1: x + call("*", value, a) * b,
        "addcdiv": lambda x, a, b, value=1: x + call("*", value, a) / b,
        "lerp": lambda a, b, weight: a + (b - a) * weight,
        "logaddexp": _log_add_exp,
        "bitwise_left_shift __lshift__": partial(call, "<<"),
    },
)
rows(
    Nature.CHOOSES,
    {
        "neg negative": lambda x: -x,
        "positive": lambda x: x,
        "abs absolute": partial(call, "abs"),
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
        "where.self where.ScalarSelf where.ScalarOther where.Scalar": where,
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
        "logical_and": partial(call, "and"),
        "logical_or": partial(call, "or"),
        "logical_xor": lambda a, b: call("!=", call("!=", a, 0), call("!=", b, 0)),
        "bitwise_and __and__": _by_kind("and", "&"),
        "bitwise_or __or__": _by_kind("or", "|"),
        "bitwise_xor __xor__": _by_kind("!=", "xor"),
        "bitwise_right_shift __rshift__": partial(call, ">>"),
    },
)
row(Nature.COMPUTES, "bitwise_not")(lambda x: call("not", x) if x.kind == "bool" else -1 - x)
