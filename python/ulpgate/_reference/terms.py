"""The expressions of a formula: whole numbers as polynomials, so that indices cancel, and all else as trees."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

REDUCTIONS = ("sum", "prod", "largest", "smallest", "argmax", "argmin", "kth", "argkth")

_serials = itertools.count()


def new_key(letter: str) -> str:
    """Keys sort in the order of their making, so the same reference always gives the same text."""
    return f"{letter}{next(_serials):09d}"


class Keyed:
    """Two are equal if they are spelled alike."""

    key: str
    symbols: frozenset[Symbol]
    """Those that it leaves free."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Keyed) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def has_index(self) -> bool:
        return any(symbol.extent is not None for symbol in self.symbols)


class Symbol(Keyed):
    """A size, with its value in the example, or an index that runs from 0 to its extent."""

    def __init__(self, name: str = "", example: int = 0, extent: Whole | None = None) -> None:
        self.key = new_key("s" if extent is None else "i")
        self.symbols = frozenset([self])
        self.name = name
        self.example = example
        self.extent = extent
        self.least = 1
        self.divisors: set[Whole] = set()
        """Of a size: what the reference needs it to be a multiple of."""


class Expr(Keyed):
    """An operation on terms. A `read` starts with its array, and a reduction with its index, its first and its end."""

    def __init__(self, op: str, *arguments: Any) -> None:
        self.op = op
        self.arguments = arguments
        self.key = f"{op}({','.join(one if isinstance(one, str) else one.key for one in arguments)})"
        self.symbols = frozenset().union(*(one.symbols for one in arguments if isinstance(one, Keyed)))
        if op in REDUCTIONS:
            self.symbols -= {arguments[0]}


Atom = Symbol | Expr
Monomial = tuple[Atom, ...]


def _monomial_key(monomial: Monomial) -> str:
    return "*".join(atom.key for atom in monomial)


class Whole(Keyed):
    """A polynomial with whole coefficients, in symbols and in other whole-valued expressions such as quotients."""

    def __init__(self, parts: Iterable[tuple[Monomial, int]] = ()) -> None:
        sums: dict[Monomial, int] = defaultdict(int)
        for monomial, coefficient in parts:
            sums[tuple(sorted(monomial, key=lambda atom: atom.key))] += coefficient
        in_order = sorted(sums, key=lambda monomial: (-len(monomial), _monomial_key(monomial)))
        self.parts = {monomial: sums[monomial] for monomial in in_order if sums[monomial]}
        self.key = f"[{'+'.join(f'{c}*{_monomial_key(monomial)}' for monomial, c in self.parts.items())}]"
        self.atoms = list(dict.fromkeys(atom for monomial in self.parts for atom in monomial))
        self.symbols = frozenset().union(*(atom.symbols for atom in self.atoms))

    @property
    def constant(self) -> int | None:
        return None if self.atoms else self.parts.get((), 0)

    @property
    def atom(self) -> Atom | None:
        """The one atom that it is, if it is nothing more."""
        return self.atoms[0] if self.atoms and self.parts == {(self.atoms[0],): 1} else None

    def split(self, atom: Atom) -> tuple[Whole, Whole]:
        """c and r, such that it is c * atom + r."""
        with_it = [(monomial, c) for monomial, c in self.parts.items() if atom in monomial]
        factor = [
            (monomial[: monomial.index(atom)] + monomial[monomial.index(atom) + 1 :], c) for monomial, c in with_it
        ]
        return Whole(factor), Whole((monomial, c) for monomial, c in self.parts.items() if atom not in monomial)

    def __add__(self, other: Whole | int) -> Whole:
        return Whole([*self.parts.items(), *whole(other).parts.items()])

    def __mul__(self, other: Whole | int) -> Whole:
        return Whole((a + b, c * d) for a, c in self.parts.items() for b, d in whole(other).parts.items())

    def __neg__(self) -> Whole:
        return Whole((monomial, -c) for monomial, c in self.parts.items())

    def __sub__(self, other: Whole | int) -> Whole:
        return self + -other

    def __rsub__(self, other: int) -> Whole:
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__


Term = Whole | Expr


def whole(value: Whole | Atom | int) -> Whole:
    if isinstance(value, Whole):
        return value
    return Whole([((value,), 1)] if isinstance(value, Keyed) else [((), int(value))])


ZERO, ONE = whole(0), whole(1)
# This shift has no value, and unlike NaN it may stand where the language wants an integer.
NO_INTEGER = Expr("<<", ZERO, whole(-1))


def product(factors: Iterable[Whole]) -> Whole:
    result = ONE
    for factor in factors:
        result *= factor
    return result


def new_index(extent: Whole) -> Whole:
    return ZERO if extent == ONE else whole(Symbol(extent=extent))


def number(value: float) -> Term:
    if value == 0 and math.copysign(1, value) < 0:
        return Expr("neg", Expr("number", "0.0"))
    if isinstance(value, int) or (value.is_integer() and abs(value) < 2**31):
        return whole(int(value))
    return Expr("neg", number(-value)) if value < 0 else Expr("number", repr(value))


def as_number(term: Term) -> float | None:
    if isinstance(term, Whole):
        return term.constant
    if term.op == "neg" and (inner := as_number(term.arguments[0])) is not None:
        return -inner
    return float(term.arguments[0]) if term.op == "number" else None


def expressions_in(term: Term) -> Iterator[Expr]:
    """Itself and all inside it, those in indices too."""
    if isinstance(term, Expr):
        yield term
    for inner in term.atoms if isinstance(term, Whole) else term.arguments:
        if isinstance(inner, Whole | Expr):
            yield from expressions_in(inner)


def is_op(term: object, *ops: str) -> bool:
    return isinstance(term, Expr) and term.op in ops
