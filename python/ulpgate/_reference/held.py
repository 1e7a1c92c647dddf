"""An array as the reference's code holds it: of one type, open to change, and perhaps a view of another."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ulpgate._reference.arrays import Array, alias, detached, filled, kind_of, lifted, rounded
from ulpgate._reference.contraction import broadcast_to
from ulpgate._reference.elements import is_narrow
from ulpgate._reference.gradients import gradients
from ulpgate._reference.nesting import leaves, mapped
from ulpgate._reference.operations import Nature, Row
from ulpgate._reference.pointwise import call, where
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.terms import Expr
from ulpgate._reference.trace import current, sizes

UNCERTAIN = "it writes to an array that may or may not be a copy of another"


class Held:
    def __init__(self, value: Array, element: str) -> None:
        self.element = element
        self.is_dense = True
        self._value = value
        self._base: Held | None = None

    def view(self, value: Array, again: Callable[[Array], Array], nature: Nature) -> Held:
        """`again` makes the view of another value of this array."""
        view = Held(value, self.element)
        view._base, view._seen, view._again = self, self.value, again
        view._may_be_a_copy = nature is Nature.RESHAPES and not self.is_dense
        view.is_dense = nature is Nature.RESHAPES
        return view

    _seen: Array
    _again: Callable[[Array], Array]
    _may_be_a_copy: bool

    @property
    def value(self) -> Array:
        if self._base and self._base.value is not self._seen:
            if self._may_be_a_copy:
                raise Untraceable(UNCERTAIN)
            self._seen = self._base.value
            self._value = self._again(self._seen)
        return self._value

    def write(self, source: Held | Any) -> None:
        old = self.value
        value = converted(source, self.element) if isinstance(source, Held) else settled(lifted(source), self.element)
        while value.rank > old.rank:
            sizes().tie(value.shape[0], 1)
            value = Array(value.shape[1:], value.kind, lambda *at, x=value: x.at(0, *at), is_view=True)
        self._write(broadcast_to(value, old.shape))

    def _write(self, value: Array) -> None:
        if not self._base:
            self._value = value
            return
        if self._may_be_a_copy:
            raise Untraceable(UNCERTAIN)
        base, own = self._base.value, self.value
        if own.stops_gradient:
            # Autograd does not see the change.
            self._base._write(alias(value, operands=[base]))
            return
        # A view's gradient puts each value back where it came from.
        is_mine, placed = (gradients([own], [seed], [base], True)[0] for seed in (filled(own.shape, True), value))
        assert is_mine and placed
        self._base._write(where(is_mine, placed, base))


def settled(value: Array, element: str, rounds: bool = True) -> Array:
    """As an array of that type has it."""
    kind = kind_of(element)
    if kind == "bool":
        return value if value.kind == "bool" else call("!=", value, 0)
    if kind == "float":
        value = value if value.kind == "float" else alias(value, kind="float")
        return rounded(value, element) if rounds else value
    exact = alias(call("trunc", value) if value.kind == "float" else value, kind="int")
    if not rounds and value.kind != "float":
        return exact
    op = "fitted" if value.kind == "float" else "wrapped"
    return Array(exact.shape, "int", lambda *at: Expr(op, exact.at(*at), element)).named(value.label)


def _operand(held: Held) -> Array:
    """Autograd rounds what each use adds to a narrow array's gradient."""
    element = held.element
    is_rounded = current().takes_gradients and is_narrow(element)
    return alias(held.value, lambda g: [rounded(g, element)]) if is_rounded else held.value


def converted(held: Held, element: str) -> Array:
    return settled(_operand(held), element, rounds=element != held.element and held.element != "bool")


def promoted(operand: Any, element: str) -> Any:
    """As an operation in that type gets it."""
    is_other = isinstance(operand, Held) and operand.element != element
    return Held(converted(operand, element), element) if is_other else operand


def _element_of(value: Array, nature: Nature, common: str, usual_float: str) -> str:
    if value.kind == "bool":
        return "bool"
    if value.kind == "int":
        return common if kind_of(common) == "int" and nature is not Nature.COUNTS else "i64"
    return common if kind_of(common) == "float" else usual_float


def apply(
    row: Row, arguments: Any, keywords: dict[str, Any], element: str | None, common: str, usual_float: str
) -> Any:
    """Gives a Held for each array that the operation gives.

    `element` is the type that was asked for, and `common` the one that the framework gives the operands together.
    """
    nature, trace = row.nature, current()
    is_view = nature in (Nature.VIEWS, Nature.RESHAPES)
    if nature in (Nature.COPIES, Nature.NORMALISES) or is_view:
        element = element or arguments[0].element
    elif element:
        arguments = mapped(functools.partial(promoted, element=element), arguments)
    trace.element = element or (common if kind_of(common) == "float" else usual_float)
    values, options = mapped(
        lambda one: (one.value if is_view else _operand(one)) if isinstance(one, Held) else one, (arguments, keywords)
    )
    results = row.function(*values, **options)
    places = {id(result): place for place, (_, result) in enumerate(leaves(results))}

    def hold(value: Array) -> Held:
        place = places[id(value)]
        if is_view:
            again = lambda base: list(leaves(row.function(base, *values[1:], **options)))[place][1]  # noqa: E731
            return arguments[0].view(value, again, nature)  # type: ignore[no-any-return]
        is_a_place = place > 0 and value.kind == "int" and isinstance(results, tuple)
        own = "i64" if is_a_place else element or _element_of(value, nature, common, usual_float)
        rounds = own != arguments[0].element if nature is Nature.COPIES else nature is not Nature.CHOOSES
        return Held(settled(value, own, rounds), own)

    return mapped(hold, results)


def without_gradient(held: Held) -> Held:
    return held.view(detached(held.value), detached, Nature.RESHAPES if held.is_dense else Nature.VIEWS)
