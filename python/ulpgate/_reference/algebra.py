"""Builds and rewrites terms, with only those simplifications that leave every value and every rounding as it is."""

import functools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ulpgate._reference.terms import ONE, ZERO, Expr, Symbol, Term, Whole, as_number, is_op, product, whole
from ulpgate._reference.wholes import is_never_negative, larger, quotient, remainder, smaller

# A comparison of whole numbers is kept as one of their difference with 0.
CONDITIONS = ("<", "<=", "==", "!=", ">=0", "==0", "!=0", "and", "or", "not")
STEPS = ("floor", "ceil", "trunc", "rint")


def at_least(a: Whole, b: Whole | int) -> Term:
    difference = a - b
    if is_never_negative(difference):
        return ONE
    return ZERO if is_never_negative(-difference - 1) else Expr(">=0", difference)


def equal(a: Whole, b: Whole | int) -> Term:
    difference = a - b
    if difference == ZERO:
        return ONE
    if is_never_negative(difference - 1) or is_never_negative(-difference - 1):
        return ZERO
    return Expr("==0", difference if next(iter(difference.parts.values())) > 0 else -difference)


def within(index: Whole, end: Whole) -> list[Term]:
    return [at_least(index, 0), at_least(end - 1, index)]


def as_condition(term: Term) -> Term:
    if isinstance(term, Whole):
        return opposite(equal(term, 0))
    is_flag = term.op == "if" and term.arguments[1:] == (ONE, ZERO)
    return term.arguments[0] if is_flag else term


def opposite(condition: Term) -> Term:
    if isinstance(condition, Whole):
        return equal(condition, 0)
    inner = condition.arguments[0]
    if condition.op == ">=0":
        return at_least(-inner, 1)
    if condition.op in ("==0", "!=0", "==", "!="):
        return Expr({"=": "!", "!": "="}[condition.op[0]] + condition.op[1:], *condition.arguments)
    if condition.op in ("and", "or"):
        return make("or" if condition.op == "and" else "and", *map(opposite, condition.arguments))
    return inner if condition.op == "not" and is_op(inner, *CONDITIONS) else Expr("not", condition)


def links_of(condition: Term) -> list[Term]:
    if isinstance(condition, Expr) and condition.op == "and":
        return [link for side in condition.arguments for link in links_of(side)]
    return [] if condition == ONE else [condition]


def all_of(conditions: Iterable[Term]) -> Term:
    links = list(dict.fromkeys(link for condition in conditions for link in links_of(condition)))
    if ZERO in links or not links:
        return ZERO if links else ONE
    return functools.reduce(lambda a, b: Expr("and", a, b), links)


def choice(condition: Term, yes: Term, no: Term) -> Term:
    condition = as_condition(condition)
    if isinstance(condition, Whole) or yes == no:
        return no if condition == ZERO else yes
    if isinstance(yes, Expr) and yes.op == "if" and set(links_of(yes.arguments[0])) <= set(links_of(condition)):
        yes = yes.arguments[1]
    if isinstance(no, Expr) and no.op == "if" and no.arguments[0] == condition:
        no = no.arguments[2]
    return Expr("if", condition, yes, no)


OF_WHOLES: dict[str, Callable[[Whole, Whole], Term]] = {
    "+": Whole.__add__,
    "-": Whole.__sub__,
    "*": Whole.__mul__,
    "min": smaller,
    "max": larger,
    "<": lambda a, b: at_least(b, a + 1),
    "<=": lambda a, b: at_least(b, a),
    "==": equal,
    "!=": lambda a, b: opposite(equal(a, b)),
}


def _of_two(op: str, a: Term, b: Term) -> Term:
    if isinstance(a, Whole) and isinstance(b, Whole):
        if op in OF_WHOLES:
            return OF_WHOLES[op](a, b)
        if op in ("//", "%") and is_never_negative(b - 1):
            return quotient(a, b) if op == "//" else remainder(a, b)
    if op in ("==", "!=") and ZERO in (a, b) and is_op(flag := as_condition(b if a == ZERO else a), *CONDITIONS):
        return flag if op == "!=" else opposite(flag)
    if op == "or" and (isinstance(a, Whole) or isinstance(b, Whole)):
        return a if b == ZERO else b if a == ZERO else ONE
    if (b == ZERO and op in ("+", "-", "<<", ">>")) or (b == ONE and op in ("*", "/", "^")):
        return a
    if (a == ZERO and op == "+") or (a == ONE and op == "*"):
        return b
    if isinstance(b, Expr) and b.op == "neg" and op in ("+", "-"):
        return Expr("-" if op == "+" else "+", a, b.arguments[0])
    return Expr(op, a, b)


def _of_one(op: str, a: Term) -> Term:
    if op == "neg" and (isinstance(a, Whole) or a.op == "neg"):
        return -a if isinstance(a, Whole) else a.arguments[0]
    if isinstance(a, Whole) and (op in STEPS or (op == "abs" and is_never_negative(a))):
        return a
    if op == "exp" and as_number(a) == -math.inf:
        return ZERO
    # What a mask hides is then never computed.
    if op == "exp" and isinstance(a, Expr) and a.op == "if" and -math.inf in map(as_number, a.arguments[1:]):
        return choice(a.arguments[0], *(_of_one(op, branch) for branch in a.arguments[1:]))
    return Expr(op, a)


def make(op: str, *arguments: Any) -> Term:
    words: list[Any] = [op, *arguments]
    match words:
        case "if", condition, yes, no:
            return choice(condition, yes, no)
        case "not", condition:
            return opposite(as_condition(condition))
        case "and" | "or", a, b:
            a, b = as_condition(a), as_condition(b)
            return all_of([a, b]) if op == "and" else _of_two(op, a, b)
        case ">=0", a:
            return at_least(a, 0)
        case "==0" | "!=0", a:
            return equal(a, 0) if op == "==0" else opposite(equal(a, 0))
        case _, Whole() | Expr() as a:
            return _of_one(op, a)
        case _, Whole() | Expr() as a, Whole() | Expr() as b:
            return _of_two(op, a, b)
    return Expr(op, *arguments)


def rewritten(term: Term, change: Callable[[Expr], Term], values: Mapping[Symbol, Whole] | None = None) -> Term:
    """From the leaves up, with each symbol given its value, and each expression put through `change`."""
    if isinstance(term, Whole):
        result = ZERO
        for monomial, c in term.parts.items():
            result += c * product(
                (values or {}).get(atom, whole(atom))
                if isinstance(atom, Symbol)
                else whole(rewritten(atom, change, values))
                for atom in monomial
            )
        return result
    parts = (rewritten(one, change, values) if isinstance(one, Whole | Expr) else one for one in term.arguments)
    made = make(term.op, *parts)
    return change(made) if isinstance(made, Expr) and made.op == term.op else made


def substituted(term: Term, values: Mapping[Symbol, Whole]) -> Term:
    return term if term.symbols.isdisjoint(values) else rewritten(term, lambda same: same, values)


def whole_with(number: Whole, values: Mapping[Symbol, Whole]) -> Whole:
    return whole(substituted(number, values))
