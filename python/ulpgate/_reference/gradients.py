"""Takes gradients in reverse, by the pullback that each traced array has."""

import functools
from collections.abc import Sequence

from ulpgate._reference.arrays import Array
from ulpgate._reference.trace import current


def _on_the_way(outputs: Sequence[Array], inputs: Sequence[Array], is_of_a_view: bool) -> list[Array]:
    """The arrays that lie between the inputs and the outputs, the earliest first."""
    reached, waiting = set(), list(outputs)
    while waiting:
        array = waiting.pop()
        if array not in reached:
            reached.add(array)
            waiting += array.operands
    moved = dict.fromkeys(inputs)
    for array in sorted(reached, key=lambda one: one.key):
        passes_it_on = is_of_a_view or (array.kind == "float" and not array.stops_gradient)
        if passes_it_on and any(operand in moved for operand in array.operands):
            moved[array] = None
    return sorted(moved, key=lambda one: one.key)


def gradients(
    outputs: Sequence[Array], seeds: Sequence[Array], inputs: Sequence[Array], is_of_a_view: bool = False
) -> list[Array | None]:
    """None for an input on which nothing depends. `is_of_a_view` follows all values back, whatever their kind."""
    trace = current()
    parts: dict[Array, list[Array]] = {array: [] for array in _on_the_way(outputs, inputs, is_of_a_view)}
    for output, seed in zip(outputs, seeds, strict=True):
        parts.get(output, []).append(seed)
    totals = {}
    for array in reversed(parts):
        if not parts[array]:
            continue
        with trace.doing(
            trace.label if is_of_a_view else f"grad_{array.label}", trace.line if is_of_a_view else array.line
        ):
            total = totals[array] = functools.reduce(Array.__add__, parts[array])
            is_followed = is_of_a_view or not array.stops_gradient
            if array.pullback and is_followed and any(operand in parts for operand in array.operands):
                for operand, gradient in zip(array.operands, array.pullback(total), strict=True):
                    if gradient and operand in parts:
                        parts[operand].append(gradient)
    return [totals.get(array) for array in inputs]
