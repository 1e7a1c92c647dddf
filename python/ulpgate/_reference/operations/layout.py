"""Operations that only move values: views, reshapes, joins and padding."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from ulpgate._reference.algebra import at_least, choice, equal, within
from ulpgate._reference.arrays import Array, alias, detached, filled, kept_number, lifted, replaced, widest_kind
from ulpgate._reference.contraction import broadcast_shape, broadcast_to, contract, indices_of
from ulpgate._reference.operations.table import Nature, row, rows
from ulpgate._reference.pointwise import where
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.terms import ONE, ZERO, Term, Whole, new_index, product, whole
from ulpgate._reference.trace import sizes
from ulpgate._reference.wholes import example_value, larger, quotient, remainder, smaller

Size = Whole | int
# PyTorch's end for a slice that has none.
FAR_END = 2**62
# As in `x, y, z = point`.
MOST_UNPACKED = 4


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | range) else [value]


def along(x: Array, axis: int, extent: Whole, source: Callable[[Whole], Whole]) -> Array:
    """With one axis of another extent, whose entry i is the old one at source(i)."""
    shape = replaced(x.shape, axis, extent)
    at = indices_of(shape)
    return contract(shape, at, [(x, replaced(at, axis, source(at[axis])))])


def _flat(indices: Sequence[Whole], extents: Sequence[Whole]) -> Whole:
    return sum((index * product(extents[place + 1 :]) for place, index in enumerate(indices)), ZERO)


def _groups(old: Sequence[Whole], new: Sequence[Whole]) -> list[tuple[list[int], list[int]]]:
    """The shortest runs of axes that hold as many values before as after."""
    left = [[axis for axis, extent in enumerate(shape) if extent != ONE] for shape in (old, new)]
    groups = []
    while left[0] or left[1]:
        group: tuple[list[int], list[int]] = ([], [])
        counts = [ONE, ONE]
        while left[0] or left[1]:
            examples = [example_value(count) for count in counts]
            side = int(not left[0] or (bool(left[1]) and (examples[1], bool(group[1])) < (examples[0], bool(group[0]))))
            group[side].append(left[side].pop(0))
            counts[side] *= (old, new)[side][group[side][-1]]
            # Sizes that are 1 only in the example may still have to join.
            is_followed = any(
                rest and example_value(shape[rest[0]]) == 1 for rest, shape in zip(left, (old, new), strict=True)
            )
            if counts[0] == counts[1] or (example_value(counts[0] - counts[1]) == 0 and all(group) and not is_followed):
                break
        sizes().tie(*counts)
        groups.append(group)
    return groups


@row(Nature.RESHAPES, "view reshape _unsafe_view")
def reshape(x: Array, shape: Sequence[Size]) -> Array:
    new = list(map(whole, shape))
    if -ONE in new:
        known = product(extent for extent in new if extent != -ONE)
        old = list(x.shape)
        for extent in (extent for extent in new if extent in old):
            old, known = list(replaced(old, old.index(extent))), quotient(known, extent)
        new[new.index(-ONE)] = _quotient_of_product(old, known)
    if tuple(new) == x.shape:
        return alias(x)
    # Only then is each extent the base of a digit.
    for extent in (*x.shape, *new):
        sizes().need(at_least(extent, 1))
    source, target = list(indices_of(x.shape)), list(indices_of(new))
    for before, after in _groups(x.shape, new):
        extents = [x.shape[axis] for axis in before], [new[axis] for axis in after]
        if len(before) == 1:
            source[before[0]] = _flat([target[axis] for axis in after], extents[1])
        elif len(after) == 1:
            target[after[0]] = _flat([source[axis] for axis in before], extents[0])
        else:
            return reshape(reshape(x, [*x.shape[: before[0]], product(extents[0]), *x.shape[before[-1] + 1 :]]), new)
    return contract(new, target, [(x, source)], is_one_to_one=True)


def _quotient_of_product(extents: list[Whole], divisor: Whole) -> Whole:
    """The first extent that the divisor divides in the example takes it, as the channels take a count of groups."""
    if quotient(product(extents), divisor) * divisor != product(extents):
        for place, extent in enumerate(extents):
            if example_value(extent) % example_value(divisor) == 0:
                sizes().tie(extent, quotient(extent, divisor) * divisor)
                return product(replaced(extents, place, quotient(extent, divisor)))
    return quotient(product(extents), divisor)


@row(Nature.RESHAPES, "flatten ravel")
def flatten(x: Array, start_dim: int = 0, end_dim: int = -1) -> Array:
    first, end = x.axis(start_dim), x.axis(end_dim) + 1
    return reshape(x, [*x.shape[:first], product(x.shape[first:end]), *x.shape[end:]])


@row(Nature.RESHAPES, "unsqueeze")
def unsqueeze(x: Array, dim: int) -> Array:
    axis, at = x.axis(dim, 1), indices_of(x.shape)
    return contract([*x.shape[:axis], ONE, *x.shape[axis:]], [*at[:axis], ZERO, *at[axis:]], [(x, at)])


@row(Nature.RESHAPES, "squeeze")
def squeeze(x: Array, dim: int | Sequence[int] | None = None) -> Array:
    axes = range(x.rank) if dim is None else [x.axis(one) for one in listed(dim)]
    for axis in sorted(axes, reverse=True):
        # An axis that stays must never be 1, or the result would have another rank.
        if x.rank and sizes().holds(equal(x.shape[axis], 1)):
            x = select(x, axis, 0)
    return alias(x)


@row(Nature.VIEWS, "permute")
def permute(x: Array, dims: Sequence[int]) -> Array:
    at = indices_of(x.shape)
    return contract([x.shape[dim] for dim in dims], [at[dim] for dim in dims], [(x, at)])


@row(Nature.VIEWS, "transpose swapaxes swapdims")
def transpose(x: Array, dim0: int, dim1: int) -> Array:
    order = list(range(x.rank))
    order[dim0], order[dim1] = order[dim1], order[dim0]
    return permute(x, order)


@row(Nature.VIEWS, "movedim moveaxis")
def move_axes(x: Array, source: int | Sequence[int], destination: int | Sequence[int]) -> Array:
    moved = dict(zip(map(x.axis, listed(destination)), map(x.axis, listed(source)), strict=True))
    others = (axis for axis in range(x.rank) if axis not in moved.values())
    return permute(x, [moved[place] if place in moved else next(others) for place in range(x.rank)])


@row(Nature.VIEWS, "expand broadcast_to")
def expand(x: Array, size: Sequence[Size], implicit: bool = False) -> Array:
    shape = [x.shape[place] if whole(size[place]) == -ONE else whole(size[place]) for place in range(-len(size), 0)]
    return alias(broadcast_to(x, shape))


def _place(index: Size, extent: Whole) -> Whole:
    """Counted from the start."""
    index = whole(index)
    return index if sizes().holds(at_least(index, 0)) else index + extent


@row(Nature.VIEWS, "select")
def select(x: Array, dim: int, index: Size) -> Array:
    axis, place = x.axis(dim), _place(index, x.shape[dim])
    for condition in within(place, x.shape[axis]):
        sizes().need(condition)
    shape = replaced(x.shape, axis)
    at = indices_of(shape)
    return contract(shape, at, [(x, [*at[:axis], place, *at[axis:]])])


def _clamped(limit: Size, least: Whole, extent: Whole) -> Whole:
    """A limit that the example keeps to is kept to in every call."""
    place = _place(limit, extent)
    if example_value(place - extent) > 0 or example_value(place - least) < 0:
        return smaller(larger(place, least), extent)
    sizes().need(at_least(extent, place))
    sizes().need(at_least(place, least))
    return place


@row(Nature.VIEWS, "slice")
def sliced(x: Array, dim: int = 0, start: Size | None = None, end: Size | None = None, step: Size = 1) -> Array:
    extent = x.shape[dim]
    first = ZERO if start is None else _clamped(start, ZERO, extent)
    stop = extent if end is None or example_value(whole(end)) >= FAR_END else _clamped(end, first, extent)
    return along(x, x.axis(dim), quotient(stop - first + step - 1, step), lambda i: first + i * step)


@row(Nature.VIEWS, "split split_with_sizes unsafe_split")
def split(x: Array, lengths: Size | Sequence[Size], dim: int = 0) -> list[Array]:
    extent = x.shape[dim]
    if isinstance(lengths, Whole | int):
        length = whole(lengths)
        if length.constant is not None and extent.constant is None:
            raise Untraceable("it loops over a size")
        count = -(-example_value(extent) // example_value(length))
        last = extent - (count - 1) * length
        sizes().need(at_least(length, last))
        sizes().need(at_least(last, 1))
        lengths = [*[length] * (count - 1), last]
    ends = list(itertools.accumulate(map(whole, lengths)))
    sizes().tie(ends[-1], extent)
    return [sliced(x, dim, first, end) for first, end in zip([ZERO, *ends], ends, strict=False)]


@row(Nature.VIEWS, "unbind")
def unbind(x: Array, dim: int = 0) -> list[Array]:
    if x.shape[dim].constant is None and example_value(x.shape[dim]) > MOST_UNPACKED:
        raise Untraceable("it loops over a size")
    return [select(x, dim, place) for place in range(sizes().fixed(x.shape[dim]))]


@row(Nature.VIEWS, "chunk unsafe_chunk")
def chunk(x: Array, chunks: int, dim: int = 0) -> list[Array]:
    extent = x.shape[dim]
    if example_value(extent) % chunks:
        return split(x, quotient(extent + chunks - 1, chunks), dim)
    return split(x, [quotient(extent, chunks)] * chunks, dim)


@row(Nature.VIEWS, "reversed")
@row(Nature.COPIES, "flip")
def flip(x: Array, dims: Sequence[int]) -> Array:
    at, axes = indices_of(x.shape), [x.axis(dim) for dim in dims]
    return contract(x.shape, at, [(x, [x.shape[a] - 1 - i if a in axes else i for a, i in enumerate(at)])])


@row(Nature.COPIES, "roll")
def roll(x: Array, shifts: Size | Sequence[Size], dims: int | Sequence[int] = ()) -> Array:
    if not listed(dims):
        return reshape(roll(flatten(x), shifts, 0), x.shape)
    for shift, dim in zip(listed(shifts), listed(dims), strict=True):
        x = _rolled(x, whole(shift), x.axis(dim))
    return x


def _rolled(x: Array, shift: Whole, axis: int) -> Array:
    moved = along(x, axis, x.shape[axis], lambda i: remainder(i - shift, x.shape[axis]))
    return alias(moved, lambda g: [_rolled(g, -shift, axis)], [x])


@row(Nature.COPIES, "repeat tile")
def repeat(x: Array, repeats: Sequence[Size]) -> Array:
    counts = [ONE] * (x.rank - len(repeats)) + list(map(whole, repeats))
    extents = [ONE] * (len(counts) - x.rank) + list(x.shape)
    at = indices_of(extents)
    target = [new_index(count) * extent + index for count, extent, index in zip(counts, extents, at, strict=True)]
    return contract([a * b for a, b in zip(counts, extents, strict=True)], target, [(x, at[len(at) - x.rank :])])


@row(Nature.COPIES, "repeat_interleave.self_int")
def repeat_each(x: Array, repeats: Size, dim: int | None = None, output_size: Size | None = None) -> Array:
    x, axis = (flatten(x), 0) if dim is None else (x, x.axis(dim))
    at = indices_of(x.shape)
    target = replaced(at, axis, at[axis] * repeats + new_index(whole(repeats)))
    return contract(replaced(x.shape, axis, x.shape[axis] * repeats), target, [(x, at)])


@row(Nature.CHOOSES, "cat concat concatenate")
def concatenate(arrays: Sequence[Array], dim: int = 0) -> Array:
    arrays = [x for x in arrays if x.shape != (ZERO,)]
    axis = arrays[0].axis(dim)
    for x in arrays:
        for a, b in zip(replaced(x.shape, axis), replaced(arrays[0].shape, axis), strict=True):
            sizes().tie(a, b)
    starts = [ZERO, *itertools.accumulate(x.shape[axis] for x in arrays)]

    def among(first: int, end: int, at: Sequence[Whole]) -> Term:
        if end - first == 1:
            return arrays[first].at(
                *replaced(at, axis, at[axis] - starts[first] if arrays[first].shape[axis] != ONE else ZERO)
            )
        middle = (first + end) // 2
        return choice(at_least(starts[middle] - 1, at[axis]), among(first, middle, at), among(middle, end, at))

    def pullback(g: Array) -> list[Array]:
        return [along(g, axis, x.shape[axis], start.__add__) for x, start in zip(arrays, starts, strict=False)]

    shape = replaced(arrays[0].shape, axis, starts[-1])
    return Array(shape, widest_kind(arrays), lambda *at: among(0, len(arrays), at), arrays, pullback, len(arrays) <= 2)


@row(Nature.CHOOSES, "stack")
def stack(arrays: Sequence[Array], dim: int = 0) -> Array:
    return concatenate([unsqueeze(x, dim) for x in arrays], dim)


@row(Nature.COPIES, "pad")
def pad(x: Array, widths: Sequence[Size], mode: str = "constant", value: float | None = None) -> Array:
    """The widths come in pairs, from the last axis on."""
    for place in range(len(widths) // 2):
        x = _padded(x, x.rank - 1 - place, whole(widths[2 * place]), whole(widths[2 * place + 1]), mode, value or 0)
    return x


def _padded(x: Array, axis: int, before: Whole, after: Whole, mode: str, value: float) -> Array:
    extent = x.shape[axis]
    longer = extent + before + after
    sizes().need(at_least(longer, 1))
    if mode == "constant":
        shape = replaced(x.shape, axis, longer)
        at = indices_of(shape)
        source, fill = at[axis] - before, lifted(kept_number(value)).at()
        return contract(shape, at, [(x, replaced(at, axis, source))], within(source, extent), fill)
    if mode == "replicate":
        return along(x, axis, longer, lambda i: smaller(larger(i - before, ZERO), extent - 1))
    if mode not in ("reflect", "circular"):
        raise Untraceable(f"it pads in the mode '{mode}'")
    sizes().need(at_least(extent - int(mode == "reflect"), larger(before, after)))
    if mode == "circular":
        sizes().need(at_least(smaller(before, after), 0))
        return along(x, axis, longer, lambda i: remainder(i - before, extent))
    return along(x, axis, longer, lambda i: smaller(larger(i - before, before - i), 2 * extent - 2 - i + before))


@row(Nature.VIEWS, "diagonal")
def diagonal(x: Array, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Array:
    starts = {x.axis(dim1): max(-offset, 0), x.axis(dim2): max(offset, 0)}
    length = smaller(*(x.shape[axis] - start for axis, start in starts.items()))
    sizes().need(at_least(length, 1))
    at, along_it = indices_of(x.shape), new_index(length)
    others = [axis for axis in range(x.rank) if axis not in starts]
    source = [along_it + starts[axis] if axis in starts else at[axis] for axis in range(x.rank)]
    return contract(
        [*(x.shape[axis] for axis in others), length], [*(at[axis] for axis in others), along_it], [(x, source)]
    )


def _as_diagonal(x: Array) -> Array:
    at = indices_of(x.shape)
    return contract([*x.shape, x.shape[-1]], [*at, at[-1]], [(x, at)])


def triangle(x: Array, holds: Callable[[Whole, Whole], Term]) -> Array:
    return where(Array(x.shape[-2:], "bool", holds, is_view=True), x, filled((), 0, x.kind))


rows(
    Nature.VIEWS,
    {
        "t numpy_T": lambda x: permute(x, range(x.rank)[::-1]),
        "mT": lambda x: transpose(x, -1, -2),
        "expand_as": lambda x, other: expand(x, other.shape),
        "narrow": lambda x, dim, start, length: sliced(x, dim, start, _place(start, x.shape[dim]) + length),
    },
)
rows(
    Nature.RESHAPES,
    {
        "alias contiguous resolve_conj resolve_neg": lambda x: alias(x),
        "detach": detached,
        "view_as reshape_as": lambda x, other: reshape(x, other.shape),
        "unflatten": lambda x, dim, extents: reshape(x, replaced(x.shape, x.axis(dim), *extents)),
    },
)
rows(
    Nature.COPIES,
    {
        "clone lift_fresh lift_fresh_copy": lambda x: alias(x),
        "constant_pad_nd": lambda x, widths, value=0: pad(x, widths, "constant", value),
        "tril": lambda x, diagonal=0: triangle(x, lambda i, j: at_least(i + diagonal, j)),
        "triu": lambda x, diagonal=0: triangle(x, lambda i, j: at_least(j, i + diagonal)),
        "diag": lambda x: _as_diagonal(x) if x.rank == 1 else diagonal(x),
        "diag_embed": _as_diagonal,
    },
)
row(Nature.CHOOSES, "broadcast_tensors")(
    lambda arrays: [alias(broadcast_to(x, broadcast_shape([one.shape for one in arrays]))) for x in arrays]
)
