"""Spells terms in the formula language."""

import itertools
from collections.abc import Collection, Mapping
from typing import Any

from ulpgate._reference.elements import range_of
from ulpgate._reference.terms import ONE, REDUCTIONS, ZERO, Atom, Expr, Monomial, Symbol, Term, Whole, is_op, whole
from ulpgate._reference.wholes import divided, is_exact_quotient

EITHER, BOTH, NOT, COMPARISON, BITS, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
LEVELS = {
    "or": EITHER,
    "and": BOTH,
    **dict.fromkeys(("<", "<=", "==", "!="), COMPARISON),
    **dict.fromkeys(("&", "|", "xor", "<<", ">>"), BITS),
    **dict.fromkeys("+-", SUM),
    **dict.fromkeys(("*", "/", "//", "%"), PRODUCT),
}
NAMES_OF_REDUCTIONS = {"largest": "max", "smallest": "min"}
LETTERS = "ijklpqrstuvwmnabcdefgh"
LARGEST_LITERAL = 2**53
Text = tuple[str, int]
"""With the level at which it binds."""


def _with_remainders(number: Whole, keeps_exact: bool) -> Whole:
    """a - b * (a // b) is a % b, and b * (a // b) is a where the reference needs that."""
    for atom in number.atoms:
        if not isinstance(atom, Expr) or atom.op != "//" or not all(isinstance(one, Whole) for one in atom.arguments):
            continue
        a, b = atom.arguments
        times, left = divided(number.split(atom)[0], b)
        without = number - times * b * whole(atom)
        if is_exact_quotient(atom) and not keeps_exact:
            number = without + times * a
        elif left == ZERO and len((rest := without + times * a).parts) < len(without.parts):
            number = rest - times * whole(Expr("%", a, b))
    return number


def _factors_of(number: Whole) -> tuple[Whole, Whole] | None:
    """Of a count such as (h + 2) * (w + 2)."""
    for atom in () if number.has_index or len(number.parts) < 3 else number.atoms[::-1]:
        factor, rest = number.split(atom)
        if len(factor.parts) > 1 and (parts := divided(rest, factor))[1] == ZERO:
            return factor, whole(atom) + parts[0]
    return None


class Speller:
    def __init__(self, names: Mapping[Any, str], taken: Collection[str], keeps_exact: bool = False) -> None:
        """`names` are those of the arrays and the sizes. `keeps_exact` is for the requirements themselves."""
        self._names, self._keeps_exact = names, keeps_exact
        further = (f"i{count}" for count in itertools.count())
        self._letters = list(
            itertools.islice((one for one in itertools.chain(LETTERS, further) if one not in taken), 64)
        )
        self._scope: list[Symbol] = []

    def bind(self, index: Symbol) -> str:
        self._scope.append(index)
        return self._letters[len(self._scope) - 1]

    def text(self, term: Term | Atom, level: int = EITHER) -> str:
        text, own = self._spelled(term)
        return text if own >= level else f"({text})"

    def _spelled(self, term: Term | Atom) -> Text:
        if isinstance(term, Symbol):
            is_index = term in self._scope
            return self._letters[len(self._scope) - 1 - self._scope[::-1].index(term)] if is_index else self._names[
                term
            ], ATOM
        return self._whole(term) if isinstance(term, Whole) else self._expression(term)

    def _part(self, monomial: Monomial, size: int) -> Text:
        if not monomial and size > LARGEST_LITERAL:
            return f"{size >> 32} * {2**32} + {size % 2**32}", SUM
        if size == 1 and len(monomial) == 1:
            return self._spelled(monomial[0])
        factors = [str(size)] * (size != 1 or not monomial) + [self.text(atom, SIGN) for atom in monomial]
        return " * ".join(factors), PRODUCT if len(factors) > 1 else ATOM

    def _whole(self, number: Whole) -> Text:
        def rank(part: tuple[Monomial, int]) -> tuple[bool, bool]:
            return part[1] < 0, not part[0]

        if factors := _factors_of(number):
            return " * ".join(self.text(factor, PRODUCT + place) for place, factor in enumerate(factors)), PRODUCT
        parts = sorted(_with_remainders(number, self._keeps_exact).parts.items(), key=rank) or [((), 0)]
        if len(parts) == 1 and parts[0][1] >= 0:
            return self._part(*parts[0])
        text = ""
        for monomial, coefficient in parts:
            own, level = self._part(monomial, abs(coefficient))
            sign = (" + " if text else "") if coefficient > 0 else " - " if text else "-"
            text += sign + (own if level >= (SIGN if sign == "-" else PRODUCT) else f"({own})")
        return text, SUM if len(parts) > 1 else SIGN

    def _against_zero(self, op: str, number: Whole) -> Text:
        number = _with_remainders(number, self._keeps_exact)
        large = Whole((monomial, c) for monomial, c in number.parts.items() if c > 0)
        small = large - number
        if op != ">=0":
            return f"{self.text(large, SUM)} {op[:2]} {self.text(small, SUM)}", COMPARISON
        if small.constant is not None:
            return f"{self.text(large, SUM)} >= {self.text(small, SUM)}", COMPARISON
        is_strict = small.parts.get((), 0) == 1 or large.constant is not None
        small, large = (small - 1, large) if small.parts.get((), 0) == 1 else (small, large + int(is_strict))
        return f"{self.text(small, SUM)} {'<' if is_strict else '<='} {self.text(large, SUM)}", COMPARISON

    def _reduction(self, term: Expr) -> str:
        outside = len(self._scope)
        ranges: list[str] = []
        rank = "".join(f"{self.text(one)}, " for one in term.arguments[4:])
        body: Any = term
        while is_op(body, term.op) and not (ranges and term.op[:3] in ("arg", "kth")):
            index, first, end, body = body.arguments[:4]
            start = "" if first == ZERO else f"{self.text(first, SUM)} <= "
            stop = (
                f"<= {self.text(end - 1, SUM)}"
                if end.has_index and end.parts.get(()) == 1
                else f"< {self.text(end, SUM)}"
            )
            ranges.append(f"{start}{self.bind(index)} {stop}")
        text = f"{NAMES_OF_REDUCTIONS.get(term.op, term.op)}({rank}{', '.join(ranges)}: {self.text(body)})"
        del self._scope[outside:]
        return text

    def _expression(self, term: Expr) -> Text:
        op, arguments = term.op, term.arguments
        if op in LEVELS:
            level = LEVELS[op]
            left, right = {COMPARISON: (SUM, SUM), BITS: (SIGN, SIGN)}.get(level, (level, level + (level > BOTH)))
            return f"{self.text(arguments[0], left)} {op} {self.text(arguments[1], right)}", level
        if op in (">=0", "==0", "!=0"):
            return self._against_zero(op, arguments[0])
        if op == "^":
            return f"{self.text(arguments[0], ATOM)}^{self.text(arguments[1], ATOM)}", POWER
        if op in ("neg", "not"):
            return (
                (f"-{self.text(arguments[0], POWER)}", SIGN)
                if op == "neg"
                else (f"not {self.text(arguments[0], ATOM)}", NOT)
            )
        if op == "wrapped":
            low, high = (whole(int(end)) for end in range_of(arguments[1]))
            return self._spelled(_plus(Expr("%", _plus(arguments[0], -low), high - low + ONE), low))
        if op == "number":
            return arguments[0], ATOM
        if op == "read":
            return self._names[arguments[0]] + f"[{', '.join(map(self.text, arguments[1:]))}]" * (
                len(arguments) > 1
            ), ATOM
        if op == "stored":
            return f"stored({self.text(arguments[0])}{f', {arguments[1]}' * bool(arguments[2])})", ATOM
        return self._reduction(term) if op in REDUCTIONS else f"{op}({', '.join(map(self.text, arguments))})", ATOM


def _plus(term: Term, number: Whole) -> Term:
    assert number.constant is not None
    return term if number == ZERO else Expr("+", term, number) if number.constant > 0 else Expr("-", term, -number)
