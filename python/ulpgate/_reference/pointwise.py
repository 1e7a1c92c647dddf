"""The formula language's operations on single values, applied to arrays, each with its slopes."""

import math
from collections.abc import Callable, Sequence

from ulpgate._reference.algebra import CONDITIONS, STEPS, make
from ulpgate._reference.arrays import Array, Kind, Operand, alias, kept, lifted, rounded, saved, widest_kind
from ulpgate._reference.contraction import broadcast_shape, broadcast_to
from ulpgate._reference.elements import is_narrow
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.terms import Expr, as_number, expressions_in, number
from ulpgate._reference.trace import current

KEEPS_INTEGERS = (
    "+",
    "-",
    "*",
    "^",
    "neg",
    "abs",
    "min",
    "max",
    "fmin",
    "fmax",
    "//",
    "%",
    "&",
    "|",
    "xor",
    "<<",
    ">>",
)
# So short a function of the indices alone is written out wherever it is read.
MOST_STEPS_OF_A_VIEW = 6


def either() -> Array:
    """A slope with a bound that the budget stretches to 0 and to 1. The comparison of a rounded number gives that."""
    trace = current()
    tie = Expr("<", number(0.1), number(0.1))
    if trace.either is None:
        with trace.doing("either", None):
            trace.either = Array((), "float", lambda: Expr("if", tie, number(0.626), number(0.5)))
    else:
        # Several slopes may be multiplied, and a product of halves would not be stretched as far as 1.
        trace.either.body = Expr("if", tie, number(0.88), number(0.7))
    result: Array = trace.either
    return result


def step(a: Operand, b: Operand) -> Array:
    """The slope of max(a, b) in a."""
    return where(pointwise("<", b, a), 1.0, where(pointwise("<", a, b), 0.0, either()))


def _slopes_of_choice(g: Array, y: Array, condition: Array, yes: Array, no: Array) -> list[Array | None]:
    test = condition
    while test.same:
        test = test.same
    if test.op not in ("<", "<=") or widest_kind(test.operands) != "float":
        return [None, where(condition, g, 0), where(condition, 0, g)]
    # Only branches that meet make a kink. At a jump, the slope is that of the branch that gave the value.
    is_kink = pointwise("==", *test.operands) & pointwise("==", yes, no)
    # Centred on 0, since the other branch may have an infinite slope there.
    tie = where(is_kink, g * (2 * either() - 1), 0)
    return [None, where(condition, g, 0) + tie, where(condition, 0, g) - tie]


def _slopes_of_power(g: Array, y: Array, a: Array, b: Array) -> list[Array | None]:
    exponent = as_number(b.body) if b.body else None
    if exponent is None:
        return [g * b * a ** (b - 1), where(pointwise("==", a, 0), 0, g * y * call("log", a))]
    return [g * (exponent * a ** (exponent - 1)) if exponent else None, None]


# From the result's gradient g, the result y and the operands, the operands' gradients.
SLOPES: dict[str, Callable[..., Sequence[Array | None]]] = {
    "+": lambda g, y, a, b: [g, g],
    "-": lambda g, y, a, b: [g, -g],
    "*": lambda g, y, a, b: [g * b, g * a],
    "/": lambda g, y, a, b: [g / b, -g * y / b],
    "^": _slopes_of_power,
    "if": _slopes_of_choice,
    "neg": lambda g, y, x: [-g],
    "abs": lambda g, y, x: [g * (2 * step(x, 0) - 1)],
    "max": lambda g, y, a, b: [g * step(a, b), g * step(b, a)],
    "min": lambda g, y, a, b: [g * step(b, a), g * step(a, b)],
    "fmax": lambda g, y, a, b: [g * step(a, b), g * step(b, a)],
    "fmin": lambda g, y, a, b: [g * step(b, a), g * step(a, b)],
    "sqrt": lambda g, y, x: [g / (2 * y)],
    "rsqrt": lambda g, y, x: [-0.5 * g * y**3],
    "cbrt": lambda g, y, x: [g / (3 * y**2)],
    "exp": lambda g, y, x: [g * y],
    "exp2": lambda g, y, x: [g * y * math.log(2)],
    "expm1": lambda g, y, x: [g * (y + 1)],
    "log": lambda g, y, x: [g / x],
    "log2": lambda g, y, x: [g / (x * math.log(2))],
    "log10": lambda g, y, x: [g / (x * math.log(10))],
    "log1p": lambda g, y, x: [g / (1 + x)],
    "sin": lambda g, y, x: [g * call("cos", x)],
    "cos": lambda g, y, x: [-g * call("sin", x)],
    "tan": lambda g, y, x: [g * (1 + y**2)],
    "asin": lambda g, y, x: [g / call("sqrt", 1 - x**2)],
    "acos": lambda g, y, x: [-g / call("sqrt", 1 - x**2)],
    "atan": lambda g, y, x: [g / (1 + x**2)],
    "atan2": lambda g, y, a, b: [g * b / (a**2 + b**2), -g * a / (a**2 + b**2)],
    "sinh": lambda g, y, x: [g * call("cosh", x)],
    "cosh": lambda g, y, x: [g * call("sinh", x)],
    "tanh": lambda g, y, x: [g * (1 - y**2)],
    "asinh": lambda g, y, x: [g / call("sqrt", x**2 + 1)],
    "acosh": lambda g, y, x: [g / call("sqrt", x**2 - 1)],
    "atanh": lambda g, y, x: [g / (1 - x**2)],
    "hypot": lambda g, y, a, b: [g * (a / y), g * (b / y)],
    "erf": lambda g, y, x: [g * (2 / math.sqrt(math.pi) * call("exp", -(x**2)))],
    "erfc": lambda g, y, x: [-g * (2 / math.sqrt(math.pi) * call("exp", -(x**2)))],
    "erfinv": lambda g, y, x: [g * (math.sqrt(math.pi) / 2 * call("exp", y**2))],
    "lgamma": lambda g, y, x: [g * call("digamma", x)],
    "i0": lambda g, y, x: [g * call("i1", x)],
    "fmod": lambda g, y, a, b: [g, -g * call("trunc", a / b)],
    "copysign": lambda g, y, a, b: [g * (2 * step(a, 0) - 1) * call("copysign", 1, b), None],
    **{name: lambda g, y, x: [None] for name in STEPS},
}


def _kind_of_result(op: str, arrays: list[Array]) -> Kind:
    if op in CONDITIONS:
        return "bool"
    if op == "if":
        return widest_kind(arrays[1:])
    return "int" if op in KEEPS_INTEGERS and widest_kind(arrays) != "float" else "float"


def pointwise(op: str, *operands: Operand) -> Array:
    given = list(map(lifted, operands))
    shape = broadcast_shape([array.shape for array in given])
    arrays = [broadcast_to(array, shape) for array in given]
    element = current().element

    def pullback(g: Array) -> Sequence[Array | None]:
        if op not in SLOPES:
            raise Untraceable(f"it needs the gradient of {op}")
        gradients = SLOPES[op](g, saved(result), *arrays)
        # Autograd rounds each term of a broadcast operand's gradient before it adds them.
        return [
            rounded(gradient, element) if gradient and own is not array and is_narrow(element) else gradient
            for gradient, own, array in zip(gradients, given, arrays, strict=True)
        ]

    result = Array(
        shape, _kind_of_result(op, arrays), lambda *at: make(op, *(x.at(*at) for x in arrays)), arrays, pullback
    )
    result.op = op
    steps = [one.op for one in expressions_in(result.body or number(0))]
    result.is_view = len(steps) <= MOST_STEPS_OF_A_VIEW and "read" not in steps
    return kept(result) if current().rounds_steps else result


call: Callable[..., Array] = pointwise
Array.pointwise = pointwise


def where(condition: Operand, yes: Operand, no: Operand) -> Array:
    return pointwise("if", condition, yes, no)


def with_rounded_slope(y: Array) -> Array:
    """y, whose gradient autograd takes in several operations, of which each rounds to y's type."""
    trace, element, pullback = current(), current().element, y.pullback

    def by_steps(g: Array) -> Sequence[Array | None]:
        assert pullback
        with trace.doing(trace.label, trace.line, element, rounds_steps=True):
            return pullback(g)

    y.pullback = by_steps
    return y


def with_slope(y: Array, x: Array, gradient: Callable[[Array, Array], Array]) -> Array:
    """y, whose gradient in x is taken as the frameworks take it: from y's own gradient, and y as it is saved."""
    result = alias(y, lambda g: [gradient(g, saved(result))], [x])
    return result
