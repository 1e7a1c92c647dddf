"""The numbers that a reference reads from a shape, and what it computes from them in Python."""

from __future__ import annotations

import ast
import contextlib
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np

from ulpgate._reference.algebra import make, opposite
from ulpgate._reference.sizes import Untraceable, holds_in_example, least_for
from ulpgate._reference.terms import ONE, Expr, Term, Whole, is_op, number
from ulpgate._reference.trace import CURRENT, Line, is_users, sizes
from ulpgate._reference.wholes import quotient

FUNCTIONS = ("sqrt", "log", "log2", "log10", "exp")
# A branch that sets only sizes below this apart is taken for a condition on them.
FIRST_ORDINARY_SIZE = 2


def _only_checks(line: Line) -> bool:
    statement = line.statement
    return isinstance(statement, ast.Assert) or (
        isinstance(statement, ast.If) and isinstance(statement.body[0], ast.Raise)
    )


def _decided(condition: Term) -> bool:
    """Both sides of a true branch must be judged, and a trace follows one."""
    frame = sys._getframe(2)
    if isinstance(condition, Expr) and is_users(frame):
        taken = condition if holds_in_example(condition) else opposite(condition)
        bound = least_for(taken)
        is_slight = not is_op(taken, ">=0") or (bound and bound[1] <= FIRST_ORDINARY_SIZE)
        if not is_slight and not _only_checks(Line(frame.f_code.co_filename, frame.f_lineno)):
            raise Untraceable("it branches on a size")
    return sizes().holds(condition)


def _arithmetic(op: str, is_reflected: bool = False) -> Callable[[Size, Any], Any]:
    def method(self: Size, other: Any) -> Any:
        if not isinstance(other, Size | int | float | np.integer):
            return NotImplemented
        a, b = (other, self) if is_reflected else (self, other)
        is_whole = op != "/" and all(
            isinstance(one, int | np.integer) or getattr(one, "is_whole", False) for one in (a, b)
        )
        if is_whole and op == "^":
            if isinstance(b, int) and b >= 0:
                factors: list[Any] = [a] * b
                return math.prod(factors)
            is_whole = False
        terms = [term_of(a), term_of(b)]
        if op in ("//", "%"):
            if not is_whole:
                raise Untraceable("it rounds a number that it has computed from a size")
            sizes().need(make("<=", ONE, terms[1]))
        if op == "^" and b in (0.5, -0.5) and not isinstance(b, Size):
            return self.of(Expr("sqrt" if b > 0 else "rsqrt", terms[0]), False)
        return self.of(make(op, *terms), is_whole)

    return method


def _comparison(op: str, is_reflected: bool = False) -> Callable[[Size, Any], Any]:
    def method(self: Size, other: Any) -> Any:
        if not isinstance(other, Size | int | float | np.integer):
            return NotImplemented
        terms = [self.term, term_of(other)][:: -1 if is_reflected else 1]
        if not all(isinstance(term, Whole) for term in terms):
            raise Untraceable("it branches on a size")
        return _decided(make(op, *terms))

    return method


class Size:
    """Each framework has a subclass, since PyTorch takes only its own symbolic numbers."""

    is_whole: ClassVar[bool] = True

    def __init__(self, term: Term) -> None:
        self.term = term

    @classmethod
    def kind_for(cls, is_whole: bool) -> type[Size]:
        raise NotImplementedError

    @classmethod
    def of(cls, term: Term, is_whole: bool = True) -> Any:
        if isinstance(term, Whole) and term.constant is not None:
            return term.constant if is_whole else float(term.constant)
        return cls.kind_for(is_whole)(term)

    __add__, __radd__ = _arithmetic("+"), _arithmetic("+", True)
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", True)
    __mul__, __rmul__ = _arithmetic("*"), _arithmetic("*", True)
    __truediv__, __rtruediv__ = _arithmetic("/"), _arithmetic("/", True)
    __floordiv__, __rfloordiv__ = _arithmetic("//"), _arithmetic("//", True)
    __mod__, __rmod__ = _arithmetic("%"), _arithmetic("%", True)
    __pow__, __rpow__ = _arithmetic("^"), _arithmetic("^", True)
    __lt__, __gt__ = _comparison("<"), _comparison("<", True)
    __le__, __ge__ = _comparison("<="), _comparison("<=", True)
    __eq__, __ne__ = _comparison("=="), _comparison("!=")

    def __hash__(self) -> int:
        return hash(self.term)

    def __neg__(self) -> Any:
        return self.of(make("neg", self.term), self.is_whole)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __index__(self) -> int:
        if is_users(sys._getframe(1)) or not isinstance(self.term, Whole):
            raise Untraceable("it loops over a size, or needs one as a plain number")
        return sizes().fixed(self.term)

    __int__ = __index__

    def __float__(self) -> float:
        raise Untraceable("it needs a size as a plain number")

    def _rounded(self, is_up: bool) -> Any:
        parts = self.term.arguments if isinstance(self.term, Expr) and self.term.op == "/" else (self.term, ONE)
        if not all(isinstance(part, Whole) for part in parts):
            raise Untraceable("it rounds a number that it has computed from a size")
        return self.of(quotient(parts[0] + (parts[1] - 1) * int(is_up), parts[1]))

    def __floor__(self) -> Any:
        return self._rounded(False)

    def __ceil__(self) -> Any:
        return self._rounded(True)

    def __repr__(self) -> str:
        return "<a size>"

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        if ufunc.__name__ not in FUNCTIONS:
            raise Untraceable(f"it takes NumPy's {ufunc.__name__} of a size")
        return self.of(Expr(ufunc.__name__, self.term), False)


def term_of(value: Any) -> Term:
    return value.term if isinstance(value, Size) else number(value.item() if isinstance(value, np.generic) else value)


def operand_of(value: Any) -> Any:
    """As the table takes it, where a Whole is an integer."""
    if not isinstance(value, Size):
        return value.item() if isinstance(value, np.generic) else value
    return value.term if value.is_whole or isinstance(value.term, Expr) else Expr("/", value.term, ONE)


@contextlib.contextmanager
def replacing(namespace: dict[str, Any], values: dict[str, Any]) -> Iterator[None]:
    before = {name: namespace[name] for name in values if name in namespace}
    namespace.update(values)
    try:
        yield
    finally:
        for name in values.keys() - before.keys():
            del namespace[name]
        namespace.update(before)


def _taking_sizes(name: str) -> Callable[..., Any]:
    plain = getattr(math, name)

    def function(x: Any, *rest: Any) -> Any:
        return x.of(Expr(name, x.term), False) if isinstance(x, Size) and not rest else plain(x, *rest)

    return function


def _length(value: Any) -> Any:
    return value.shape[0] if hasattr(value, "held") and CURRENT.get(None) is not None else len(value)


@contextlib.contextmanager
def keeping_sizes(module: dict[str, Any]) -> Iterator[None]:
    """Python would make plain numbers of sizes in `len` and in `math`, which take other values as they always do."""
    functions = {name: _taking_sizes(name) for name in FUNCTIONS}
    imported = {name: function for name, function in functions.items() if module.get(name) is getattr(math, name)}
    with replacing(vars(math), functions), replacing(module, imported | ({} if "len" in module else {"len": _length})):
        yield
