"""How large a term can get in a sweep, by intervals. That says where the reference's own types may overflow."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ulpgate._reference.algebra import CONDITIONS, STEPS
from ulpgate._reference.terms import NO_INTEGER, Expr, Symbol, Term, Whole

Span = tuple[float, float]
ANY: Span = -math.inf, math.inf
LONGEST_SIZE = 2**24

BOUNDED: dict[str, Span] = {
    **dict.fromkeys(("sin", "cos", "tanh", "erf", "j0", "j1"), (-1, 1)),
    **dict.fromkeys(("asin", "acos", "atan", "atan2", "erfc", "erfinv", "atanh"), (-32, 32)),
    **dict.fromkeys(("log", "log2", "log10", "log1p", "asinh", "acosh"), (-1100, 1100)),
    **dict.fromkeys(CONDITIONS, (0, 1)),
    **dict.fromkeys(("argmax", "argmin", "argkth"), (0, LONGEST_SIZE)),
}


def size_of(span: Span) -> float:
    return max(-span[0], span[1])


def _hull(values: list[float]) -> Span:
    return min(values), max(values)


def _times(a: Span, b: Span) -> Span:
    return _hull([0 if x == 0 or y == 0 else x * y for x in a for y in b])


def _power(base: float, exponent: float) -> float:
    return math.inf if base > 0 and exponent * math.log2(base) > 1023 else float(base**exponent)


class Spans:
    """`least` is the smallest magnitude, beside 0, that a divisor is taken to have."""

    def __init__(self, of_array: Callable[[Any], Span], least: float) -> None:
        self._of_array, self._least = of_array, least

    def of(self, term: Term | Symbol) -> Span:
        if isinstance(term, Symbol):
            return (0, self.of(term.extent)[1] - 1) if term.extent else (term.least, LONGEST_SIZE)
        if isinstance(term, Whole):
            low, high = 0.0, 0.0
            for monomial, coefficient in term.parts.items():
                part: Span = coefficient, coefficient
                for atom in monomial:
                    part = _times(part, self.of(atom))
                low, high = low + part[0], high + part[1]
            return low, high
        span = self._of_expression(term)
        return ANY if math.isnan(span[0] + 0 * min(span[1], 0)) or math.isnan(span[1]) else span

    def _reciprocal(self, span: Span) -> Span:
        nearest = max(span[0], -span[1], self._least)
        return (0 if span[0] >= 0 else -1 / nearest), (0 if span[1] < 0 else 1 / nearest)

    def _of_expression(self, term: Expr) -> Span:
        op, arguments = term.op, term.arguments
        if op in BOUNDED:
            return BOUNDED[op]
        if term == NO_INTEGER:
            return 0, 0
        if op == "read":
            return self._of_array(arguments[0])
        if op == "number":
            # An infinity that the reference writes is no overflow.
            return (float(arguments[0]),) * 2 if math.isfinite(float(arguments[0])) else (0, 0)
        if op in ("largest", "smallest", "kth"):
            return self.of(arguments[3])
        if op == "sum":
            return _times(self.of(arguments[3]), (0, self.of(arguments[0])[1] + 1))
        if op == "if":
            return _hull([*self.of(arguments[1]), *self.of(arguments[2])])
        spans = [self.of(argument) for argument in arguments if isinstance(argument, Whole | Expr)]
        return self._of_one(op, *spans) if len(spans) == 1 else self._of_two(op, *spans[:2])

    def _of_one(self, op: str, a: Span) -> Span:
        if op == "stored":
            return a
        if op in STEPS:
            return float(np.floor(a[0])), float(np.ceil(a[1]))
        if op == "neg":
            return -a[1], -a[0]
        if op in ("abs", "sqrt"):
            return self._of_two("^", (max(a[0], -a[1], 0), size_of(a)), (0.5, 0.5) if op == "sqrt" else (1, 1))
        if op == "rsqrt":
            return self._reciprocal(self._of_one("sqrt", a))
        if op in ("exp", "exp2", "expm1"):
            return -(op == "expm1"), _power(math.e, a[1])
        return ANY

    def _of_two(self, op: str, a: Span, b: Span) -> Span:
        if op in ("+", "-"):
            return (a[0] + b[0], a[1] + b[1]) if op == "+" else (a[0] - b[1], a[1] - b[0])
        if op in ("*", "/"):
            return _times(a, b if op == "*" else self._reciprocal(b))
        if op in ("max", "fmax", "min", "fmin"):
            pick = max if op.endswith("max") else min
            return pick(a[0], b[0]), pick(a[1], b[1])
        if op == "^" and b[0] == b[1]:
            base = a if b[0] >= 0 else self._reciprocal(a)
            top = _power(size_of(base), abs(b[0]))
            return (_power(base[0], abs(b[0])) if base[0] >= 0 else 0 if b[0] % 2 == 0 else -top), top
        if op == "%" and b[0] > 0:
            return 0, b[1] - 1
        if op == "&" and max(a[0], b[0]) >= 0:
            return 0, min(span[1] for span in (a, b) if span[0] >= 0)
        if op in ("//", ">>") and b[0] >= 0:
            divisor = max(b[0], 1) if op == "//" else _power(2, b[0])
            return min(a[0] / divisor - 1, 0) if a[0] < 0 else 0, max(a[1] / divisor, 0)
        if op in ("&", "|", "xor") and math.isfinite(widest := max(size_of(a), size_of(b))):
            top = 2 ** int(widest).bit_length()
            return (0 if min(a[0], b[0]) >= 0 else -top), top - 1
        if op == "<<":
            return _times(a, (1, _power(2, b[1])))
        if op in ("copysign", "fmod", "//", "%", "hypot"):
            return -size_of(a) - size_of(b), size_of(a) + size_of(b)
        return ANY
