"""Learns the shapes of a reference that cannot be traced by calling it: which sizes move, and what moves with them."""

import contextlib
import dataclasses
import itertools
import math
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ulpgate._errors import UsageError
from ulpgate._reference.algebra import equal, substituted
from ulpgate._reference.elements import FLOATS, range_of
from ulpgate._reference.example import Example, Input, is_tensor
from ulpgate._reference.invocation import Invocation
from ulpgate._reference.modules import is_module, with_state
from ulpgate._reference.nesting import mapped
from ulpgate._reference.noise import Arithmetic, Noise, runner_for
from ulpgate._reference.sizes import Sizes, holds_in_example
from ulpgate._reference.terms import ZERO, Symbol, Whole, product, whole
from ulpgate._reference.wholes import example_value, quotient, remainder

Values = dict[Symbol, int]
SMALL_VALUES = (8, 16, 64, 256)
UNITS = (1, 2, 4, 8, 16, 32, 64, 128)
MOST_TOGETHER = 4
MOST_SETS = 200
LARGEST_DIVISOR = 16


@dataclass
class Seen:
    results: list[Any]
    changed: list[Input]
    noise: Noise

    @property
    def extents(self) -> list[int]:
        return [extent for result in self.results for extent in np.shape(result)]


def _subsets(sizes: Sequence[Symbol], counts: Collection[int]) -> Iterator[tuple[Symbol, ...]]:
    return itertools.islice((some for count in counts for some in itertools.combinations(sizes, count)), MOST_SETS)


class Prober:
    """It adds what it learns to `sizes`."""

    def __init__(self, example: Example, sizes: Sizes, arithmetic: Arithmetic) -> None:
        self._example, self._sizes, self._arithmetic = example, sizes, arithmetic
        self._calling = dataclasses.replace(example.calling, returns=["..."], flags=[], pairs=[], on_host=[])
        self._invocation = Invocation(example.reference, self._calling)
        self._seen: dict[Any, Seen | None] = {}
        self._units: Values = {}
        self.base = self._small_values()
        if self.at(self.base) is None:
            self._refuse()
        self._find_ties()

    @property
    def free(self) -> list[Symbol]:
        shapes = [self._sizes.resolved(extent) for one in self._example.inputs for extent in one.shape]
        return sorted({size for extent in shapes for size in extent.symbols}, key=lambda size: size.key)

    def _arrays(self, values: Values, fills: Mapping[Input, int] | None = None) -> dict[str, Any]:
        """The example's values, over and over. Its integers might index past a shorter axis, so they are left out."""
        is_example, arrays = all(value == size.example for size, value in values.items()), {}
        for one in self._example.inputs:
            shape = [example_value(self._sizes.resolved(extent), values) for extent in one.shape]
            array = one.value.detach() if is_tensor(one.value) else one.value
            if list(array.shape) != shape:
                array = array.reshape(-1)[np.arange(math.prod(shape)) % math.prod(array.shape)].reshape(shape)
            if one.element not in (*FLOATS, "bool") and (one in (fills or {}) or not is_example):
                array = array * 0 + (fills or {}).get(one, int(one.sample.min() > 0))
            arrays[one.name] = array
        return arrays

    def _copied_buffers(self) -> dict[str, Any]:
        reference: Any = self._example.reference
        return {path: buffer.clone() for path, buffer in reference.named_buffers()} if is_module(reference) else {}

    def call(self, values: Values, fills: Mapping[Input, int] | None = None, run: int | None = 1) -> Seen:
        """With no run, as the reference is."""
        arrays, noise = self._arrays(values, fills), Noise(run or 0, self._arithmetic)
        before: dict[str, Any] = {}

        def invocation(given: Mapping[str, Any]) -> dict[str, Any]:
            before.update({name: runner.copied(array) for name, array in given.items()})
            return self._invocation(given)

        runner = runner_for(self._calling.arrays)
        with with_state(self._example.reference, self._copied_buffers()), warnings.catch_warnings(action="ignore"):
            is_plain = run is None
            results = (
                invocation(mapped(runner.copied, arrays))
                if is_plain
                else runner.run(invocation, arrays, noise, self._calling)
            )
        changed = [
            one
            for one in self._example.inputs
            if bool(((results[one.name] != before[one.name]) & (before[one.name] == before[one.name])).any())
        ]
        return Seen([result for name, result in results.items() if name.isdigit()], changed, noise)

    def at(self, values: Values, fills: Mapping[Input, int] | None = None) -> Seen | None:
        """None if the reference raises."""
        key = tuple(
            example_value(self._sizes.resolved(extent), values) for one in self._example.inputs for extent in one.shape
        )
        conditions = (substituted(condition, self._sizes.solved) for condition in self._sizes.conditions)
        if (
            min(key) < 1
            or any(value < size.least for size, value in values.items())
            or not all(holds_in_example(one, values) for one in conditions)
        ):
            return None
        if fills or key not in self._seen:
            self._seen[None if fills else key] = None
            with contextlib.suppress(Exception):
                self._seen[None if fills else key] = self.call(values, fills)
        return self._seen[None if fills else key]

    def _refuse(self) -> None:
        try:
            self.call(self.base)
        except Exception as error:
            raise UsageError(f"the reference raises on its own example: {type(error).__name__}: {error}") from error

    def _small_values(self) -> Values:
        """Sizes that are equal in the example stay so, and those that differ do too."""
        example = {size: size.example for size in self.free}
        distinct = sorted(set(example.values()), reverse=True)

        def shrunk(values: Values, chosen: Collection[int], least: int) -> Values:
            small = {value: least + least // 8 * 4 * rank for rank, value in enumerate(distinct[::-1])}
            return {
                size: min(small[size.example], value) if size.example in chosen else value
                for size, value in values.items()
            }

        halved = (
            {size: value if value < 4 * divisor else value // divisor for size, value in example.items()}
            for divisor in (64, 8)
        )
        for values in itertools.chain((shrunk(example, distinct, least) for least in SMALL_VALUES[:2]), halved):
            if len(set(values.values())) == len(distinct) and self.at(values):
                return values
        for value in distinct:
            tries = (shrunk(example, [value], least) for least in SMALL_VALUES)
            example = next((one for one in tries if len(set(one.values())) == len(distinct) and self.at(one)), example)
        return example

    def _moved(self, some: Collection[Symbol], step: int = 0, factor: int = 1) -> Values:
        return self.base | {size: self.base[size] * factor + step for size in some}

    def _unit_of(self, some: Collection[Symbol]) -> int | None:
        return next((unit for unit in UNITS if all(self.at(self._moved(some, times * unit)) for times in (1, 2))), None)

    def _tie(self, some: Sequence[Symbol], unit: int) -> None:
        first, *others = some
        self._units |= dict.fromkeys(some, unit)
        for size in others:
            self._sizes.need(equal(whole(size) - size.example, whole(first) - first.example))
        self._sizes.need(equal(remainder(whole(first) - first.example, unit), 0))

    def _find_ties(self) -> None:
        """A set moves alone only if the sizes equal to it can move without it, as a loop may just ignore a longer axis."""
        free = [size for size in self.free if size.example > 1]
        found: list[tuple[Sequence[Symbol], int]] = []
        for value in dict.fromkeys(size.example for size in free):
            group = [size for size in free if size.example == value]
            moving = next((some for some in _subsets(group, range(len(group), 0, -1)) if self._unit_of(some)), ())
            while moving:
                part = next(
                    some
                    for some in itertools.chain(_subsets(moving, range(1, len(moving))), [moving])
                    if self._unit_of(some) and self._unit_of([size for size in moving if size not in some])
                )
                found.append((part, self._unit_of(part) or 1))
                moving = tuple(size for size in moving if size not in part)
        left = [size for size in free if not any(size in part for part, _ in found)]
        multiples: list[tuple[Symbol, ...]] = []
        for some in _subsets(left, range(2, MOST_TOGETHER + 1)):
            if not set(some) <= set(left):
                continue
            least = min(size.example for size in some)
            if all(self.at(self._moved(some, step)) for step in (1, 2)):
                found.append((some, 1))
            elif all(size.example % least == 0 for size in some) and all(
                self.at(self._moved(some, factor=factor)) for factor in (2, 3)
            ):
                multiples.append(some)
            else:
                continue
            left = [size for size in left if size not in some]
        for tied, unit in found:
            self._tie(tied, unit)
        for some in multiples:
            smallest = min(some, key=lambda size: size.example)
            for size in some:
                self._sizes.tie(whole(size), whole(smallest) * (size.example // smallest.example))
        self._fix([size for size in self.free if size in left or size.example == 1])

    def _fix(self, some: Collection[Symbol]) -> None:
        for size in some:
            self._sizes.fixed(whole(size))
        conditions = dict(self._sizes.conditions)
        self._sizes.solve()
        self._sizes.conditions = {one: None for one in conditions if substituted(one, self._sizes.solved).symbols}
        self.base = {size: self.base[size] for size in self.free}

    def points_along(self, size: Symbol) -> dict[int, Seen]:
        unit = self._units.get(size, 1)
        values = [self.base[size] + unit * step for step in (0, 1, 2, 3, 4, 7, 17)] + [2 * self.base[size]]
        return {value: seen for value in values if (seen := self.at(self.base | {size: value}))}

    def _extent(self, place: int) -> Whole | list[Symbol]:
        """One extent of the results, or else the sizes that it follows in some other way."""
        start = self.at(self.base)
        assert start
        points = {
            size: {value: seen.extents[place] for value, seen in self.points_along(size).items()} for size in self.free
        }
        points = {size: own for size, own in points.items() if len(set(own.values())) > 1}
        slopes = {size: Fraction(own[max(own)] - own[min(own)], max(own) - min(own)) for size, own in points.items()}
        base, extent = {size: whole(size) - self.base[size] for size in points}, start.extents[place]
        candidates = [extent + sum((base[size] * round(slope) for size, slope in slopes.items()), ZERO)]
        candidates.append(product(map(whole, points)) * (extent // math.prod(self.base[size] for size in points)))
        for size, divisor in itertools.product(points, range(2, LARGEST_DIVISOR + 1) if len(points) == 1 else ()):
            candidates += (
                extent + quotient(base[size] * round(slopes[size] * divisor) + shift, divisor)
                for shift in range(divisor)
            )
        tests = [(self.base | {size: value}, own[value]) for size, own in points.items() for value in own]
        together = self.base | {size: max(own) for size, own in points.items()}
        tests += [(together, seen.extents[place]) for seen in [self.at(together)] if seen]
        fitting = (one for one in candidates if all(example_value(one, values) == wanted for values, wanted in tests))
        return next(fitting, list(points))

    def result_shapes(self) -> list[list[Whole]]:
        """A size that an extent follows by no simple rule is fixed."""
        while True:
            seen = self.at(self.base) or self.call(self.base)
            extents = [self._extent(place) for place in range(len(seen.extents))]
            unruly = {size for extent in extents if isinstance(extent, list) for size in extent}
            if not unruly:
                rest = (extent for extent in extents if isinstance(extent, Whole))
                return [list(itertools.islice(rest, np.ndim(result))) for result in seen.results]
            self._fix(unruly)

    def gradients(self, wanted: Sequence[Input]) -> Sequence[object]:
        """None for each on which autograd finds that no result depends."""
        torch, arrays = sys.modules["torch"], self._arrays(self.base)
        leaves = {one: torch.nn.Parameter(arrays[one.name].clone()) for one in wanted}
        invocation = Invocation(self._example.reference, dataclasses.replace(self._calling, parameters={}))
        state = {one.path: leaves.get(one, arrays[one.name]) for one in self._example.inputs if one.path}
        with torch.enable_grad(), with_state(self._example.reference, self._copied_buffers() | state):
            results = invocation(mapped(torch.clone, arrays | {one.name: leaf for one, leaf in leaves.items()}))
            ends = [result.sum().real for name, result in results.items() if name.isdigit() and result.requires_grad]
            return torch.autograd.grad(ends, list(leaves.values()), allow_unused=True) if ends else [None] * len(wanted)

    def is_random(self) -> bool:
        """Whether two runs in the wider type differ by more than their order of adding could make them."""
        with contextlib.suppress(RuntimeError, TypeError, AssertionError):
            for a, b in zip(*(self.call(self.base, run=0).results for _ in range(2)), strict=True):
                a, b = (np.asarray(one.detach().cpu() if is_tensor(one) else one, complex) for one in (a, b))
                if not np.allclose(a, b, 0, np.abs(a[np.isfinite(a)]).max(initial=0) * 2**-20, equal_nan=True):
                    return True
        return False

    def has_wider_type(self, arithmetic: Arithmetic) -> bool:
        self._arithmetic = arithmetic
        with contextlib.suppress(RuntimeError, TypeError, AssertionError):
            return bool(self.call(self.base, run=0))
        return False

    def end_of_index(self, one: Input) -> tuple[Whole, bool] | None:
        """The extent that an integer input must stay below, or may also reach, if the reference raises past one."""
        values = self.base
        for size in self.free:
            others = {value for other, value in values.items() if other != size}
            tries = (
                values | {size: value}
                for value in self.points_along(size)
                if not others & {value - 1, value, value + 1}
            )
            values = next((own for own in tries if self.at(own)), values)
        extents = {
            example_value(extent, values): extent
            for other in self._example.inputs
            for extent in map(self._sizes.resolved, other.shape)
        }

        def takes(value: int) -> bool:
            return value > range_of(one.element)[1] or self.at(values, {one: value}) is not None

        if takes(max(extents) + 2):
            return None
        for value, extent in sorted(extents.items(), reverse=True):
            if takes(value - 1) and not takes(value + 1):
                return extent, takes(value)
        return whole(int(one.sample.max())), True
