"""The one linear operation: out[target] += the product of some factors[indices], for all values of the indices.

A view, a sum, a matrix product, a convolution and a gather are all such, and so is each one's gradient, in which the
output and one factor change places. To write it as a definition, the target is solved for as many indices as it gives.
"""

import functools
from collections.abc import Iterable, Sequence

from ulpgate._reference.algebra import all_of, choice, equal, links_of, make, substituted, whole_with, within
from ulpgate._reference.arrays import FORMAT, Array, Shape, replaced, rounded, widest_kind
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.terms import ONE, ZERO, Expr, Symbol, Term, Whole, expressions_in, is_op, new_index, whole
from ulpgate._reference.trace import sizes
from ulpgate._reference.wholes import example_value, is_never_negative, is_within, larger, quotient, remainder, smaller

Factor = tuple[Array, Sequence[Whole]]


def _extent(index: Symbol) -> Whole:
    assert index.extent is not None
    return index.extent


def _indices_in(terms: Iterable[Term]) -> list[Symbol]:
    return sorted({one for term in terms for one in term.symbols if one.extent is not None}, key=lambda one: one.key)


class _Solution:
    def __init__(self, unknowns: list[Symbol]) -> None:
        self.free = unknowns
        self.known: dict[Symbol, Whole] = {}
        self.conditions: list[Term] = []

    def _linear_factors(self, target: Whole) -> dict[Symbol, Whole]:
        hidden = {symbol for atom in target.atoms if isinstance(atom, Expr) for symbol in atom.symbols}
        factors = {
            index: target.split(index)[0] for index in self.free if index in target.atoms and index not in hidden
        }
        return {index: factor for index, factor in factors.items() if not factor.has_index}

    def _set(self, index: Symbol, value: Whole) -> None:
        self.free.remove(index)
        self.known = {other: whole_with(known, {index: value}) for other, known in self.known.items()} | {index: value}

    def solve(self, target: Whole, value: Whole) -> None:
        target = whole_with(target, self.known)
        factors = self._linear_factors(target)
        if not factors:
            self.conditions.append(equal(target, value))
            return
        moving = sum((factor * whole(index) for index, factor in factors.items()), ZERO)
        value -= target - moving
        index = max(factors, key=lambda one: (example_value(factors[one]), factors[one] != ONE))
        factor, others = moving.split(index)
        if is_never_negative(factor - 1) and is_within(others, factor):
            # The indices are the digits of one number.
            self.conditions += within(value, factor * _extent(index))
            self._set(index, quotient(value, factor))
            self.solve(others, remainder(value, factor))
            return
        index = max(factors, key=lambda one: (factors[one] in (ONE, -ONE), example_value(_extent(one))))
        factor, others = moving.split(index)
        if example_value(factor) < 0:
            factor, others, value = -factor, -others, -value
        self.conditions += [
            *within(value - others, factor * _extent(index)),
            equal(remainder(value - others, factor), 0),
        ]
        self._set(index, quotient(value - others, factor))


def _summed(term: Term, indices: list[Symbol], conditions: list[Term], fill: Term) -> Term:
    """Conditions narrow the ranges where they can, so that all the terms are those of one sum."""
    is_conditioned = {symbol for condition in conditions for symbol in condition.symbols}
    in_order = sorted(indices, key=lambda one: (one not in is_conditioned, example_value(_extent(one))))
    for depth, index in enumerate(reversed(in_order)):
        first, end = ZERO, _extent(index)
        own = [condition for condition in conditions if index in condition.symbols]
        for condition in own:
            factor, rest = (
                condition.arguments[0].split(index)
                if isinstance(condition, Expr) and condition.op == ">=0"
                else (ZERO, ZERO)
            )
            if factor.constant and index not in rest.symbols:
                if factor.constant > 0:
                    first = larger(first, quotient(factor - 1 - rest, factor))
                else:
                    end = smaller(end, quotient(rest, -factor) + 1)
            elif (
                isinstance(term, Expr)
                and depth
                and term.op == "sum"
                and not any(is_op(one, "read") for one in expressions_in(condition))
            ):
                inner, start, stop, body = term.arguments
                term = Expr("sum", inner, start, whole(choice(condition, stop, ZERO)), body)
            else:
                term = choice(condition, term, ZERO)
        conditions = [condition for condition in conditions if condition not in own]
        term = Expr("sum", index, first, end, term)
    return choice(all_of(conditions), term, fill)


def contract(
    shape: Sequence[Whole],
    target: Sequence[Whole],
    factors: Sequence[Factor],
    conditions: Sequence[Term] = (),
    fill: Term = ZERO,
    is_one_to_one: bool = False,
) -> Array:
    """`fill` stands where nothing is added. `is_one_to_one` promises that each place gets exactly one term."""
    unknowns = _indices_in([*target, *(index for _, indices in factors for index in indices)])
    solution = _Solution(list(unknowns))

    def body(*places: Whole) -> Term:
        for own, place in sorted(zip(target, places, strict=True), key=lambda pair: len(pair[0].key)):
            solution.solve(own, place)
        needed = [] if is_one_to_one and not solution.free else [*solution.conditions, *conditions]
        reads = [array.at(*(whole_with(index, solution.known) for index in indices)) for array, indices in factors]
        term = functools.reduce(lambda a, b: make("*", a, b), reads)
        return _summed(term, solution.free, links_of(all_of(substituted(one, solution.known) for one in needed)), fill)

    def gradient_of(place: int, g: Array) -> Array:
        array, indices = factors[place]
        others = [(g, target), *replaced(factors, place)]
        gradient = contract(array.shape, indices, others, conditions, is_one_to_one=is_one_to_one)
        if len(factors) == 1 or not any(is_op(one, "sum") for one in expressions_in(gradient.body or ZERO)):
            return gradient
        gradient.row_term = functools.partial(_row_term, factors[place], (g, target), result, bool(conditions))
        return rounded(gradient, FORMAT)

    arrays = [array for array, _ in factors]
    result = Array(shape, widest_kind(arrays), body, arrays, lambda g: [gradient_of(i, g) for i in range(len(factors))])
    result.is_view = len(factors) == 1 and not solution.free
    if solution.free and result.kind == "bool":
        result.kind = "int"
    return result


def _row_term(factor: Factor, gradient: Factor, result: Array, has_conditions: bool, axis: int) -> Array | None:
    """The sum of a factor times its gradient along the axis that the product sums, from the product's own result."""
    (array, indices), target = factor, gradient[1]
    others = set(replaced(indices, axis)) - {ZERO}
    is_plain = all(index == ZERO or isinstance(index.atom, Symbol) for index in (*indices, *target))
    if has_conditions or not is_plain or indices[axis] in target or not others <= set(target):
        return None
    shape, rows = replaced(array.shape, axis, ONE), replaced(indices, axis, ZERO)
    return contract(shape, rows, [gradient, (rounded(result, FORMAT), target)]).named("row_term")


def indices_of(shape: Sequence[Whole]) -> Shape:
    return tuple(map(new_index, shape))


def broadcast_shape(shapes: Sequence[Shape]) -> Shape:
    result = []
    for place in range(-max(map(len, shapes)), 0):
        extents = [shape[place] for shape in shapes if len(shape) >= -place]
        longest = max(extents, key=lambda extent: (example_value(extent), extent != ONE))
        for extent in extents:
            if extent != ONE:
                sizes().tie(extent, longest if example_value(extent) == example_value(longest) else ONE)
        result.append(longest)
    return tuple(result)


def broadcast_indices(x: Array, shape: Sequence[Whole], indices: Sequence[Whole]) -> Shape:
    """Where x is read for a place in that shape."""
    if x.rank > len(shape):
        raise Untraceable("its shapes do not fit")
    own = []
    for extent, wanted, index in zip(x.shape[::-1], shape[::-1], indices[::-1], strict=False):
        is_repeated = extent == ONE or (example_value(wanted) != 1 and sizes().is_one(extent))
        if not is_repeated:
            sizes().tie(extent, wanted)
        own.append(ZERO if is_repeated else index)
    return tuple(own[::-1])


def broadcast_to(x: Array, shape: Sequence[Whole]) -> Array:
    if x.shape == tuple(shape):
        return x
    indices = indices_of(shape)
    return contract(shape, indices, [(x, broadcast_indices(x, shape, indices))])
