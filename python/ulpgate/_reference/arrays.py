"""A traced array: a definition of its value at any indices, and the way back to its operands' gradients."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Literal

from ulpgate._reference.algebra import substituted
from ulpgate._reference.elements import holds, is_narrow
from ulpgate._reference.terms import (
    NO_INTEGER,
    Expr,
    Symbol,
    Term,
    Whole,
    expressions_in,
    new_index,
    new_key,
    number,
    whole,
)
from ulpgate._reference.trace import current
from ulpgate._reference.wholes import example_value

Kind = Literal["bool", "int", "float"]
KINDS: tuple[Kind, ...] = ("bool", "int", "float")
Shape = tuple[Whole, ...]
Pullback = Callable[["Array"], Sequence["Array | None"]]
# Stands for the operation's format, which is known only once the outputs are.
FORMAT = "format"


def _operator(op: str, is_reflected: bool = False) -> Callable[[Array, Any], Array]:
    def method(self: Array, other: Any) -> Array:
        return Array.pointwise(op, other, self) if is_reflected else Array.pointwise(op, self, other)

    return method


class Array:
    """It never changes. With no `body` it is an input. A view's body takes the place of each read of it."""

    pointwise: ClassVar[Callable[..., Array]]
    """What its operators call. `pointwise.py` sets it."""

    def __init__(
        self,
        shape: Sequence[Whole | int],
        kind: Kind,
        body: Callable[..., Term] | None,
        operands: Sequence[Array] = (),
        pullback: Pullback | None = None,
        is_view: bool = False,
    ) -> None:
        self.shape: Shape = tuple(map(whole, shape))
        self.kind = kind
        self.indices = tuple(map(new_index, self.shape))
        self.body = body(*self.indices) if body else None
        self.key = new_key("a")
        self.operands = tuple(operands)
        self.pullback = pullback
        self.is_view = is_view
        self.line, self.label = current().line, current().label
        self.op = ""
        """Of a pointwise operation."""
        self.same: Array | None = None
        """The array whose exact values it has, in the same places."""
        self.narrowed: Array | None = None
        """Itself in a narrower type, in which the reference also has it."""
        self.stops_gradient = False
        self.limits: tuple[float, float] | Array | None = None
        """Its least and greatest value, or an array that is about as large, where its body does not show that."""
        self.row_term: Callable[[int], Array | None] | None = None
        """Of a gradient that a matrix product has given; see `softmax`."""

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def example_shape(self) -> list[int]:
        return [example_value(extent) for extent in self.shape]

    def at(self, *indices: Whole | int) -> Term:
        if self.is_view:
            return self.body_at(*indices)
        return Expr("read", self, *map(whole, indices))

    def body_at(self, *indices: Whole | int) -> Term:
        assert self.body is not None
        pairs = zip(self.indices, indices, strict=True)
        return substituted(self.body, {own.atom: whole(index) for own, index in pairs if isinstance(own.atom, Symbol)})

    def named(self, label: str) -> Array:
        self.label = label
        return self

    def axis(self, dim: int, extra: int = 0) -> int:
        """Counted from the first. `extra` is the number of axes that are about to be added."""
        rank = max(self.rank + extra, 1)
        if not -rank <= dim < rank:
            raise IndexError(f"an array of {self.rank} axes has no axis {dim}")
        return dim % rank

    __add__, __radd__ = _operator("+"), _operator("+", True)
    __sub__, __rsub__ = _operator("-"), _operator("-", True)
    __mul__, __rmul__ = _operator("*"), _operator("*", True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", True)
    __pow__, __rpow__ = _operator("^"), _operator("^", True)
    __lt__, __gt__ = _operator("<"), _operator("<", True)
    __le__, __ge__ = _operator("<="), _operator("<=", True)
    __and__, __or__ = _operator("and"), _operator("or")

    def __neg__(self) -> Array:
        return Array.pointwise("neg", self)


Operand = Array | Term | float


def kind_of(element: str) -> Kind:
    return "bool" if element == "bool" else "int" if element[0] in "iu" else "float"


def widest_kind(arrays: Sequence[Array]) -> Kind:
    return max((array.kind for array in arrays), key=KINDS.index)


def filled(shape: Sequence[Whole | int], value: Term | float, kind: Kind | None = None) -> Array:
    own: Kind = "bool" if isinstance(value, bool) else "int" if isinstance(value, int | Whole) else "float"
    term = value if isinstance(value, Whole | Expr) else number(value)
    return Array(shape, kind or own, lambda *_: term, is_view=True)


def undefined(kind: Kind) -> Array:
    return filled((), NO_INTEGER if kind == "int" else math.nan, kind)


def lifted(operand: Operand) -> Array:
    return operand if isinstance(operand, Array) else filled((), operand)


def alias(
    x: Array, pullback: Pullback | None = None, operands: Sequence[Array] = (), kind: Kind | None = None
) -> Array:
    """The same values, whose gradient may take another way."""
    result = Array(x.shape, kind or x.kind, x.at, operands or [x], pullback or (lambda g: [g]), is_view=True)
    result.same = x
    return result


def detached(x: Array) -> Array:
    result = alias(x)
    result.stops_gradient = True
    return result


def rounded(x: Array, element: str) -> Array:
    """As a floating type holds it, which holds its gradient too. `definitions.py` drops those that change nothing."""
    result = Array(
        x.shape, "float", lambda *at: Expr("stored", x.at(*at), element), [x], lambda g: [rounded(g, element)]
    )
    result.same, result.row_term, result.label = x, x.row_term, x.label if x.line == result.line else result.label
    exact: Array | None = x
    while exact and is_narrow(element):
        exact.narrowed = exact.narrowed or result
        exact = exact.same
    return result


def kept(x: Array) -> Array:
    """An intermediate that the framework's own form of the present operation keeps in the result's type."""
    return rounded(x, current().element) if is_narrow(current().element) and x.kind == "float" else x


def kept_number(operand: Operand) -> Operand:
    """A number that the present operation converts to the type of its arrays."""
    element = current().element
    if isinstance(operand, Array) or not is_narrow(element):
        return operand
    is_exact = isinstance(operand, int | float) and holds(element, operand)
    return operand if is_exact else kept(filled((), operand, "float"))


def saved(x: Array) -> Array:
    """A result as a backward pass may have it."""
    return x.narrowed or x


def arrays_read_by(term: Term) -> Iterator[Array]:
    return (one.arguments[0] for one in expressions_in(term) if one.op == "read")


def replaced(items: Sequence[Any], place: int, *new: Any) -> tuple[Any, ...]:
    return (*items[:place], *new, *items[place + 1 :])
