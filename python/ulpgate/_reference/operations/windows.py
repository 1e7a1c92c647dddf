"""Convolutions and pooling. A window's extent is fixed, and the channels and the image are not."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ulpgate._reference.algebra import at_least, within
from ulpgate._reference.arrays import Array, kept, replaced
from ulpgate._reference.contraction import contract, indices_of
from ulpgate._reference.operations.layout import Size, flatten, listed, reshape, select, unsqueeze
from ulpgate._reference.operations.reductions import extreme, mean, place_of_extreme
from ulpgate._reference.operations.table import Nature, row
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.terms import ONE, ZERO, Term, Whole, new_index, number, product, whole
from ulpgate._reference.trace import sizes
from ulpgate._reference.wholes import example_value, larger, quotient, smaller


def _for_each_axis(given: Any, count: int) -> list[int]:
    values = [sizes().fixed(value) for value in listed(given)]
    return values * count if len(values) == 1 else values


def _count_of_windows(extent: Whole, span: Size, stride: Size, padding: int, overhangs: bool = False) -> Whole:
    """`padding` is that of both ends together."""
    count = quotient(extent + padding - span + (stride - 1 if overhangs else 0), stride) + 1
    sizes().need(at_least(count, 1))
    # The last window must start within the image or the padding before it.
    return smaller(count, quotient(extent + padding // 2 - 1, stride) + 1) if overhangs else count


@row(Nature.COMPUTES, "convolution")
def convolution(
    x: Array,
    weight: Array,
    bias: Array | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    transposed: bool,
    output_padding: Any,
    groups: Size,
) -> Array:
    if x.rank < weight.rank:
        batched = convolution(
            unsqueeze(x, 0), weight, bias, stride, padding, dilation, transposed, output_padding, groups
        )
        return select(batched, 0, 0)
    count, groups = weight.rank - 2, whole(groups)
    window = [sizes().fixed(extent) for extent in weight.shape[2:]]
    strides, dilations, extra = (_for_each_axis(one, count) for one in (stride, dilation, output_padding))
    spans = [step * (length - 1) + 1 for step, length in zip(dilations, window, strict=True)]
    if isinstance(padding, str):
        paddings = [span - 1 if padding == "same" else 0 for span in spans]
    else:
        paddings = [2 * one for one in _for_each_axis(padding, count)]
    is_depthwise = groups.constant is None and example_value(weight.shape[0] - groups) == 0
    per_group = ONE if is_depthwise else quotient(weight.shape[0], groups)
    sizes().tie(weight.shape[0], groups * per_group)
    batch, group, own, other = indices_of([x.shape[0], groups, per_group, weight.shape[1]])
    # A transposed convolution writes where the plain one reads.
    few, many = [batch, group * per_group + own], [batch, group * weight.shape[1] + other]
    sizes().tie(x.shape[1], weight.shape[0] if transposed else groups * weight.shape[1])
    shape = [x.shape[0], groups * weight.shape[1] if transposed else weight.shape[0]]
    taps = indices_of(list(map(whole, window)))
    conditions: list[Term] = []
    for axis, extent in enumerate(x.shape[2:]):
        if transposed:
            shape.append((extent - 1) * strides[axis] - paddings[axis] + spans[axis] + extra[axis])
            sizes().need(at_least(shape[-1], 1))
        else:
            shape.append(_count_of_windows(extent, spans[axis], strides[axis], paddings[axis]))
        few.append(new_index(extent if transposed else shape[-1]))
        many.append(few[-1] * strides[axis] + taps[axis] * dilations[axis] - paddings[axis] // 2)
        conditions += within(many[-1], shape[-1] if transposed else extent) if paddings[axis] else []
    target, source = (many, few) if transposed else (few, many)
    result = contract(shape, target, [(x, source), (weight, [few[1], other, *taps])], conditions)
    return result if bias is None else kept(result) + reshape(bias, [bias.shape[0], *[1] * count])


@row(Nature.COMPUTES, "conv1d conv2d conv3d")
def _plain(
    x: Array, weight: Array, bias: Any = None, stride: Any = 1, padding: Any = 0, dilation: Any = 1, groups: Size = 1
) -> Array:
    return convolution(x, weight, bias, stride, padding, dilation, False, 0, groups)


@row(Nature.COMPUTES, "conv_transpose1d conv_transpose2d conv_transpose3d")
def _transposed(
    x: Array,
    weight: Array,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    extra: Any = 0,
    groups: Size = 1,
    dilation: Any = 1,
) -> Array:
    return convolution(x, weight, bias, stride, padding, dilation, True, extra, groups)


def _windows(
    x: Array, axis: int, count: Whole, length: Size, stride: Size, padding: int, dilation: int, fill: float
) -> Array:
    """With one entry of the axis for each window, and a further axis for the places in it."""
    shape = [*replaced(x.shape, axis, count), whole(length)]
    *at, tap = indices_of(shape)
    place = at[axis] * stride + tap * dilation - padding
    return contract(shape, [*at, tap], [(x, replaced(at, axis, place))], within(place, x.shape[axis]), number(fill))


@row(Nature.VIEWS, "unfold")
def unfold(x: Array, dim: int, size: Size, step: Size) -> Array:
    return _windows(x, x.axis(dim), _count_of_windows(x.shape[dim], size, step, 0), size, step, 0, 1, 0)


def _max_pool(
    count: int, x: Array, window: Any, stride: Any = (), padding: Any = 0, dilation: Any = 1, ceil_mode: bool = False
) -> Array:
    settings = zip(*(_for_each_axis(one, count) for one in (window, stride or window, padding, dilation)), strict=True)
    for axis, (length, step, width, gap) in reversed(list(enumerate(settings, x.rank - count))):
        windows = _count_of_windows(x.shape[axis], gap * (length - 1) + 1, step, 2 * width, ceil_mode)
        x = extreme(True, _windows(x, axis, windows, length, step, width, gap, -float("inf")), -1)
    return x


def _average_pool(
    count: int,
    x: Array,
    window: Any,
    stride: Any = (),
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Array:
    settings = list(zip(*(_for_each_axis(one, count) for one in (window, stride or window, padding)), strict=True))
    batch, image = x.shape[:-count], x.shape[-count:]
    counts = [_count_of_windows(n, k, s, 2 * p, ceil_mode) for n, (k, s, p) in zip(image, settings, strict=True)]
    outer, inner = indices_of(batch), indices_of(counts)
    places = [i * s + new_index(whole(k)) - p for i, (k, s, p) in zip(inner, settings, strict=True)]
    conditions = [condition for place, extent in zip(places, image, strict=True) for condition in within(place, extent)]

    def divisor(*at: Whole) -> Whole:
        lengths = []
        for index, extent, (length, step, width) in zip(at, image, settings, strict=True):
            first, margin = index * step - width, width if count_include_pad else 0
            lengths.append(smaller(whole(length), extent + margin - first) - larger(ZERO, -margin - first))
        return whole(divisor_override) if divisor_override else product(lengths)

    sums = contract([*batch, *counts], [*outer, *inner], [(x, [*outer, *places])], conditions)
    result = sums / Array(counts, "int", divisor, is_view=True)
    result.limits = None if divisor_override else x
    return result


def _adaptive_average_pool(count: int, x: Array, output_size: Sequence[Size]) -> Array:
    counts = list(map(whole, listed(output_size) * (count // len(listed(output_size)))))
    if all(windows == ONE for windows in counts):
        return mean(x, list(range(-count, 0)), True)
    batch, image = x.shape[:-count], x.shape[-count:]
    outer, inner, places = indices_of(batch), indices_of(counts), indices_of(image)

    def limits(at: Sequence[Whole]) -> list[tuple[Whole, Whole]]:
        return [
            (quotient(i * n, m), quotient((i + 1) * n + m - 1, m)) for i, n, m in zip(at, image, counts, strict=True)
        ]

    inside = [
        one for p, (first, end) in zip(places, limits(inner), strict=True) for one in within(p - first, end - first)
    ]
    sums = contract([*batch, *counts], [*outer, *inner], [(x, [*outer, *places])], inside)
    return sums / Array(counts, "int", lambda *at: product(end - first for first, end in limits(at)), is_view=True)


def _adaptive_max_pool(count: int, x: Array, output_size: Sequence[Size]) -> tuple[Array, Array]:
    if any(whole(windows) != ONE for windows in listed(output_size)):
        raise Untraceable("it takes the maxima of windows that adapt to the image")
    top = extreme(True, x, list(range(-count, 0)), True)
    return top, reshape(place_of_extreme("argmax", flatten(x, -count), -1), top.shape)


for _count in (1, 2, 3):
    row(Nature.CHOOSES, f"max_pool{_count}d")(partial(_max_pool, _count))
    row(Nature.COMPUTES, f"avg_pool{_count}d")(partial(_average_pool, _count))
    row(Nature.COMPUTES, f"adaptive_avg_pool{_count}d")(partial(_adaptive_average_pool, _count))
    row(Nature.CHOOSES, f"adaptive_max_pool{_count}d")(partial(_adaptive_max_pool, _count))
