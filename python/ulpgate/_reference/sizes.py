"""What a trace learns of the sizes: which must agree, which are fixed, and what else they must meet."""

import functools
import math
from collections.abc import Collection

from ulpgate._reference.algebra import equal, links_of, opposite, whole_with
from ulpgate._reference.terms import ONE, ZERO, Expr, Symbol, Term, Whole, whole
from ulpgate._reference.wholes import divided, example_value, is_never_negative


class Untraceable(BaseException):
    """No formula says what the reference does here, as in "it branches on data". No handler of its own may hide that."""


def holds_in_example(condition: Term, other: dict[Symbol, int] | None = None) -> bool:
    if isinstance(condition, Whole):
        return example_value(condition, other) != 0
    if condition.op in ("and", "or"):
        return (all if condition.op == "and" else any)(holds_in_example(side, other) for side in condition.arguments)
    value = example_value(condition.arguments[0], other)
    return {">=0": value >= 0, "==0": value == 0, "!=0": value != 0}[condition.op]


def least_for(condition: Term) -> tuple[Symbol, int] | None:
    """The size and its least value, if that is all that the condition says."""
    if len(condition.symbols) != 1 or not isinstance(condition, Expr) or condition.op not in (">=0", "!=0"):
        return None
    (size,) = condition.symbols
    if condition.op == ">=0" and any(c < 0 for monomial, c in condition.arguments[0].parts.items() if monomial):
        return None
    values = [*range(size.least, min(size.example, 4096) + 64), size.example]
    met = [holds_in_example(condition, {size: value}) for value in values]
    return (size, values[met.index(True)]) if all(met[met.index(True) :]) else None


def _without_common_factor(number: Whole) -> Whole:
    """No size is 0, so a product is 0 only if the rest is."""
    shared = functools.reduce(set.intersection, map(set, number.parts))
    monomial = tuple(atom for atom in shared if isinstance(atom, Symbol))
    return divided(number, Whole([(monomial, math.gcd(*number.parts.values()))]))[0]


class Sizes:
    """Each question is answered as the example would answer it, and the answer becomes a condition."""

    def __init__(self, named: Collection[Symbol]) -> None:
        self._named = named
        self.solved: dict[Symbol, Whole] = {}
        self.conditions: dict[Term, None] = {}

    def resolved(self, extent: Whole) -> Whole:
        return whole_with(extent, self.solved)

    def holds(self, condition: Term) -> bool:
        answer = holds_in_example(condition)
        for link in links_of(condition if answer else opposite(condition)):
            self._note(link)
        return answer

    def _note(self, condition: Term) -> None:
        if bound := least_for(condition):
            bound[0].least = bound[1]
            is_never_negative.cache_clear()
            return
        self.conditions[condition] = None
        if not isinstance(condition, Expr) or condition.op != "==0":
            return
        for atom in condition.arguments[0].atoms:
            if isinstance(atom, Expr) and atom.op == "//" and isinstance(size := atom.arguments[0].atom, Symbol):
                left_over = whole(size) - atom.arguments[1] * whole(atom)
                if _without_common_factor(condition.arguments[0]) in (left_over, -left_over):
                    size.divisors.add(atom.arguments[1])

    def need(self, condition: Term) -> None:
        if not self.holds(condition):
            raise Untraceable("its shapes do not fit")

    def tie(self, a: Whole, b: Whole | int) -> None:
        self.need(equal(a, b))

    def fixed(self, size: Whole | int) -> int:
        value = example_value(whole(size))
        self.tie(whole(size), value)
        return value

    def is_one(self, extent: Whole) -> bool:
        """An extent that is 1 in the example stays so. Any other may be 1 too, and is not taken for a broadcast."""
        return example_value(extent) == 1 and self.fixed(extent) == 1

    def solve(self) -> bool:
        """Takes out a size for each equation that gives one. If it does, the reference must be traced again."""
        before = len(self.solved)
        equations = [one.arguments[0] for one in self.conditions if isinstance(one, Expr) and one.op == "==0"]
        for equation in equations:
            if (difference := self.resolved(equation)) != ZERO:
                self._solve(_without_common_factor(difference))
        if len(self.solved) > before:
            self.conditions.clear()
        return len(self.solved) > before

    def _solve(self, difference: Whole) -> None:
        solutions: list[tuple[Symbol, Whole]] = []
        for size in difference.atoms:
            factor, rest = difference.split(size)
            if isinstance(size, Symbol) and factor in (ONE, -ONE) and size not in rest.symbols:
                solutions.append((size, -factor * rest))
        if not solutions:
            return

        def is_dispensable(solution: tuple[Symbol, Whole]) -> tuple[bool, bool, str]:
            size, value = solution
            return size not in self._named, all(c > 0 for c in value.parts.values()), size.key

        size, value = max(solutions, key=is_dispensable)
        self.solved = {other: whole_with(known, {size: value}) for other, known in self.solved.items()} | {size: value}
