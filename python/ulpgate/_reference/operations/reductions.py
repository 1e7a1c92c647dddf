"""Sums, extremes, moments, norms and scans along axes."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ulpgate._reference.algebra import at_least, choice, equal
from ulpgate._reference.arrays import Array, Kind, alias, kept, replaced
from ulpgate._reference.contraction import contract, indices_of
from ulpgate._reference.elements import is_narrow
from ulpgate._reference.operations.layout import flatten, listed, reshape, select
from ulpgate._reference.operations.table import Nature, row, rows
from ulpgate._reference.pointwise import call, step, where, with_rounded_slope, with_slope
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.terms import ONE, ZERO, Expr, Symbol, Term, Whole, product, whole
from ulpgate._reference.trace import current, sizes

Dims = int | Sequence[int] | None


def axes_of(x: Array, dim: Dims) -> list[int]:
    if dim is None or not listed(dim) or x.rank == 0:
        return list(range(x.rank))
    return sorted({x.axis(one) for one in listed(dim)})


def _without(x: Array, axes: Sequence[int], keepdim: bool) -> Array:
    for axis in () if keepdim else sorted(axes, reverse=True):
        x = select(x, axis, 0)
    return x


def count_of(x: Array, dim: Dims) -> Whole:
    return product(x.shape[axis] for axis in axes_of(x, dim))


@row(Nature.COUNTS, "sum")
def total(x: Array, dim: Dims = None, keepdim: bool = False) -> Array:
    axes, at = axes_of(x, dim), indices_of(x.shape)
    left = [axis for axis in range(x.rank) if keepdim or axis not in axes]
    shape, target = ([ONE if a in axes else x.shape[a] for a in left], [ZERO if a in axes else at[a] for a in left])
    return contract(shape, target, [(alias(x, kind="int") if x.kind == "bool" else x, at)])


@row(Nature.COMPUTES, "mean")
def mean(x: Array, dim: Dims = None, keepdim: bool = False) -> Array:
    result = total(x, dim, keepdim) / count_of(x, dim)
    result.limits = x
    return result


def folded(
    op: str, x: Array, axis: int, end: Callable[[Whole], Whole] | None = None, kind: Kind | None = None
) -> Array:
    """A reduction of the language along one axis, which stays: with one entry, or with `end` as a scan."""

    def body(*at: Whole) -> Term:
        index = Symbol(extent=x.shape[axis])
        return Expr(op, index, ZERO, end(at[axis]) if end else x.shape[axis], x.at(*replaced(at, axis, whole(index))))

    def pullback(g: Array) -> list[Array]:
        raise Untraceable(f"it needs the gradient of a running {op}")

    return Array(x.shape if end else replaced(x.shape, axis, ONE), kind or x.kind, body, [x], pullback)


def _largest_along(x: Array, axis: int) -> Array:
    top = folded("largest", x, axis)

    def gradient(g: Array, _: Array) -> Array:
        # Against the top itself, the largest value would always be within its own bound of a tie.
        before = folded("largest", x, axis, lambda place: place)
        second = folded("largest", call("min", x, before), axis).named("second")
        return g * step(x, (top + second) / 2)

    return with_slope(top, x, gradient)


def extreme(is_largest: bool, x: Array, dim: Dims = None, keepdim: bool = False) -> Array:
    axes = axes_of(x, dim)
    for axis in reversed(axes):
        if x.shape[axis] == ONE:
            continue
        if is_largest:
            x = _largest_along(x, axis)
        else:
            x = alias(folded("smallest", x, axis), operands=[-_largest_along(-x, axis)])
    return alias(_without(x, axes, keepdim))


def place_of_extreme(op: str, x: Array, dim: int | None = None, keepdim: bool = False) -> Array:
    if dim is None:
        return reshape(place_of_extreme(op, flatten(x), 0), [1] * (x.rank * keepdim))
    return _without(folded(op, x, x.axis(dim), kind="int"), [x.axis(dim)], keepdim)


@row(Nature.COUNTS, "prod")
def prod(x: Array, dim: Dims = None, keepdim: bool = False) -> Array:
    axes = axes_of(x, dim)
    for axis in reversed(axes):
        x = _product_along(x, axis)
    return _without(x, axes, keepdim)


def _product_along(x: Array, axis: int) -> Array:
    def of_the_others(*at: Whole) -> Term:
        index = Symbol(extent=x.shape[axis])
        factor = choice(equal(whole(index), at[axis]), ONE, x.at(*replaced(at, axis, whole(index))))
        return Expr("prod", index, ZERO, x.shape[axis], factor)

    result = _within_range(folded("prod", x, axis), x, axis, None)
    return with_slope(result, x, lambda g, _: g * Array(x.shape, x.kind, of_the_others))


def _within_range(result: Array, x: Array, axis: int, end: Callable[[Whole], Whole] | None) -> Array:
    """A product is undefined once a running one has overflowed, or has underflowed and then grown again."""
    if x.kind != "float":
        return result
    size = call("abs", result if end else folded("prod", x, axis, lambda place: place + 1))
    largest, smallest = (folded(op, size, axis, end) for op in ("largest", "smallest"))
    least = 2.0**-1022 if current().element == "f64" else 2.0**-126
    is_held = (largest < 2 / least) & ((smallest > least) | (call("abs", result) < least))
    return alias(where(is_held, result, math.nan), operands=[result])


@row(Nature.COUNTS, "cumprod")
def cumprod(x: Array, dim: int) -> Array:
    axis = x.axis(dim)
    return _within_range(folded("prod", x, axis, ONE.__add__), x, axis, ONE.__add__)


@row(Nature.COUNTS, "cumsum")
def cumsum(x: Array, dim: int) -> Array:
    axis, at = x.axis(dim), indices_of(x.shape)
    (earlier,) = indices_of([x.shape[axis]])
    source = alias(x, kind="int") if x.kind == "bool" else x
    return contract(x.shape, at, [(source, replaced(at, axis, earlier))], [at_least(at[axis], earlier)])


def variance(x: Array, dim: Dims, correction: Any, keepdim: bool) -> Array:
    count = count_of(x, dim)
    if isinstance(correction, int):
        sizes().need(at_least(count, correction + 1))
    centre = mean(x, dim, True).named("mean")
    # The deviations add up to 0, so the mean's own gradient is 0 too.
    squares = total((x - alias(centre, lambda g: [None])) ** 2, dim, keepdim)
    return (squares / call("-", count, correction)).named("variance")


def _add_moments(suffix: str, of: Callable[..., Array]) -> None:
    def with_mean(function: Callable[..., Array]) -> Callable[..., tuple[Array, Array]]:
        def both(x: Array, *arguments: Any, **keywords: Any) -> tuple[Array, Array]:
            result = function(x, *arguments, **keywords)
            dim = arguments[0] if arguments and not isinstance(arguments[0], bool) else keywords.get("dim")
            return result, mean(x, dim, result.rank == x.rank)

        return both

    def deviation(*arguments: Any, **keywords: Any) -> Array:
        return call("sqrt", of(*arguments, **keywords))

    functions = {"var": of, "std": deviation, "var_mean": with_mean(of), "std_mean": with_mean(deviation)}
    rows(Nature.COMPUTES, {name + suffix: function for name, function in functions.items()})


_add_moments(".default", lambda x, unbiased=True: variance(x, None, int(unbiased), False))
_add_moments(".dim", lambda x, dim, unbiased=True, keepdim=False: variance(x, dim, int(unbiased), keepdim))
_add_moments(
    "",
    lambda x, dim=None, correction=None, keepdim=False: variance(
        x, dim, 1 if correction is None else correction, keepdim
    ),
)


@row(Nature.COMPUTES, "logsumexp special_logsumexp")
def logsumexp(x: Array, dim: Dims = None, keepdim: bool = False) -> Array:
    if x.kind == "float" and all(x.shape[axis].constant == 1 for axis in axes_of(x, dim)):
        return _without(x * 1, axes_of(x, dim), keepdim)
    result = kept(call("log", kept(total(kept(call("exp", x - (top := _top(x, dim)))), dim, True)))) + top
    result.limits = x
    is_stored_narrow = is_narrow(current().element)

    def gradient(g: Array, y: Array) -> Array:
        shares = g * call("exp", kept(x - y))
        return shares if is_stored_narrow else through_the_top(x, dim, shares, g)

    return _without(with_slope(result, x, gradient), axes_of(x, dim), keepdim)


def through_the_top(x: Array, dim: Dims, gradient: Array, its_total: Array | None = None) -> Array:
    """Autograd may also differentiate the largest value that a kernel subtracts. That adds 0, but not its error."""
    excess = total(gradient, dim, True)
    # Autograd subtracts it, which would cancel an error that other kernels have.
    return where(x < _top(x, dim), gradient, gradient + (excess - its_total if its_total else excess))


def _top(x: Array, dim: Dims) -> Array:
    return extreme(True, x, dim, True).named("top")


@row(Nature.COMPUTES, "linalg_vector_norm norm")
def norm(x: Array, ord: Any = 2, dim: Dims = None, keepdim: bool = False) -> Array:
    order = 2 if ord is None else ord
    if order == 2:
        result = call("sqrt", total(x**2, dim, True))
        # At 0 every direction is a kink.
        result = with_slope(result, x, lambda g, y: g * where(y > 0, x / y, 2 * step(0, y) - 1))
        return _without(with_rounded_slope(result), axes_of(x, dim), keepdim)
    if abs(order) == math.inf:
        return extreme(order > 0, call("abs", x), dim, keepdim)
    return total(call("!=", x, 0) * 1.0 if order == 0 else call("abs", x) ** order, dim, keepdim) ** (1 / (order or 1))


def _is_any(x: Array, dim: Dims = None, keepdim: bool = False) -> Array:
    return total(call("!=", x, 0), dim, keepdim) > 0


rows(
    Nature.CHOOSES,
    {
        "amax max": partial(extreme, True),
        "amin min": partial(extreme, False),
        "max.dim": lambda x, dim, keepdim=False: (
            extreme(True, x, dim, keepdim),
            place_of_extreme("argmax", x, dim, keepdim),
        ),
        "min.dim": lambda x, dim, keepdim=False: (
            extreme(False, x, dim, keepdim),
            place_of_extreme("argmin", x, dim, keepdim),
        ),
        "any": _is_any,
        "all": lambda x, dim=None, keepdim=False: call("not", _is_any(call("not", x), dim, keepdim)),
    },
)
rows(
    Nature.COUNTS,
    {
        "argmax": partial(place_of_extreme, "argmax"),
        "argmin": partial(place_of_extreme, "argmin"),
        "count_nonzero": lambda x, dim=None: total(call("!=", x, 0), dim),
    },
)
