"""Writes a definition that is read once into the one that reads it, until there is about one for each line of code."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ulpgate._reference.algebra import rewritten
from ulpgate._reference.definitions import Definition
from ulpgate._reference.terms import REDUCTIONS, Expr, Symbol, Term, Whole, expressions_in

MOST_STEPS = 20


def _reads(term: Term, summed: frozenset[Symbol] = frozenset()) -> Iterator[tuple[Expr, frozenset[Symbol]]]:
    """Each read of a definition, with the indices of the reductions around it."""
    if isinstance(term, Expr) and term.op == "read" and isinstance(term.arguments[0], Definition):
        yield term, summed
    if isinstance(term, Expr) and term.op in REDUCTIONS:
        summed |= {term.arguments[0]}
    for inner in term.atoms if isinstance(term, Whole) else term.arguments:
        if isinstance(inner, Whole | Expr):
            yield from _reads(inner, summed)


def read_by(roots: Sequence[Definition]) -> list[Definition]:
    """The roots and all that they read, the earliest first."""
    reached, waiting = set(), list(roots)
    while waiting:
        if (definition := waiting.pop()) not in reached:
            reached.add(definition)
            waiting += (read.arguments[0] for read, _ in _reads(definition.body))
    return sorted(reached, key=lambda definition: definition.key)


def _steps(term: Term) -> int:
    return sum(1 for _ in expressions_in(term))


def _reduces(term: Term) -> bool:
    return any(inner.op in REDUCTIONS for inner in expressions_in(term))


def _belongs_in(inner: Definition, outer: Definition, read: Expr, summed: frozenset[Symbol]) -> bool:
    around = summed | {symbol for index in outer.indices for symbol in index.symbols & outer.body.symbols}
    indices = [symbol for place in read.arguments[1:] for symbol in place.symbols if symbol.extent]
    # It would be computed again for each value of an index that it lacks, or in each window that overlaps it.
    if not around <= read.symbols or (summed and len(indices) > len(read.arguments) - 1):
        return False
    if _reduces(inner.body) and (summed or _reduces(outer.body)):
        return False
    has_a_name = inner.line and inner.line.variable and not inner.label.startswith("grad_")
    is_apart = has_a_name and inner.line != outer.line and outer.body != read
    return not is_apart and (outer.body == read or _steps(inner.body) + _steps(outer.body) <= MOST_STEPS)


def _with_body_of(inner: Definition, term: Term) -> Term:
    def change(read: Expr) -> Term:
        is_it = read.op == "read" and read.arguments[0] is inner
        return inner.placed(inner.body, read.arguments[1:]) if is_it else read

    return rewritten(term, change)


def inlined(roots: Sequence[Definition]) -> list[Definition]:
    definitions = read_by(roots)
    uses = Counter(read.arguments[0] for definition in definitions for read, _ in _reads(definition.body))
    for outer in definitions:
        for read, summed in list(_reads(outer.body)):
            inner = read.arguments[0]
            if uses[inner] == 1 and inner.label != "either" and _belongs_in(inner, outer, read, summed):
                outer.line = outer.line or inner.line
                outer.body = _with_body_of(inner, outer.body)
    return read_by(roots)
