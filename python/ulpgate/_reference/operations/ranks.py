"""Sorting, the k largest and medians. Among values that tie, the language admits any place."""

from ulpgate._reference.algebra import at_least
from ulpgate._reference.arrays import Array, Kind, alias, replaced
from ulpgate._reference.operations.indexing import gather
from ulpgate._reference.operations.layout import Size, flatten, select
from ulpgate._reference.operations.table import Nature, row, rows
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.terms import ONE, ZERO, Expr, Symbol, Term, Whole, whole
from ulpgate._reference.trace import sizes
from ulpgate._reference.wholes import quotient


def ranked(x: Array, dim: int, first: Whole, count: Whole, is_descending: bool) -> tuple[Array, Array]:
    """So many values and their places, from the one of that rank on."""
    axis = x.axis(dim)
    sizes().need(at_least(x.shape[axis], first + count))

    def of(op: str, kind: Kind) -> Array:
        def body(*at: Whole) -> Term:
            index, rank = Symbol(extent=x.shape[axis]), first + at[axis]
            from_the_top = rank if is_descending else x.shape[axis] - 1 - rank
            return Expr(op, index, ZERO, x.shape[axis], x.at(*replaced(at, axis, whole(index))), from_the_top)

        return Array(replaced(x.shape, axis, count), kind, body)

    places = of("argkth", "int")
    return alias(of("kth", x.kind), operands=[gather(x, axis, places)]), places


@row(Nature.CHOOSES, "topk")
def top(x: Array, k: Size, dim: int = -1, largest: bool = True, sorted: bool = True) -> tuple[Array, Array]:
    if not sorted:
        raise Untraceable("it takes the largest values in no fixed order")
    return ranked(x, dim, ZERO, whole(k), largest)


@row(Nature.CHOOSES, "sort")
def sort(x: Array, dim: int = -1, descending: bool = False, stable: bool | None = None) -> tuple[Array, Array]:
    if stable:
        raise Untraceable("it keeps the order of equal values")
    return ranked(x, dim, ZERO, x.shape[dim], descending)


@row(Nature.CHOOSES, "kthvalue")
def kth_smallest(x: Array, k: Size, dim: int = -1, keepdim: bool = False) -> tuple[Array, ...]:
    return tuple(part if keepdim else select(part, dim, 0) for part in ranked(x, dim, whole(k) - 1, ONE, False))


def _lower_median(x: Array, dim: int, keepdim: bool = False) -> tuple[Array, ...]:
    return kth_smallest(x, quotient(x.shape[dim] + 1, 2), dim, keepdim)


rows(Nature.CHOOSES, {"median.dim": _lower_median, "median.default": lambda x: _lower_median(flatten(x), 0)[0]})
row(Nature.COUNTS, "argsort")(lambda x, *arguments, **keywords: sort(x, *arguments, **keywords)[1])
