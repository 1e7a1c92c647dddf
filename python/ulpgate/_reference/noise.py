"""The runs of a reference that cannot be traced, and how each is perturbed. cli/support/python_reference.cpp judges."""

import importlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ulpgate._reference.calling import Calling
from ulpgate._reference.elements import FLOATS, unit_of
from ulpgate._reference.invocation import Invocation

# Run 0 has the values, and the plain runs follow.
FIRST_AMPLIFIED, FIRST_WORST_ORDER = 9, 13
AMPLIFICATION = 64
# Ends the name of an updated input's new value, as the reference's own worker gives it.
AFTER = "_after_"
# A narrow rounding is moved only far enough to go the other way.
NARROW_AMPLIFICATION = 4


@dataclass(frozen=True)
class Arithmetic:
    """The format, and the words of the keywords of these names."""

    format: str
    compute: str = ""
    operands: str = ""
    accumulate: str = ""


@dataclass
class Noise:
    """The errors of one run. It also counts what the run does, from which its cost is foretold."""

    run: int
    arithmetic: Arithmetic
    steps: int = 0
    values: int = 0
    products: int = 0

    @property
    def is_wide(self) -> bool:
        return self.run == 0

    @property
    def is_amplified(self) -> bool:
        return FIRST_AMPLIFIED <= self.run < FIRST_WORST_ORDER

    @property
    def is_worst_order(self) -> bool:
        return self.run >= FIRST_WORST_ORDER

    @property
    def narrow_factor(self) -> float:
        return NARROW_AMPLIFICATION if self.is_amplified else 1

    def of_a_step(self, element: str) -> float:
        """The deviation of a normal error, as a part of the result."""
        if (compute := self.arithmetic.compute) in FLOATS and unit_of(compute) > unit_of(element):
            return unit_of(compute) / 2 * self.narrow_factor
        return unit_of(element) / 2 * (AMPLIFICATION if self.is_amplified else 1)

    def of_a_sum(self, element: str, count: Any, total: Any, sizes: Any) -> Any:
        """The deviation of its error. `sizes` sums its terms' magnitudes in the worst order, and else their squares."""
        accumulate = self.arithmetic.accumulate
        unit = max(unit_of(element), unit_of(accumulate) if accumulate in FLOATS else 0)
        if self.is_worst_order:
            return unit / 4 * count * sizes
        return unit * (AMPLIFICATION if self.is_amplified else 1) * (count * (total * total / 9 + sizes / 6)) ** 0.5

    def of_unknown_sums(self, element: str, count: int) -> float:
        """The same as a part of the result, for an operation whose terms do not show."""
        return float(self.of_a_sum(element, count, 1, 1 if self.is_worst_order else 1 / max(count, 1)))

    @property
    def of_operands(self) -> float:
        """The unit to which a matrix product may round its operands."""
        operands = self.arithmetic.operands or self.arithmetic.format
        unit = 2.0**-11 if operands == "tf32" else unit_of(operands) if operands in FLOATS else 0
        return unit if unit > math.ldexp(1, -24) else 0


def runner_for(arrays: str) -> Any:
    return importlib.import_module(f"ulpgate._reference.{arrays}_noise")


def run_perturbed(
    invocation: Invocation, calling: Calling, given: Mapping[str, Any], run: int, arithmetic: Arithmetic
) -> dict[str, Any]:
    """Where an operation has no wider type, the values are those of the reference's own."""
    runner = runner_for(calling.arrays)
    try:
        return runner.run(invocation, given, Noise(run, arithmetic), calling)  # type: ignore[no-any-return]
    except (RuntimeError, TypeError, AssertionError):
        if run > 0:
            raise
    return invocation({name: runner.copied(array) for name, array in given.items()})
