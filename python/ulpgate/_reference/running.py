"""The formula of a reference that cannot be traced. It declares the arrays and the domain, and defines no value."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ulpgate._errors import UsageError
from ulpgate._options import Options
from ulpgate._reference.declarations import Declarations
from ulpgate._reference.elements import FLOATS, PARTS, element_of, name_of
from ulpgate._reference.example import Example, Input
from ulpgate._reference.noise import AFTER, Arithmetic
from ulpgate._reference.operations.layers import RANDOM
from ulpgate._reference.probing import Prober
from ulpgate._reference.sizes import Sizes
from ulpgate._reference.spelling import SUM

# In the operations of a formula, for the six runs that a call takes on average: of one step, value and product.
PRICES = {"cpu": (2**13, 8, 1 / 8), "cuda": (2**15, 1 / 64, 1 / 8192)}
NUMPY_PRICES = 2**12, 16, 1
COUNTS = "steps", "values", "products"
DEAR = 2**26


def _result_type(result: Any) -> tuple[str, bool]:
    dtype = result.dtype if hasattr(result, "dtype") else np.asarray(result).dtype
    if (element := element_of(dtype)) is None:
        raise UsageError(f"the reference returns a {type(result).__name__} of {dtype}, which the gate cannot judge")
    return element, name_of(dtype) in PARTS


class Running:
    def __init__(self, example: Example, sizes: Sizes, wanted: list[Input], options: Options) -> None:
        self._example = example
        self._prober = prober = Prober(example, sizes, Arithmetic("f32"))
        shapes = prober.result_shapes()
        own = prober.call(prober.base, run=None)
        results = [(shape, *_result_type(result)) for shape, result in zip(shapes, own.results, strict=True)]
        if prober.is_random():
            raise UsageError(RANDOM)
        if wanted:
            example.note_gradients(wanted, prober.gradients(wanted))
        self.head = Declarations(example, sizes, results, own.changed, wanted, options)
        for one in example.inputs:
            if one.element not in (*FLOATS, "bool") and (limit := prober.end_of_index(one)):
                self.head.limit_index(one, f"{'<=' if limit[1] else '<'} {self.head.speller().text(limit[0], SUM)}")
        self.wider = "longdouble" if self.head.format == "f64" and example.calling.arrays == "numpy" else "float64"
        if not prober.has_wider_type(Arithmetic(self.head.format)) or (
            self.head.format == "f64" and self.wider == "float64"
        ):
            self.wider = "its own types"
        self._passes = 3 if self.head.gradients else 1

    def text(self) -> str:
        """Each value depends on every input, so that the sweep takes no size for independent."""
        names, head = self._example.names, self.head
        letters = [names.new(f"i{axis}") for axis in range(max(len(head.extents_of(array)) for array in head.arrays))]
        unknown, terms = names.new("unknown"), []
        for array in (one for one in head.arrays if one.role != "out" and head.extents_of(one)):
            extents = head.extents_of(array)
            ranges = ", ".join(f"{letter} < {extent}" for letter, extent in zip(letters, extents, strict=False))
            terms.append(f"sum({ranges}: exp({array.name}[{', '.join(letters[: len(extents)])}]))")
        lines = [f"{unknown} = nan * ({' + '.join(terms)})"]
        lines += [f"{array.name} = {unknown}" for array in head.arrays if array.role != "in"]
        return "\n".join([*head.lines(), *lines, ""])

    def cost(self) -> list[dict[str, Any]]:
        """The records CostTerm of cli/support/python_reference.hpp."""
        prober = self._prober
        terms: list[dict[str, Any]] = []
        start = prober.at(prober.base)
        prices = (
            PRICES[self._example.device.partition(":")[0]] if self._example.calling.arrays == "torch" else NUMPY_PRICES
        )
        for count, price in zip(COUNTS, prices, strict=True):
            factor, powers = max(getattr(start.noise, count), 1) if start else 1, []
            for size in prober.free:
                counts = {
                    value: max(getattr(seen.noise, count), 1) for value, seen in prober.points_along(size).items()
                }
                # The upper points, since a library may change its method among the lower ones.
                low, high = sorted([1, 1, *counts])[-3::2] if len(counts) > 2 else (1, 1)
                power = round(math.log(counts[high] / counts[low], high / low) + 0.1) if high > low else 0
                factor /= prober.base[size] ** power
                powers.append({"name": size.name, "value": power})
            terms.append({"factor": price * factor * self._passes, "powers": powers})
        self._correct(terms, prices)
        return terms

    def _correct(self, terms: list[dict[str, Any]], prices: Sequence[float]) -> None:
        """A count such as m n + n k looks like m n k at small sizes, so one that seems dear is taken at the example."""
        example = {size: size.example for size in self._prober.free}
        growth = [
            math.prod(size.example ** power["value"] for size, power in zip(example, term["powers"], strict=True))
            for term in terms
        ]
        steps, values, products = (term["factor"] * times for term, times in zip(terms, growth, strict=True))
        if values > max(DEAR, steps + products) and (seen := self._prober.at(example)):
            terms[1]["factor"] = min(terms[1]["factor"], prices[1] * seen.noise.values * self._passes / growth[1])


def formula_of_runs(formula: str) -> str:
    """The same inputs and the number of a run, and the outputs in the engine's order and in their widest types."""
    declared = re.findall(r"^(in|out|inout) (\w+)(\[.*\])?: (\w+)$", formula, re.MULTILINE)
    lines = [f"in {name}{shape}: {element}" for role, name, shape, element in declared if role != "out"]
    lines.append("in run_: i32")
    outputs = [one for one in declared if one[0] == "out"] + [
        (role, name + AFTER, *rest) for role, name, *rest in declared if role == "inout"
    ]
    lines += [f"out {name}{shape}: {'f64' if element in FLOATS else element}" for _, name, shape, element in outputs]
    (definition,) = re.findall(r"^\w+ = nan \* .*$", formula, re.MULTILINE)
    return "\n".join([*lines, definition, *(f"{name} = {definition.partition(' ')[0]}" for _, name, *_ in outputs), ""])
