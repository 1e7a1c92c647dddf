"""Makes a formula's definitions of traced arrays: only the roundings that matter, and axes as the inputs have them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ulpgate._reference.algebra import make, rewritten, substituted
from ulpgate._reference.arrays import FORMAT, Array, arrays_read_by
from ulpgate._reference.elements import FLOATS, holds, range_of
from ulpgate._reference.spans import Span, Spans, size_of
from ulpgate._reference.terms import (
    NO_INTEGER,
    REDUCTIONS,
    ZERO,
    Expr,
    Symbol,
    Term,
    Whole,
    as_number,
    expressions_in,
    is_op,
    number,
    whole,
)
from ulpgate._reference.trace import Line
from ulpgate._reference.wholes import divided, quotient, remainder

# Beyond these, a formula that is not elementwise is tried only where all its values have room.
SWEPT = 2.0**-30, 2.0**15
MOST_AXES = 8


@dataclass(eq=False)
class Definition:
    key: str
    indices: Sequence[Whole]
    body: Term
    line: Line | None
    label: str
    span: Span

    def placed(self, term: Term, at: Sequence[Whole]) -> Term:
        """Its body or a part of that, with the places of a read for its own indices."""
        own = [index.atom for index in self.indices if isinstance(index.atom, Symbol)]
        return substituted(term, dict(zip(own, at, strict=True)))


def in_order(roots: Iterable[Array], stops_at: Callable[[Array], bool] = lambda _: False) -> list[Array]:
    """All that they read, the earliest first."""
    reached, waiting = set(), list(roots)
    while waiting:
        if (array := waiting.pop()) not in reached:
            reached.add(array)
            waiting += () if stops_at(array) else arrays_read_by(array.body or ZERO)
    return sorted(reached, key=lambda array: array.key)


def _digits_of(index: Symbol, body: Term, is_summed: bool) -> tuple[Whole, Whole, Whole] | None:
    """Two indices and the base, if the body takes the index apart, as it does one that has come of a reshape."""
    for inner in expressions_in(body):
        if inner.op == "//" and isinstance(inner.arguments[0], Whole) and inner.arguments[0].atom == index:
            base = inner.arguments[1]
            if index.extent and isinstance(base, Whole) and not base.has_index and (is_summed or base.constant is None):
                count, left = divided(index.extent, base)
                if left == ZERO:
                    return whole(Symbol(extent=count)), whole(Symbol(extent=base)), base
    return None


def _with_split_range(term: Expr) -> Term:
    index, first, end, body = term.arguments[:4]
    digits = (
        _digits_of(index, body, True)
        if term.op[:3] in ("sum", "pro", "lar", "sma") and (first, end) == (ZERO, index.extent)
        else None
    )
    if not digits:
        return term
    body = substituted(body, {index: digits[0] * digits[2] + digits[1]})
    for digit in digits[1::-1]:
        assert isinstance(digit.atom, Symbol)
        body = _with_split_range(Expr(term.op, digit.atom, ZERO, digit.atom.extent, body))
    return body


class Definitions:
    def __init__(
        self, inputs: Mapping[Array, tuple[str, Span]], roots: Sequence[Array], format: str, compute: str
    ) -> None:
        """`inputs` gives each one's type, and the span of the example's values."""
        self._inputs, self._format, self._compute = inputs, format, compute
        arrays = in_order(roots)
        self._is_elementwise = all(array.shape in ((), roots[0].shape) for array in arrays) and not any(
            inner.op in REDUCTIONS for array in arrays for inner in expressions_in(array.body or ZERO)
        )
        self.spans = Spans(self._span_of, 2.0**-1074 if self._is_elementwise else SWEPT[0])
        self._places: dict[Array, tuple[Definition, list[Whole], bool]] = {}
        for array in arrays:
            self.read(array, array.indices)

    def _span_of(self, array: Array | Definition) -> Span:
        if isinstance(array, Definition):
            return array.span
        element, example = self._inputs[array]
        low, high = range_of(element)
        most = math.inf if self._is_elementwise or element not in FLOATS else max(SWEPT[1], size_of(example))
        return max(low, -most), min(high, most)

    def read(self, array: Array, at: Sequence[Whole]) -> Term:
        if array in self._inputs:
            return Expr("read", array, *at)
        if array not in self._places:
            self._define(array)
        definition, places, is_a_view = self._places[array]
        values = {own.atom: index for own, index in zip(array.indices, at, strict=True) if isinstance(own.atom, Symbol)}
        places = [whole(substituted(place, values)) for place in places]
        if not is_a_view:
            return Expr("read", definition, *places)
        return definition.placed(definition.body, places)

    def _define(self, array: Array) -> None:
        assert array.body is not None
        body = rewritten(array.body, self._changed)
        indices = [index for index in array.indices if not index.symbols.isdisjoint(body.symbols)]
        places = list(indices)
        axis = 0
        while axis < len(indices) < MOST_AXES:
            index = indices[axis].atom
            assert isinstance(index, Symbol)
            if digits := _digits_of(index, body, False):
                high, low, base = digits
                body = substituted(body, {index: high * base + low})
                indices[axis : axis + 1] = high, low
                places[axis : axis + 1] = quotient(places[axis], base), remainder(places[axis], base)
            else:
                axis += 1
        limits = array.limits
        if isinstance(limits, Array):
            size = size_of(self.spans.of(self.read(limits, limits.indices))) + 64
            limits = max(self.spans.of(body)[0], -size), min(self.spans.of(body)[1], size)
        definition = Definition(array.key, indices, body, array.line, array.label, limits or self.spans.of(body))
        is_a_view = isinstance(body, Whole) or body.op in ("read", "number") or as_number(body) is not None
        self._places[array] = definition, places, is_a_view

    def _changed(self, term: Expr) -> Term:
        if term.op == "read":
            return self.read(term.arguments[0], term.arguments[1:])
        if term.op == "stored":
            return self._stored(*term.arguments)
        if term.op in ("wrapped", "fitted"):
            return self._as_integer(term)
        return _with_split_range(term) if term.op in REDUCTIONS else term

    def _as_integer(self, term: Expr) -> Term:
        """An integer that its type cannot hold wraps. A floating value then gives any integer, and so is undefined."""
        value, (low, high) = term.arguments[0], range_of(term.arguments[1])
        span = self.spans.of(value)
        if low <= span[0] and span[1] <= high:
            return value  # type: ignore[no-any-return]
        if term.op == "wrapped":
            return term
        fits = make("and", make("<=", number(low), value), make("<=", value, number(high)))
        return make("if", fits, value, NO_INTEGER)

    def _stored(self, value: Term, element: str) -> Term:
        """Its last argument says whether the type must be named: if it is not the format, or may overflow."""
        element = self._format if element == FORMAT else element
        if element not in FLOATS or self._is_already(value, element):
            return value
        # Of the same range, and so the same to a number that keeps its digits.
        if element == "bf16" and self._compute == "f32" and self._is_already(_unscaled(_source_of(value)), element):
            element = "f32"
        is_wider = FLOATS[element][0] > FLOATS[self._compute][0]
        may_overflow = size_of(self.spans.of(value)) > FLOATS[element][1] and not is_wider
        if may_overflow or FLOATS[element][0] < FLOATS[self._compute][0]:
            return Expr("stored", value, element, "named" if may_overflow or element != self._format else "")
        # The language takes an integer input for exact however large it is, and rounds only what is computed.
        source = self._inputs.get(value.arguments[0]) if isinstance(value, Expr) and value.op == "read" else None
        return Expr("+", value, Expr("number", "0.0")) if source and source[0] not in FLOATS and not is_wider else value

    def _is_already(self, value: Term, element: str) -> bool:
        if (known := as_number(value)) is not None:
            return holds(element, known)
        if isinstance(value, Whole):
            return False
        if value.op == "read" and isinstance(source := value.arguments[0], Definition):
            return self._is_already(source.body, element)
        if value.op in ("read", "stored"):
            own = self._inputs[value.arguments[0]][0] if value.op == "read" else value.arguments[1]
            if own not in FLOATS:
                return bool(size_of(range_of(own)) <= 2 ** FLOATS[element][0])
            return all(mine <= wanted for mine, wanted in zip(FLOATS[own], FLOATS[element], strict=True))
        moved = {"if": value.arguments[1:], "largest": value.arguments[3:], "smallest": value.arguments[3:]}
        parts = value.arguments if value.op in ("neg", "abs", "max", "min") else moved.get(value.op, ())
        return bool(parts) and all(self._is_already(part, element) for part in parts)


def _unscaled(value: Term) -> Term:
    """Without a factor of 2, 4, 8 and so on."""
    factors = value.arguments if isinstance(value, Expr) and value.op == "*" else ()
    for factor, rest in zip(factors, factors[::-1], strict=True):
        if (size := abs(as_number(factor) or 0)) > 1 and math.frexp(size)[0] == 0.5:
            return rest  # type: ignore[no-any-return]
    return value


def as_output(body: Term, element: str) -> Term:
    """Without its last rounding, which the judge allows for by itself, as it leaves out a signed overflow."""
    if isinstance(body, Whole):
        return body
    if body.op == "read" and isinstance(source := body.arguments[0], Definition):
        bare = as_output(source.body, element)
        has_sum = any(inner.op in REDUCTIONS for inner in expressions_in(bare))
        if bare != source.body and not has_sum:
            return source.placed(bare, body.arguments[1:])
    if body.op == "stored" and FLOATS[body.arguments[1]][0] >= FLOATS.get(element, (0,))[0]:
        return as_output(body.arguments[0], element)
    if (
        is_op(body, "wrapped")
        and body.arguments[1] == element
        and element[0] == "i"
        and not is_op(_source_of(body.arguments[0]), "<<", "read")
    ):
        inner: Term = body.arguments[0]
        return inner
    if body.op == "if":
        return make("if", body.arguments[0], *(as_output(branch, element) for branch in body.arguments[1:]))
    return body


def _source_of(term: Term) -> Term:
    is_defined = isinstance(term, Expr) and term.op == "read" and isinstance(term.arguments[0], Definition)
    return term.arguments[0].body if is_defined else term  # type: ignore[union-attr]
