"""What a row of the table is. Its names and parameters are those of ATen, to which `numpy_names.py` maps NumPy's."""

import enum
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


class Nature(enum.Enum):
    COMPUTES = "rounds its result to the common type of its operands"
    NORMALISES = "rounds its result to its first operand's type"
    CHOOSES = "gives their common type, and rounds nothing"
    COUNTS = "computes, and gives 64 bits for integers"
    COPIES = "gives its first operand's type, and rounds nothing"
    VIEWS = "shares its first operand's memory"
    RESHAPES = "does so if that has no gaps, and may otherwise copy"


class Row(NamedTuple):
    function: Callable[..., Any]
    nature: Nature


TABLE: dict[str, Row] = {}


def row(nature: Nature, names: str) -> Callable[[Function], Function]:
    """A name with a dot, such as `max.other`, is for that overload alone."""

    def add(function: Function) -> Function:
        TABLE.update(dict.fromkeys(names.split(), Row(function, nature)))
        return function

    return add


def rows(nature: Nature, functions: dict[str, Any]) -> None:
    for names, function in functions.items():
        row(nature, names)(function)
