"""Matrix products, all of which are einsums."""

from collections.abc import Hashable, Sequence
from typing import Any

from ulpgate._reference.arrays import Array, Operand, kept
from ulpgate._reference.contraction import broadcast_shape, contract
from ulpgate._reference.operations.table import Nature, row, rows
from ulpgate._reference.terms import ONE, ZERO, new_index
from ulpgate._reference.trace import sizes
from ulpgate._reference.wholes import example_value

Labels = Sequence[Hashable]


def _product(operands: Sequence[tuple[Array, Labels]], result: Labels) -> Array:
    extents: dict[Hashable, Any] = {}
    for array, labels in operands:
        for label, extent in zip(labels, array.shape, strict=True):
            (extents[label],) = broadcast_shape([(extents.get(label, ONE),), (extent,)])
    indices = {label: new_index(extent) for label, extent in extents.items()}

    def index_of(label: Hashable, extent: Any) -> Any:
        return ZERO if extent == ONE or example_value(extent) < example_value(extents[label]) else indices[label]

    factors = [(array, list(map(index_of, labels, array.shape))) for array, labels in operands]
    return contract([extents[label] for label in result], [indices[label] for label in result], factors)


def labelled(operands: Sequence[tuple[Array, Labels]], result: Labels) -> Array:
    """Two at a time, from the left."""
    first, *rest = operands
    while len(rest) > 1:
        second, *rest = rest
        needed = {*result, *(label for _, labels in rest for label in labels)}
        labels = [label for label in dict.fromkeys([*first[1], *second[1]]) if label in needed]
        first = kept(_product([first, second], labels)), labels
    return _product([first, *rest], result)


def _batch(count: int) -> list[Hashable]:
    """Labels that line up from the right."""
    return list(range(-count, 0))


@row(Nature.COMPUTES, "einsum")
def einsum(equation: str, arrays: Sequence[Array], path: Any = None) -> Array:
    left, arrow, right = equation.replace(" ", "").partition("->")
    parts = left.split(",")
    counts = [array.rank - len(part.replace("...", "")) for array, part in zip(arrays, parts, strict=True)]
    if not arrow:
        right = "..." + "".join(sorted(letter for letter in left if letter.isalpha() and left.count(letter) == 1))

    def labels_of(part: str, count: int) -> Labels:
        before, dots, after = part.partition("...")
        return [*before, *_batch(count if dots else 0), *after]

    return labelled(list(zip(arrays, map(labels_of, parts, counts), strict=True)), labels_of(right, max(counts)))


@row(Nature.COMPUTES, "matmul mm bmm mv dot vdot linalg_matmul")
def matmul(a: Array, b: Array) -> Array:
    sizes().tie(a.shape[-1], b.shape[max(b.rank - 2, 0)])
    rows_, columns = "i" * (a.rank > 1), "j" * (b.rank > 1)
    return einsum(f"...{rows_}k,...k{columns}->...{rows_}{columns}", [a, b])


@row(Nature.COMPUTES, "linear")
def linear(x: Array, weight: Array, bias: Array | None = None) -> Array:
    sizes().tie(x.shape[-1], weight.shape[-1])
    result = einsum("...k,jk->...j" if weight.rank == 2 else "...k,k->...", [x, weight])
    return result if bias is None else kept(result) + bias


@row(Nature.COMPUTES, "addmm addmv baddbmm")
def add_product(x: Array, a: Array, b: Array, beta: Operand = 1, alpha: Operand = 1) -> Array:
    result = matmul(a, b) * alpha
    return result if beta == 0 else result + x * beta


@row(Nature.COMPUTES, "tensordot")
def tensordot(a: Array, b: Array, dims_of_a: Sequence[int], dims_of_b: Sequence[int]) -> Array:
    summed = dict(zip(map(b.axis, dims_of_b), map(a.axis, dims_of_a), strict=True))
    left, right = list(range(a.rank)), [summed.get(axis, a.rank + axis) for axis in range(b.rank)]
    return labelled([(a, left), (b, right)], [label for label in left + right if label not in summed.values()])


rows(
    Nature.COMPUTES,
    {
        "outer ger": lambda a, b: einsum("i,j->ij", [a, b]),
        "inner": lambda a, b: tensordot(a, b, [-1], [-1]) if a.rank and b.rank else a * b,
    },
)
row(Nature.COUNTS, "trace")(lambda x: einsum("ii->", [x]))
