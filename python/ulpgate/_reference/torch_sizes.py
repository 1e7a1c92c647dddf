"""Sizes as PyTorch's symbolic numbers. Its C++ code computes with their nodes, and asks them about conditions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ulpgate._reference.algebra import make
from ulpgate._reference.numbers import Size
from ulpgate._reference.sizes import Untraceable, holds_in_example
from ulpgate._reference.terms import ONE, Expr, Term, Whole, number
from ulpgate._reference.trace import sizes
from ulpgate._reference.wholes import example_value


def _operation(op: str, kind: type | None = None, is_reflected: bool = False) -> Callable[..., Node]:
    def method(*nodes: Node) -> Node:
        terms = [node.term for node in nodes]
        if op in ("//", "%"):
            sizes().need(make("<=", ONE, terms[1]))
        return Node(make(op, *terms[:: -1 if is_reflected else 1]), kind or nodes[0].kind)

    return method


def _as_double(term: Term) -> float:
    """PyTorch takes some arguments only as plain numbers, so the sizes in them are fixed."""
    if isinstance(term, Whole):
        return sizes().fixed(term)
    if term.op == "number":
        return float(term.arguments[0])
    values = [torch.tensor(_as_double(argument), dtype=torch.float64, device="cpu") for argument in term.arguments]
    name = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow"}.get(term.op, term.op)
    return float(getattr(torch, name)(*values))


class Node:
    """The methods of c10::SymNodeImpl."""

    def __init__(self, term: Term, kind: type) -> None:
        self.term, self.kind = term, kind

    add, sub, mul, neg = map(_operation, ("+", "-", "*", "neg"))
    floordiv = int_floordiv = _operation("//")
    mod, sym_min, sym_max = map(_operation, ("%", "min", "max"))
    truediv = int_truediv = float_truediv = _operation("/", float)
    pow = float_pow = _operation("^", float)
    eq, ne, lt, le = (_operation(op, bool) for op in ("==", "!=", "<", "<="))
    gt, ge = (_operation(op, bool, True) for op in ("<", "<="))
    sym_and, sym_or, sym_not = map(_operation, ("and", "or", "not"))

    def is_int(self) -> bool:
        return self.kind is int

    def is_float(self) -> bool:
        return self.kind is float

    def is_bool(self) -> bool:
        return self.kind is bool

    def is_nested_int(self) -> bool:
        return False

    def has_hint(self) -> bool:
        return True

    def wrap_int(self, value: Any) -> Node:
        return Node(number(value), type(value))

    wrap_float = wrap_bool = wrap_int

    def clone(self) -> Node:
        return self

    def sym_float(self) -> Node:
        return Node(self.term, float)

    def sym_ite(self, yes: Node, no: Node) -> Node:
        return yes if self.guard_bool() else no

    def maybe_as_int(self) -> int | None:
        return self.term.constant if isinstance(self.term, Whole) else None

    def guard_int(self, *_: object) -> int:
        if not isinstance(self.term, Whole):
            raise Untraceable("it needs a size as a plain number")
        return sizes().fixed(self.term)

    def guard_float(self, *_: object) -> float:
        with torch.utils._python_dispatch._disable_current_modes():
            return _as_double(self.term)

    def guard_bool(self, *_: object) -> bool:
        return sizes().holds(self.term)

    int_ = guard_int
    bool_ = expect_true = guard_size_oblivious = guard_bool

    # The code that asks these is right for any sizes if it gets the cautious answer.

    def guard_or_false(self, *_: object) -> bool:
        return holds_in_example(self.term) and self.guard_bool()

    def guard_or_true(self, *_: object) -> bool:
        return holds_in_example(self.term) or self.guard_bool()

    def statically_known_true(self, *_: object) -> bool:
        return self.term == ONE

    def str(self) -> Any:
        return "<a size>" if isinstance(self.term, Expr) else f"{example_value(self.term)}"

    _graph_repr = str


class TorchSize(Size):
    @classmethod
    def kind_for(cls, is_whole: bool) -> type[Size]:
        return WholeSize if is_whole else RealSize

    @property
    def node(self) -> Node:
        return Node(self.term, int if self.is_whole else float)


class WholeSize(TorchSize, torch.SymInt):  # type: ignore[misc]
    pass


class RealSize(TorchSize, torch.SymFloat):  # type: ignore[misc]
    is_whole = False


def as_size(value: Any) -> Any:
    """Of a symbolic number that PyTorch has made."""
    if isinstance(value, Size) or not isinstance(value, torch.SymInt | torch.SymFloat | torch.SymBool):
        return value
    node = value.node
    return node.guard_bool() if node.is_bool() else TorchSize.of(node.term, node.is_int())
