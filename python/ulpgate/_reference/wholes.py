"""Division and order among whole numbers, simplified as far as the ranges of their indices prove."""

import functools
import math

from ulpgate._reference.terms import ONE, ZERO, Atom, Expr, Symbol, Whole, product, whole


def example_value(number: Whole, other: dict[Symbol, int] | None = None) -> int:
    """Of a number that is made of sizes."""

    def of(atom: Atom) -> int:
        if isinstance(atom, Symbol):
            return (other or {}).get(atom, atom.example)
        a, b = (example_value(argument, other) for argument in atom.arguments)
        return {"//": lambda: a // b, "min": lambda: min(a, b), "max": lambda: max(a, b)}[atom.op]()

    return sum(c * math.prod(map(of, monomial)) for monomial, c in number.parts.items())


def is_exact_quotient(atom: Expr) -> bool:
    size = atom.arguments[0].atom
    return isinstance(size, Symbol) and atom.arguments[1] in size.divisors


def _is_ordered(atom: Atom) -> bool:
    if isinstance(atom, Symbol):
        return True
    return atom.op in ("//", "min", "max") and all(isinstance(argument, Whole) for argument in atom.arguments)


def _holds_for_all_sizes(number: Whole) -> bool:
    """With each size counted from its least, no coefficient is negative."""
    shifted = ZERO
    for monomial, c in number.parts.items():
        shifted += c * product(whole(size) + size.least for size in monomial if isinstance(size, Symbol))
    return all(c > 0 for c in shifted.parts.values())


@functools.lru_cache(1 << 14)
def is_never_negative(number: Whole) -> bool:
    """False where that is not proved. One atom after another gives way to its worst value."""
    if not all(map(_is_ordered, number.atoms)):
        return False
    bounded = [atom for atom in number.atoms if isinstance(atom, Expr) or atom.has_index]
    if not bounded:
        return _holds_for_all_sizes(number)
    atom = max(bounded, key=lambda one: (one.has_index, len(one.key), one.key))
    factor, rest = number.split(atom)
    rises = is_never_negative(factor)
    if atom in factor.atoms or not (rises or is_never_negative(-factor)):
        return False
    if isinstance(atom, Symbol):
        return is_never_negative(rest if rises or atom.extent is None else rest + factor * (atom.extent - 1))
    a, b = atom.arguments
    if atom.op != "//":
        each = (is_never_negative(rest + factor * side) for side in (a, b))
        return all(each) if rises == (atom.op == "min") else any(each)
    if not is_never_negative(b - 1):
        return False
    if rises and is_never_negative(a) and is_never_negative(rest):
        return True
    lost = b - 1 if rises and not is_exact_quotient(atom) else ZERO
    return is_never_negative(factor * (a - lost) + b * rest + b - 1)


def is_within(number: Whole, end: Whole) -> bool:
    return is_never_negative(number) and is_never_negative(end - 1 - number)


def divided(a: Whole, b: Whole) -> tuple[Whole, Whole]:
    """q and r with a = q * b + r, where no part of r is a multiple of b's leading part."""
    leading, coefficient = next(iter(b.parts.items()))
    multiple = ZERO
    for _ in range(4 * len(a.parts)):
        for monomial, c in a.parts.items():
            if c % coefficient == 0 and all(monomial.count(atom) >= leading.count(atom) for atom in leading):
                left = list(monomial)
                for atom in leading:
                    left.remove(atom)
                step = Whole([(tuple(left), c // coefficient)])
                multiple, a = multiple + step, a - step * b
                break
        else:
            break
    return multiple, a


def quotient(a: Whole, b: Whole | int) -> Whole:
    """Rounded down, by a positive divisor."""
    b = whole(b)
    multiple, rest = divided(a, b)
    if b.constant is not None:
        carry = rest.parts.get((), 0) // b.constant
        multiple, rest = multiple + carry, rest - carry * b.constant
    if rest == ZERO or is_within(rest, b):
        return multiple
    if isinstance(inner := rest.atom, Expr) and inner.op == "//" and _is_ordered(inner):
        return multiple + quotient(inner.arguments[0], inner.arguments[1] * b)
    # (i * m + j) // (m * n) is i // n.
    for unit in (rest.split(atom)[0] for atom in rest.atoms if atom.has_index):
        if unit != ONE and not unit.has_index and is_never_negative(unit - 1):
            (fewer, left), (digits, low) = divided(b, unit), divided(rest, unit)
            if left == ZERO and is_within(low, unit):
                return multiple + quotient(digits, fewer)
    return multiple + whole(Expr("//", rest, b))


def remainder(a: Whole, b: Whole | int) -> Whole:
    return a - quotient(a, b) * b


def smaller(a: Whole, b: Whole) -> Whole:
    return a if is_never_negative(b - a) else b if is_never_negative(a - b) else whole(Expr("min", a, b))


def larger(a: Whole, b: Whole) -> Whole:
    return a if is_never_negative(a - b) else b if is_never_negative(b - a) else whole(Expr("max", a, b))
