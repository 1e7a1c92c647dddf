"""Reads and writes at places that other arrays give."""

from collections.abc import Sequence
from typing import Any

from ulpgate._reference.algebra import at_least, within
from ulpgate._reference.arrays import (
    Array,
    Operand,
    Shape,
    alias,
    arrays_read_by,
    filled,
    kept,
    kept_number,
    lifted,
    replaced,
    undefined,
)
from ulpgate._reference.contraction import broadcast_indices, broadcast_shape, broadcast_to, contract, indices_of
from ulpgate._reference.definitions import in_order
from ulpgate._reference.operations.arithmetic import choose
from ulpgate._reference.operations.creation import arange
from ulpgate._reference.operations.layout import Size, flatten, unsqueeze
from ulpgate._reference.operations.table import Nature, row, rows
from ulpgate._reference.pointwise import call, where
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.terms import ONE, ZERO, Whole, whole
from ulpgate._reference.trace import current, sizes
from ulpgate._reference.wholes import example_value, is_never_negative, remainder

Places = tuple[Shape, Shape, list[Whole]]
"""The shape of what is chosen, indices over that shape, and where each of those lies in the indexed array."""


def _place(index: Array, at: Sequence[Whole], extent: Whole, counts_back: bool = False) -> Whole:
    if index.kind != "int":
        raise Untraceable("it chooses values by a mask, so that a shape depends on data")
    place = whole(index.at(*at))
    if any(arrays_read_by(place)):
        is_of_sizes_alone = all(array.body for array in in_order([index]))
        counts_back &= current().has_negative_indices or is_of_sizes_alone
        current().indices.append((index, extent, counts_back))
        return remainder(place, extent) if counts_back else place
    if counts_back and not is_never_negative(place):
        return remainder(place, extent)
    # A count such as arange(n) is greatest at its end.
    last = whole(index.at(*(length - 1 for length in index.shape)))
    if isinstance(index.body, Whole) and example_value(extent - last) > 0:
        sizes().need(within(last, extent)[1])
    return place


def _advanced(x: Array, indices: Sequence[Array | None]) -> Places:
    """NumPy's rule: the indices are broadcast together, and their axes come first unless they are neighbours."""
    chosen = {axis: index for axis, index in enumerate(indices) if index is not None}
    common = broadcast_shape([index.shape for index in chosen.values()])
    inner, source = indices_of(common), list(indices_of(x.shape))
    for axis, index in chosen.items():
        source[axis] = _place(index, broadcast_indices(index, common, inner), x.shape[axis], True)
    others = [axis for axis in range(x.rank) if axis not in chosen]
    first = min(chosen) if max(chosen) - min(chosen) < len(chosen) else 0
    shape = (*(x.shape[axis] for axis in others[:first]), *common, *(x.shape[axis] for axis in others[first:]))
    return (
        shape,
        (*(source[axis] for axis in others[:first]), *inner, *(source[axis] for axis in others[first:])),
        source,
    )


def _gathered(x: Array, dim: int, index: Array, counts_back: bool = False) -> Places:
    axis, at = x.axis(dim), indices_of(index.shape)
    for own, other in zip(replaced(x.shape, axis), replaced(index.shape, axis), strict=True):
        sizes().tie(own, other) if example_value(own - other) == 0 else sizes().need(at_least(own, other))
    return index.shape, at, list(replaced(at, axis, _place(index, at, x.shape[axis], counts_back)))


def _read(x: Array, places: Places) -> Array:
    shape, at, source = places
    return contract(shape, at, [(x, source)])


def _written(x: Array, places: Places, values: Operand, adds: bool) -> Array:
    """Of several values for one place, the frameworks keep any, so that place is undefined."""
    (shape, at, source), new = places, lifted(kept_number(values))
    if not adds:
        count = contract(x.shape, source, [(filled(shape, 1), at)])
        if new.rank == 0:
            return where(call("!=", count, 0), new, x)
    total = contract(x.shape, source, [(new, broadcast_indices(new, shape, at))])
    if adds:
        return kept(x + total)
    return where(call("!=", count, 0), total if count.is_view else where(count > 1, undefined(x.kind), total), x)


@row(Nature.COPIES, "index _unsafe_index")
def index(x: Array, indices: Sequence[Array | None]) -> Array:
    return _read(x, _advanced(x, indices))


@row(Nature.COPIES, "index_put _index_put_impl")
def index_put(x: Array, indices: Sequence[Array | None], values: Operand, accumulate: bool = False, *_: Any) -> Array:
    mask = indices[0]
    if mask and mask.kind == "bool" and len(indices) == 1 and all(extent == ONE for extent in lifted(values).shape):
        while mask.rank < x.rank:
            mask = unsqueeze(mask, -1)
        return where(mask, kept(x + values) if accumulate else values, x)
    return _written(x, _advanced(x, indices), values, accumulate)


@row(Nature.COPIES, "gather")
def gather(x: Array, dim: int, index: Array, sparse_grad: bool = False) -> Array:
    return _read(x, _gathered(x, dim, index))


@row(Nature.COPIES, "take_along_dim")
def take_along(x: Array, index: Array, dim: int | None = None) -> Array:
    if dim is None:
        return take_along(flatten(x), flatten(index), 0)
    axis = x.axis(dim)
    common = broadcast_shape([replaced(x.shape, axis, ONE), replaced(index.shape, axis, ONE)])
    x, index = (broadcast_to(one, replaced(common, axis, one.shape[axis])) for one in (x, index))
    return _read(x, _gathered(x, axis, index, True))


def _on_axis(x: Array, dim: int, chosen: Array) -> Places:
    return _advanced(x, [*[None] * x.axis(dim), chosen])


@row(Nature.COPIES, "embedding")
def embedding(weight: Array, ids: Array, padding_idx: Size = -1, scale_grad_by_freq: bool = False, *_: Any) -> Array:
    if scale_grad_by_freq:
        raise Untraceable("it scales a gradient by frequency")
    result = index(weight, [ids])
    if whole(padding_idx) == -ONE:
        return result
    return alias(result, lambda g: [where(unsqueeze(call("==", ids, padding_idx), -1), 0, g)])


@row(Nature.COPIES, "one_hot")
def one_hot(labels: Array, num_classes: Size = -1) -> Array:
    if whole(num_classes) == -ONE:
        raise Untraceable("it takes a shape from data")
    current().indices.append((labels, whole(num_classes), False))
    return where(call("==", unsqueeze(labels, -1), arange(num_classes)), ONE, ZERO)


rows(
    Nature.COPIES,
    {
        "index_select": lambda x, dim, chosen: _read(x, _on_axis(x, dim, flatten(chosen))),
        "index_add": lambda x, dim, chosen, source, alpha=1: _written(
            x, _on_axis(x, dim, chosen), source * alpha, True
        ),
        "index_copy index_fill": lambda x, dim, chosen, source: _written(x, _on_axis(x, dim, chosen), source, False),
        "scatter.src scatter.value": lambda x, dim, chosen, source: _written(
            x, _gathered(x, dim, chosen), source, False
        ),
        "scatter_add": lambda x, dim, chosen, source: _written(x, _gathered(x, dim, chosen), source, True),
        "masked_fill": lambda x, mask, value: choose(mask, value, x),
    },
)
