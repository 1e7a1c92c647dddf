"""Writes a trace as a formula, with each intermediate named after the line of the user's code that computes it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ulpgate._options import Options
from ulpgate._reference.arrays import Array, arrays_read_by
from ulpgate._reference.declarations import Declarations, Declared
from ulpgate._reference.definitions import Definition, Definitions, as_output, in_order
from ulpgate._reference.elements import FLOATS
from ulpgate._reference.example import Example, Input, Names
from ulpgate._reference.inlining import inlined
from ulpgate._reference.spelling import SUM
from ulpgate._reference.terms import ZERO, Expr, Symbol, Term, Whole, is_op, new_key, whole
from ulpgate._reference.ties import rule_on_ties
from ulpgate._reference.tracing import Traced
from ulpgate._reference.wholes import example_value

EITHER = "# The slope at a kink. Its tolerance admits at least anything from 0 to 1."


def _span_of(one: Input) -> tuple[float, float]:
    finite = one.sample[np.isfinite(one.sample)]
    return float(finite.min(initial=0)), float(finite.max(initial=0))


def _is_a_place(array: Array) -> bool:
    """Such as that of a largest value, which lies within its axis whatever the values are."""
    return is_op(array.body, "argmax", "argmin", "argkth")


def _name(definitions: list[Definition], outputs: Collection[Definition], names: Names) -> dict[Definition, str]:
    """The last that a line defines has the name of its variable."""
    last = {one.line: one for one in definitions if not one.label.startswith("grad_")}
    given = {}
    for one in (one for one in definitions if one not in outputs):
        variable = one.line.variable if one.line and last.get(one.line) is one else ""
        place = f"_L{one.line.number}" if one.line else ""
        given[one] = names.new(*([variable, variable + place] if variable else [(one.label or "value") + place]))
    return given


class Writer:
    def __init__(self, example: Example, traced: Traced, options: Options) -> None:
        self._example, self._traced = example, traced
        results = [(output.shape, element, False) for output, element in traced.outputs]
        self.head = head = Declarations(
            example, traced.trace.sizes, results, traced.updates, list(traced.gradients), options
        )
        self._inputs = {array: one for one, array in traced.inputs.items()}
        self._roots: dict[Declared, Array] = {
            **dict(zip(head.outputs, (output for output, _ in traced.outputs), strict=True)),
            **{head.inputs[one]: value for one, value in traced.updates.items()},
            **{head.gradients[one]: value for one, value in traced.gradients.items()},
        }
        self._names: dict[Any, str] = {array: one.name for array, one in self._inputs.items()}
        self._names |= {traced.seeds[place]: seed.name for place, seed in head.seeds.items()}
        types = {array: (one.element, _span_of(one)) for array, one in self._inputs.items()}
        types |= {traced.seeds[place]: (seed.element, (0.0, 0.0)) for place, seed in head.seeds.items()}
        self._definitions = Definitions(types, list(self._roots.values()), head.format, head.compute)

    def _root(self, array: Array, element: str | None) -> Definition:
        body = self._definitions.read(array, array.indices)
        body = as_output(body, element) if element else body
        return Definition(new_key("z"), array.indices, body, None, array.label, (0, 0))

    def _input_in(self, body: Term) -> Input | None:
        return self._inputs.get(body.arguments[0]) if isinstance(body, Expr) and body.op == "read" else None

    def _limit_indices(self) -> dict[Definition, tuple[Whole, Whole]]:
        """Bounds each integer input that indexes. Returns the indices that are computed from such, with their ranges."""
        computed, head, trace = {}, self.head, self._traced.trace
        for index, extent, counts_back in trace.indices:
            root = self._root(index, None)
            low, high = self._definitions.spans.of(root.body)
            if low >= 0 and extent.constant is not None and high < extent.constant:
                continue
            arrays = in_order([index], stops_at=_is_a_place)
            sources = [self._inputs[one] for one in arrays if one in self._inputs]
            if not sources and low >= 0 and any(map(_is_a_place, arrays)):
                continue
            is_direct = self._input_in(root.body) is not None
            for one in (one for one in sources if one.element not in (*FLOATS, "bool")):
                tested = [value for array, value in trace.sentinels if self._traced.inputs[one] in in_order([array])]
                largest = int(one.sample[~np.isin(one.sample, tested)].max(initial=0))
                fits = is_direct or largest < example_value(extent)
                end = f"< {head.speller().text(extent, SUM)}" if fits else f"<= {largest}"
                head.limit_index(one, end, () if is_direct else tested, counts_back and is_direct)
            if not is_direct and not self._only_replaces(index):
                computed[root] = -extent if counts_back else ZERO, extent
        return computed

    def _only_replaces(self, index: Array) -> bool:
        """Whether it is an input, or 0 where that is a value such as -100."""
        while index.same:
            index = index.same
        return index.label == "label" or (
            index.is_view and all(one.label == "label" for one in arrays_read_by(index.body or ZERO))
        )

    def _statement(self, definition: Definition, names: Mapping[Any, str], is_output: bool) -> str:
        speller, ranges = self.head.speller(names), []
        for index in definition.indices:
            symbol = index.atom if isinstance(index.atom, Symbol) else Symbol(extent=whole(1))
            assert symbol.extent
            end = "" if is_output else f" < {speller.text(symbol.extent, SUM)}"
            ranges.append(speller.bind(symbol) + end)
        left = names[definition] + f"[{', '.join(ranges)}]" * bool(ranges)
        return f"{left} = {speller.text(definition.body)}"

    def _rule_on_ties(self, first_output: Definition) -> Sequence[str]:
        traced, head = self._traced, self.head
        if traced.trace.either is None or list(head.seeds) != [0]:
            return []
        return rule_on_ties(head, first_output, {traced.inputs[one]: own for one, own in head.gradients.items()})

    def text(self) -> str:
        outputs = {self._root(array, declared.element): declared.name for declared, array in self._roots.items()}
        indices, on_ties = self._limit_indices(), self._rule_on_ties(next(iter(outputs)))
        definitions = inlined([*indices, *outputs])
        names = self._names | outputs | _name(definitions, outputs, self._example.names)
        lines, heading = [], ""
        for one in definitions:
            is_gradient = one.label.startswith("grad_")
            own = (
                EITHER
                if one.label == "either"
                else f"# {'The gradient of ' * is_gradient}{one.line}"
                if one.line
                else heading
            )
            lines += [own] * (own != heading) + [self._statement(one, names, one in outputs)]
            heading = own
            if one in indices:
                first, end = (self.head.speller().text(limit, SUM) for limit in indices[one])
                lines.append(f"require {first} <= {names[one]} < {end}")
        return "\n".join([*self.head.lines(), *lines, *on_ties, ""])
