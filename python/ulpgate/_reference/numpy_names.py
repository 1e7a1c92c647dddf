"""NumPy's functions, as operations of the table. `run` applies one by its name there."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ulpgate._reference.numbers import Size
from ulpgate._reference.operations.layout import listed
from ulpgate._reference.sizes import Untraceable

Run = Callable[..., Any]

# The ufuncs that have another name in the table. SciPy's special functions are ufuncs too.
UFUNCS = {
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "power": "pow",
    "float_power": "pow",
    "fabs": "abs",
    "rint": "round",
    "equal": "eq",
    "invert": "bitwise_not",
    "left_shift": "bitwise_left_shift",
    "right_shift": "bitwise_right_shift",
    "conjugate": "positive",
    "expit": "sigmoid",
    "log_expit": "log_sigmoid",
    "gammaln": "lgamma",
    "gamma": "tgamma",
    "psi": "digamma",
}
REDUCTIONS = {
    "add": "sum",
    "multiply": "prod",
    "maximum": "amax",
    "minimum": "amin",
    "logical_or": "any",
    "logical_and": "all",
}
SCANS = {"add": "cumsum", "multiply": "cumprod"}
# For operands of one kind, the types in which NumPy differs from the table.
OWN_TYPES = {
    **{(name, "u"): np.uint64 for name in ("sum", "prod", "cumsum", "cumprod", "trace")},
    **{(name, "b"): np.bool_ for name in ("matmul", "dot", "tensordot", "einsum", "inner", "outer")},
}
PADDINGS = {"constant": "constant", "edge": "replicate", "reflect": "reflect", "wrap": "circular"}


def _axes(axis: Any) -> Any:
    """To the table, as to PyTorch, no axes are all of them."""
    if axis is not None and not listed(axis):
        raise Untraceable("it reduces along no axis")
    return axis


def _along(name: str) -> Callable[..., Any]:
    def function(
        run: Run, a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False, initial: Any = None
    ) -> Any:
        result = run(name, a, _axes(axis), keepdims, dtype=dtype)
        if initial is None or initial == {"amax": -math.inf, "amin": math.inf}.get(name):
            return result
        return run(next(ufunc for ufunc, own in REDUCTIONS.items() if own == name), result, initial)

    return function


def _moment(name: str) -> Callable[..., Any]:
    def function(
        run: Run, a: Any, axis: Any = None, dtype: Any = None, *, ddof: int = 0, keepdims: bool = False
    ) -> Any:
        return run(name, a, _axes(axis), ddof, keepdims, dtype=dtype)

    return function


def _scan(name: str) -> Callable[..., Any]:
    def function(run: Run, a: Any, axis: int | None = None, dtype: Any = None) -> Any:
        return run(name, a.ravel() if axis is None else a, axis or 0, dtype=dtype)

    return function


def _dot(run: Run, a: Any, b: Any) -> Any:
    return run("tensordot", a, b, [-1], [max(b.ndim - 2, 0)]) if a.ndim and b.ndim else a * b


def _tensordot(run: Run, a: Any, b: Any, axes: Any = 2) -> Any:
    left, right = (range(-axes, 0), range(axes)) if isinstance(axes, int) else map(listed, axes)
    return run("tensordot", a, b, list(left), list(right))


def _pad(run: Run, a: Any, pad_width: Any, mode: str = "constant", constant_values: float = 0) -> Any:
    pairs = [pad_width] if all(isinstance(one, int | Size) for one in listed(pad_width)) else list(pad_width)
    pairs = [(listed(pair) * 2)[:2] for pair in pairs] * (a.ndim if len(pairs) == 1 else 1)
    value = a.dtype.type(constant_values)
    return run("pad", a, [width for pair in pairs[::-1] for width in pair], PADDINGS.get(mode, mode), value)


def _norm(run: Run, x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord not in (None, "fro") and (x.ndim if axis is None else len(listed(axis))) != 1:
        raise Untraceable("it takes a norm of a matrix")
    return run("norm", x, None if ord == "fro" else ord, axis, keepdims)


def _split(run: Run, a: Any, indices_or_sections: Any, axis: int = 0) -> Any:
    if isinstance(indices_or_sections, int):
        return run("split", a, [a.shape[axis] // indices_or_sections] * indices_or_sections, axis)
    ends = [None, *indices_or_sections, None]
    return [run("slice", a, axis, first, end) for first, end in itertools.pairwise(ends)]


def _windows(run: Run, x: Any, window_shape: Any, axis: Any = None) -> Any:
    rank = x.ndim
    for length, dim in zip(listed(window_shape), range(rank) if axis is None else listed(axis), strict=True):
        x = run("unfold", x, dim % rank, length, 1)
    return x


def _diff(run: Run, a: Any, n: int = 1, axis: int = -1) -> Any:
    return _diff(run, run("slice", a, axis, 1) - run("slice", a, axis, None, -1), n - 1, axis) if n else a


def _take(run: Run, a: Any, indices: Any, axis: int | None = None) -> Any:
    return run("index", a.ravel() if axis is None else a, [*[None] * ((axis or 0) % a.ndim), indices])


def _median(run: Run, a: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    a, axis = (a.ravel(), 0) if axis is None else (a, axis)
    low, high = (run("kthvalue", a, (a.shape[axis] + more) // 2, axis, keepdims)[0] for more in (1, 2))
    return run("mean", run("stack", [low, high]), 0)


def _expand_dims(run: Run, a: Any, axis: Any) -> Any:
    for dim in sorted(one % (a.ndim + len(listed(axis))) for one in listed(axis)):
        a = run("unsqueeze", a, dim)
    return a


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _along(name) for name in ("sum", "mean", "prod", "amax", "amin", "any", "all", "argmax", "argmin")},
    "max": _along("amax"),
    "min": _along("amin"),
    **{name: _moment(name) for name in ("var", "std")},
    **{name: _scan(name) for name in ("cumsum", "cumprod")},
    "count_nonzero": lambda run, a, axis=None: run("count_nonzero", a, _axes(axis)),
    "norm": _norm,
    "median": _median,
    "sort": lambda run, a, axis=-1: run("sort", a, axis)[0],
    "argsort": lambda run, a, axis=-1: run("argsort", a, axis),
    "diff": _diff,
    "dot": _dot,
    "vdot": lambda run, a, b: run("dot", a.ravel(), b.ravel()),
    "inner": lambda run, a, b: run("inner", a, b),
    "outer": lambda run, a, b: run("outer", a.ravel(), b.ravel()),
    "tensordot": _tensordot,
    "einsum": lambda run, subscripts, *operands, optimize=False: run("einsum", subscripts, list(operands)),
    "trace": lambda run, a: run("trace", a),
    "where": lambda run, condition, x, y: run("where.self", np.not_equal(condition, 0), x, y),
    "clip": lambda run, a, a_min=None, a_max=None, *, min=None, max=None: run(
        "clamp", a, min if a_min is None else a_min, max if a_max is None else a_max
    ),
    **dict.fromkeys(("round", "around"), lambda run, a, decimals=0: run("round", a, decimals)),
    "copy": lambda run, a: run("clone", a),
    "reshape": lambda run, a, shape: run("reshape", a, listed(shape)),
    "ravel": lambda run, a: run("flatten", a),
    "squeeze": lambda run, a, axis=None: run("squeeze", a, axis),
    "expand_dims": _expand_dims,
    "transpose": lambda run, a, axes=None: run("t", a) if axes is None else run("permute", a, axes),
    "swapaxes": lambda run, a, axis1, axis2: run("transpose", a, axis1, axis2),
    "moveaxis": lambda run, a, source, destination: run("movedim", a, source, destination),
    "broadcast_to": lambda run, array, shape: run("expand", array, listed(shape)),
    "flip": lambda run, m, axis=None: run("reversed", m, list(range(m.ndim)) if axis is None else listed(axis)),
    "roll": lambda run, a, shift, axis=(): run("roll", a, shift, axis),
    "tile": lambda run, a, reps: run("repeat", a, listed(reps)),
    "repeat": lambda run, a, repeats, axis=None: run("repeat_interleave.self_int", a, repeats, axis),
    "concatenate": lambda run, arrays, axis=0: run("cat", list(arrays), axis),
    "hstack": lambda run, arrays: run("cat", list(arrays), min(arrays[0].ndim - 1, 1)),
    "vstack": lambda run, arrays: run("cat", [one if one.ndim > 1 else one[None] for one in arrays]),
    "stack": lambda run, arrays, axis=0: run("stack", list(arrays), axis),
    "split": _split,
    "pad": _pad,
    "sliding_window_view": _windows,
    "tril": lambda run, m, k=0: run("tril", m, k),
    "triu": lambda run, m, k=0: run("triu", m, k),
    "diag": lambda run, v: run("diag", v),
    "diagonal": lambda run, a, offset=0, axis1=0, axis2=1: run("diagonal", a, offset, axis1, axis2),
    "take": _take,
    "take_along_axis": lambda run, arr, indices, axis=-1: run("take_along_dim", arr, indices, axis),
    "zeros_like": lambda run, a, dtype=None: run("zeros_like", a, dtype=dtype),
    "ones_like": lambda run, a, dtype=None: run("ones_like", a, dtype=dtype),
    "empty_like": lambda run, a, dtype=None: run("empty_like", a, dtype=dtype),
    "full_like": lambda run, a, fill_value, dtype=None: run("full_like", a, fill_value, dtype=dtype),
    "astype": lambda run, x, dtype, copy=True: x.astype(dtype, copy=copy),
    "shape": lambda run, a: a.shape,
    "ndim": lambda run, a: a.ndim,
}

# NumPy does not ask their arguments about these, so they are replaced while a reference is traced.
CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    "zeros": lambda run, shape, dtype=float: run("zeros", shape, dtype=dtype),
    "ones": lambda run, shape, dtype=float: run("ones", shape, dtype=dtype),
    "empty": lambda run, shape, dtype=float: run("empty", shape, dtype=dtype),
    "full": lambda run, shape, fill_value, dtype=None: run("full", shape, fill_value, dtype=dtype),
    "arange": lambda run, *limits, dtype=None: run("arange", *limits, dtype=dtype),
    "linspace": lambda run, start, stop, num=50, *, dtype=float: run("linspace", start, stop, num, dtype=dtype),
    "eye": lambda run, n, m=None, *, dtype=float: run("eye", n, m, dtype=dtype),
    "identity": lambda run, n, dtype=float: run("eye", n, dtype=dtype),
    "tri": lambda run, n, m=None, k=0, dtype=float: run(
        "tril", run("ones", [n, n if m is None else m], dtype=dtype), k
    ),
}
