"""The head of a reference's formula, whether it was traced or not: its arrays, its sizes and its domain."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ulpgate._errors import UsageError
from ulpgate._options import Options
from ulpgate._reference.algebra import substituted
from ulpgate._reference.elements import FLOATS
from ulpgate._reference.example import Example, Input
from ulpgate._reference.sizes import Sizes
from ulpgate._reference.spelling import SUM, Speller
from ulpgate._reference.terms import Symbol, Whole, whole
from ulpgate._reference.typical import quantiles_of
from ulpgate._reference.wholes import example_value

MOST_SENTINELS = 3


@dataclass(eq=False)
class Declared:
    role: str
    name: str
    shape: Sequence[Whole]
    element: str


def _format_of(arrays: Sequence[Declared]) -> str:
    """The narrowest floating type of 16 bits or more, among the inputs if they have one."""
    inputs = [one.element for one in arrays if one.role != "out" and one.shape]
    everything = [one.element for one in arrays]
    for elements in (inputs, everything):
        if usual := [name for name in FLOATS if name in elements and name[0] != "e"]:
            return usual[0]
    return next((name for name in everything if name in FLOATS), inputs[0].replace("bool", "u8"))


class Declarations:
    def __init__(
        self,
        example: Example,
        sizes: Sizes,
        results: Sequence[tuple[Sequence[Whole], str, bool]],
        changed: Collection[Input],
        wanted: Sequence[Input],
        options: Options,
    ) -> None:
        """`results` has each output's shape and type, and whether it is complex. It completes the example's calling."""
        self._example, self._sizes, self._options = example, sizes, options
        calling, names = example.calling, example.names
        self.inputs = {
            one: Declared(
                "inout" if one in changed else "in",
                one.name,
                list(map(sizes.resolved, one.shape)),
                one.element,
            )
            for one in example.inputs
        }
        stem = "result" if "y" in names else "y"
        self.outputs = [
            Declared("out", names.new(f"{stem}_{place}" if len(results) > 1 else stem), shape, element)
            for place, (shape, element, _) in enumerate(results)
        ]
        if not self.outputs and not changed:
            raise UsageError("the reference returns no array, and changes none")
        calling.returns = [one.name for one in self.outputs]
        calling.flags += [one.name for one in self.outputs if one.element == "bool"]
        calling.pairs += [one.name for one, (*_, is_complex) in zip(self.outputs, results, strict=True) if is_complex]
        calling.parameter_shapes = {one.path: tuple(one.value.shape) for one in example.inputs if one.path}
        self.format = _format_of([*self.inputs.values(), *self.outputs])
        is_double = self.format == "f64" or any(one.element == "f64" and one.shape for one in self.inputs.values())
        self.compute = "f64" if is_double else "f32"
        self._settle_types(is_double)
        self.seeds = {
            place: self._gradient("in", one)
            for place, one in enumerate(self.outputs)
            if wanted and one.element in FLOATS
        }
        self.gradients = {one: self._gradient("out", self.inputs[one]) for one in wanted}
        calling.scratch = [one.name for one in changed if wanted]
        self.arrays = [*self.inputs.values(), *self.seeds.values(), *self.outputs, *self.gradients.values()]
        self.free = sorted(
            {size for one in self.inputs.values() for extent in one.shape for size in extent.symbols},
            key=lambda size: size.key,
        )
        self.limits: list[str] = []
        """Requirements on values, which the caller adds."""

    def _settle_types(self, is_double: bool) -> None:
        types = dict(self._options.get("types", {}))
        for one in self.outputs:
            if one.element == "f64" and not is_double and one.name not in types:
                one.element = self.format
                self._example.calling.may_be_double.append(one.name)
            one.element = types.pop(one.name, one.element)
        if types:
            raise UsageError(
                f"types names '{min(types)}', and with like it is for the outputs, which are {', '.join(one.name for one in self.outputs)}"
            )
        if self._options.get("format", self.format) != self.format:
            raise UsageError(
                f"the format is {self._options['format']}, and the example's is {self.format}; convert the example"
            )

    def _gradient(self, role: str, of: Declared) -> Declared:
        calling = self._example.calling
        name = calling.gradients[of.name] = self._example.names.new(f"grad_{of.name}")
        calling.pairs += [name] * (of.name in calling.pairs)
        return Declared(role, name, of.shape, of.element)

    def speller(self, arrays: Mapping[Any, str] | None = None, keeps_exact: bool = False) -> Speller:
        return Speller({**(arrays or {}), **{size: size.name for size in self.free}}, self._example.names, keeps_exact)

    def extents_of(self, array: Declared) -> list[str]:
        extents = [self.speller().text(extent) for extent in array.shape] + ["2"] * (
            array.name in self._example.calling.pairs
        )
        return [self.stand_in[0], *extents[1:]] if self.stand_in and array is self.stand_in[1] else extents

    @property
    def stand_in(self) -> tuple[str, Declared] | None:
        """A formula with no size would get an axis of items, so one fixed axis keeps its name."""
        if self.free:
            return None
        return next(iter(self._example.sizes), "size"), next(one for one in self.inputs.values() if one.shape)

    @property
    def example_shape(self) -> dict[str, int]:
        if self.stand_in:
            return {self.stand_in[0]: example_value(self.stand_in[1].shape[0])}
        return {size.name: size.example for size in self.free}

    def size_named(self, name: str, value: Any) -> dict[str, Any]:
        """An entry of `at` or `sizes` for the formula, which has only one of the sizes that are tied."""
        if name not in self._example.sizes:
            raise UsageError(f"the reference has no size '{name}'; it has {', '.join(self.example_shape)}")
        size = self._sizes.resolved(self._example.sizes[name])
        if isinstance(size.atom, Symbol):
            return {size.atom.name: value}
        if size.constant is None or value != size.constant:
            raise UsageError(f"the reference makes {name} = {self.speller().text(size)}, so it cannot be chosen")
        return {}

    def requirements_on_sizes(self) -> tuple[list[str], list[str]]:
        """The least values, and the others."""
        asked: dict[str, Any] = {}
        for name, given in self._options.get("sizes", {}).items():
            asked |= self.size_named(name, given)
        may_be_empty = [
            name for name, given in asked.items() if (given[0] if isinstance(given, tuple | list) else given) == 0
        ]
        least = [
            f"{size.name} >= {size.least}" for size in self.free if size.name not in may_be_empty or size.least > 1
        ]
        speller = self.speller(keeps_exact=True)
        pinned = {self._sizes.resolved(whole(size)): size.example for size in self._example.pinned_sizes}
        others = [f"{speller.text(size, SUM)} == {value}" for size, value in pinned.items() if size.constant is None]
        others += [f"{name} == {value}" for name, value in self.example_shape.items() if self.stand_in]
        return least, others + list(
            dict.fromkeys(speller.text(substituted(one, self._sizes.solved)) for one in self._sizes.conditions)
        )

    def notes(self) -> list[str]:
        fixed = {
            name: self._sizes.resolved(size).constant
            for name, size in self._example.sizes.items()
            if size.constant is None
        }
        least, others = self.requirements_on_sizes()
        needs = [f"{name} == {value}" for name, value in fixed.items() if value is not None]
        needs += [one for one in least if not one.endswith(" 1")] + others + self.limits
        unjudged = self._example.unjudged
        return [
            *[f"the reference was taken to need {', '.join(dict.fromkeys(needs))}"] * bool(needs),
            *[f"the updates of {', '.join(unjudged)} were not judged"] * bool(unjudged),
        ]

    def limit_index(self, one: Input, end: str, sentinels: Collection[int] = (), counts_back: bool = False) -> None:
        """`end` is such as "< cols". A negative value of the example, such as -100, stays possible."""
        negative = sorted({int(value) for value in one.sample if value < 0})
        # 0 is in range anyway.
        others = dict.fromkeys([*filter(None, sentinels), *negative[:MOST_SENTINELS]])
        if counts_back and negative:
            self.limits.append(f"-({end.lstrip('<= ')}) <= {one.name} {end}")
        else:
            self.limits.append(" or ".join([f"0 <= {one.name} {end}", *(f"{one.name} == {value}" for value in others)]))

    def _required(self) -> list[str]:
        """The user's, in which a parameter may go by its path, and a size by any of its names."""
        speller = self.speller()
        spellings = {
            name: speller.text(self._sizes.resolved(size), SUM + 2) for name, size in self._example.sizes.items()
        }
        spellings |= {one.path: one.name for one in self.inputs if one.path}
        given = self._options.get("require", [])
        return [
            re.sub(
                r"(?<![\w.])[A-Za-z_][\w.]*",
                lambda word: spellings.get(word[0], word[0]),
                one.strip().removeprefix("require "),
            )
            for one in ([given] if isinstance(given, str) else given)
        ]

    def lines(self) -> list[str]:
        lines = self._example.calling.header()
        for array in self.arrays:
            extents = self.extents_of(array)
            shape = f"[{', '.join(extents)}]" * bool(extents)
            lines.append(f"{array.role} {array.name}{shape}: {array.element.replace('bool', 'u8')}")
        least, others = self.requirements_on_sizes()
        own = [f"{one.name} <= 1" for one in self.inputs if one.element == "bool"]
        own += [f"{one.name} >= 0" for one in self.inputs if one.path.endswith("running_var")]
        lines += [
            f"require {', '.join(some)}"
            for some in (least + others, own, dict.fromkeys(self.limits), self._required())
            if some
        ]
        for one in self.inputs:
            special = sorted({str(float(value)) for value in np.unique(one.sample[~np.isfinite(one.sample)])})
            lines += [f"also {one.name}: {', '.join(special)}"] * bool(special)
            is_limited = any(re.search(rf"<= {one.name} <", limit) for limit in self.limits)
            if not is_limited and (quantiles := quantiles_of(one.sample, one.element not in FLOATS)):
                lines.append(f"typical {one.name}: {', '.join(str(value).removesuffix('.0') for value in quantiles)}")
        return lines
