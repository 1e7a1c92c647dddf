"""Arrays that are made from sizes and numbers alone."""

import math
from typing import Any

import numpy as np

from ulpgate._reference.algebra import at_least, choice, equal, make
from ulpgate._reference.arrays import Array, Kind, Operand, filled, kept_number, lifted
from ulpgate._reference.contraction import broadcast_to
from ulpgate._reference.operations.layout import Size, listed, reshape
from ulpgate._reference.operations.table import Nature, row, rows
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.terms import Term, Whole, number, whole
from ulpgate._reference.trace import current, sizes
from ulpgate._reference.wholes import example_value, quotient

MOST_LISTED_VALUES = 256


def constant(values: np.ndarray[Any, Any]) -> Array:
    """An array that the reference holds, such as a table of levels."""
    kind: Kind = "bool" if values.dtype == bool else "int" if values.dtype.kind in "iu" else "float"
    flat = values.reshape(-1)
    if flat.size == 0 or (flat == flat[0]).all():
        return filled(values.shape, flat[0].item() if flat.size else 0, kind)
    if flat.size > MOST_LISTED_VALUES:
        raise Untraceable(f"it reads an array of {flat.size:,} values that is no argument")
    entries = list(map(number, flat.tolist()))

    def among(first: int, end: int, index: Whole) -> Term:
        middle = (first + end) // 2
        if end - first == 1:
            return entries[first]
        return choice(at_least(whole(middle - 1), index), among(first, middle, index), among(middle, end, index))

    return reshape(Array([flat.size], kind, lambda index: among(0, flat.size, index)).named("table"), values.shape)


def _as_whole(value: Any) -> Whole | None:
    term = lifted(value).body
    return term if isinstance(term, Whole) else None


@row(Nature.COMPUTES, "arange")
def arange(*limits: Any) -> Array:
    start, end, step = (*((0,) if len(limits) == 1 else ()), *limits, 1)[:3]
    first, stop, stride = map(_as_whole, (start, end, step))
    kind: Kind = "int" if all(isinstance(limit, Whole | int) for limit in limits) else "float"
    if first is None or stop is None or stride is None:
        if not all(isinstance(limit, int | float) for limit in limits):
            raise Untraceable("it counts in steps that are no whole numbers")
        count = math.ceil((end - start) / step)
        return Array([count], kind, lambda i: make("+", number(start), make("*", i, number(step))), is_view=True)
    sign = 1 if example_value(stride) > 0 else -1
    length = quotient(sign * (stop - first + stride) - 1, sign * stride)
    sizes().need(at_least(length, 0))
    return Array([length], kind, lambda i: first + i * stride, is_view=True)


@row(Nature.COMPUTES, "linspace")
def linspace(start: Any, end: Any, steps: Size) -> Array:
    sizes().need(at_least(whole(steps), 2))
    step: Array = (lifted(end) - start) / (whole(steps) - 1)
    return lifted(start) + arange(steps) * step


def _full(shape: Any, value: Operand) -> Array:
    return broadcast_to(lifted(kept_number(value)), list(map(whole, listed(shape))))


def _unset(shape: Any) -> Array:
    return filled(listed(shape), 0 if current().element[0] in "iu" or current().element == "bool" else math.nan)


rows(
    Nature.COMPUTES,
    {
        "zeros": lambda size: filled(listed(size), 0.0),
        "ones": lambda size: filled(listed(size), 1.0),
        "full": lambda size, fill_value: filled(listed(size), fill_value),
        "empty": _unset,
        "scalar_tensor": lambda value: filled((), value, "float"),
        "eye": lambda n, m=None: Array([n, n if m is None else m], "float", equal, is_view=True),
    },
)
rows(
    Nature.COPIES,
    {
        "zeros_like zero": lambda x: filled(x.shape, 0, x.kind),
        "ones_like": lambda x: filled(x.shape, 1, x.kind),
        "full_like fill.Scalar": lambda x, fill_value: _full(x.shape, fill_value),
        "empty_like": lambda x: _unset(x.shape),
        "new_zeros": lambda x, size: filled(size, 0, x.kind),
        "new_ones": lambda x, size: filled(size, 1, x.kind),
        "new_full": lambda x, size, fill_value: _full(size, fill_value),
        "new_empty": lambda x, size: _unset(size),
    },
)
