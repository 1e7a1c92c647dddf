"""Traces NumPy, by an object that stands for an array and that NumPy's functions ask what to do."""

from __future__ import annotations

import contextlib
import functools
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ulpgate._formats import numpy_type
from ulpgate._reference.arrays import filled
from ulpgate._reference.elements import element_of, is_narrow
from ulpgate._reference.held import Held, apply, converted
from ulpgate._reference.nesting import leaves, mapped
from ulpgate._reference.numbers import Size, operand_of, replacing
from ulpgate._reference.numpy_names import CONSTRUCTORS, FUNCTIONS, OWN_TYPES, REDUCTIONS, SCANS, UFUNCS
from ulpgate._reference.operations import TABLE
from ulpgate._reference.operations.creation import constant
from ulpgate._reference.sizes import Untraceable
from ulpgate._reference.trace import CURRENT, current, is_users


def _element(dtype: Any) -> str:
    dtype = np.dtype(dtype)
    element = "f64" if dtype == np.longdouble else element_of(dtype)
    if element is None or dtype.kind == "c":
        raise Untraceable(f"it computes in {dtype}")
    return element


def _traced(value: Any) -> Traced:
    if isinstance(value, Traced):
        return value
    if isinstance(value, Size):
        return Traced(Held(filled((), operand_of(value)), "i64" if value.is_whole else "f64"))
    if any(isinstance(leaf, Traced | Size) for _, leaf in leaves(value)):
        return run("stack", list(map(_traced, value)))  # type: ignore[no-any-return]
    values = np.asarray(value)
    element = _element(values.dtype)
    return Traced(Held(constant(values if values.dtype.kind in "biu" else values.astype(np.float64)), element))


def run(name: str, *arguments: Any, dtype: Any = None) -> Any:
    """Applies an operation of the table."""
    trace = current()
    with trace.doing(name.partition(".")[0], trace.users_line()):
        arguments = mapped(lambda one: _traced(one) if isinstance(one, np.ndarray) else one, arguments)
        given = [leaf for _, leaf in leaves(arguments)]
        common = np.result_type(bool, *(leaf.dtype for leaf in given if isinstance(leaf, Traced | np.floating)))
        operands = mapped(lambda one: one.held if isinstance(one, Traced) else operand_of(one), arguments)
        dtype = OWN_TYPES.get((name, common.kind)) if dtype is None else dtype
        element = None if dtype is None else _element(dtype)
        return mapped(Traced, apply(TABLE[name], operands, {}, element, _element(common), "f64"))


def _ufunc(ufunc: np.ufunc, method: str, *inputs: Any, out: Any = None, **keywords: Any) -> Any:
    name = UFUNCS.get(ufunc.__name__, ufunc.__name__)
    if method == "__call__" and name in TABLE and keywords.keys() <= {"dtype"}:
        # The type of the result is what NumPy gives for single values.
        stand_ins = [
            np.ones((1, 1), one.dtype)
            if hasattr(one, "dtype")
            else (1 if one.is_whole else 1.0)
            if isinstance(one, Size)
            else one
            for one in inputs
        ]
        with np.errstate(all="ignore"):
            dtype = np.asarray(ufunc(*stand_ins, **keywords)).dtype
        # A Python number is rounded to a narrow type before it is used.
        are_arrays = len(inputs) == 1 or is_narrow(_element(dtype))
        operands = [_traced(one) if isinstance(one, list | tuple) or are_arrays else one for one in inputs]
        result = run(name, *operands, dtype=None if dtype.kind == "b" else dtype)
    elif name in (names := {"reduce": REDUCTIONS, "accumulate": SCANS}.get(method, {})):
        result = FUNCTIONS[names[name]](run, *inputs, **({"axis": 0} | keywords))
    elif method == "outer" and not keywords:
        result = ufunc(inputs[0][(..., *[None] * inputs[1].ndim)], inputs[1])
    else:
        raise Untraceable(f"it calls {ufunc.__name__}" + f".{method}" * (method != "__call__"))
    if out is None or (isinstance(out[0], Traced) and out[0].is_number):
        return result
    if not isinstance(out[0], Traced):
        raise Untraceable("it changes an array that is no argument")
    out[0][...] = result
    return out[0]


class WholeSize(Size):
    @classmethod
    def kind_for(cls, is_whole: bool) -> type[Size]:
        return WholeSize if is_whole else RealSize

    def __array_ufunc__(self, *arguments: Any, **keywords: Any) -> Any:
        return _ufunc(*arguments, **keywords)


class RealSize(WholeSize):
    is_whole = False


def _function_named(name: str) -> Any:
    return next(getattr(module, name) for module in (np, np.linalg, np.lib.stride_tricks) if hasattr(module, name))


def _needs_values(*_: Any, **__: Any) -> Any:
    raise Untraceable("it branches on data, or needs the values themselves")


class Traced(NDArrayOperatorsMixin):
    def __init__(self, held: Held, is_argument: bool = False) -> None:
        self.held = held
        self.is_number = held.value.rank == 0 and not is_argument
        """NumPy gives one value as a number, of which `+=` makes a new one."""

    __array__ = __bool__ = __float__ = __int__ = __index__ = item = tolist = _needs_values

    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(map(WholeSize.of, self.held.value.shape))

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(bool) if self.held.element == "bool" else numpy_type(self.held.element)

    @property
    def ndim(self) -> int:
        return self.held.value.rank

    @property
    def size(self) -> Any:
        return math.prod(self.shape)

    @property
    def T(self) -> Any:
        return run("t", self)

    @property
    def mT(self) -> Any:
        return run("mT", self)

    def __array_ufunc__(self, *arguments: Any, **keywords: Any) -> Any:
        return _ufunc(*arguments, **keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
        # Others of these names, such as numpy.linalg.diagonal, have other rules.
        if function.__name__ not in FUNCTIONS or function is not _function_named(function.__name__):
            raise Untraceable(f"it calls {function.__name__}")
        return FUNCTIONS[function.__name__](run, *arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name not in FUNCTIONS or name == "sort":
            raise AttributeError(f"a traced array has no attribute '{name}'")
        return functools.partial(FUNCTIONS[name], run, self)

    def astype(self, dtype: Any, copy: bool = True) -> Traced:
        if not copy and dtype == self.dtype:
            return self
        with current().doing("astype", current().users_line()):
            return Traced(Held(converted(self.held, _element(dtype)), _element(dtype)))

    def reshape(self, *shape: Any) -> Any:
        return run("reshape", self, [leaf for _, leaf in leaves(shape)])

    def transpose(self, *axes: Any) -> Any:
        return run("permute", self, [leaf for _, leaf in leaves(axes)]) if axes else self.T

    def flatten(self) -> Any:
        return self.ravel().copy()

    def __len__(self) -> int:
        if not isinstance(self.shape[0], int):
            raise Untraceable("it needs a size as a plain number")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(list(run("unbind", self)))

    def _viewed(self, key: Any) -> tuple[Traced, list[Traced | None]]:
        """What the slices choose, and the arrays that index that."""
        parts = [
            _traced(one) if isinstance(one, list | np.ndarray) else one
            for one in (key if isinstance(key, tuple) else (key,))
        ]
        has_arrays = any(isinstance(part, Traced) for part in parts)
        counts = [
            part.ndim if isinstance(part, Traced) and part.dtype == bool else part is not None and part is not ...
            for part in parts
        ]
        view, indices = self, []  # type: Traced, list[Traced | None]
        for part in parts:
            axis = len(indices)
            if part is ...:
                indices += [None] * (self.ndim - sum(counts))
            elif part is None or isinstance(part, slice):
                view = run("unsqueeze", view, axis) if part is None else _sliced(view, axis, part)
                indices.append(None)
            elif has_arrays:
                indices.append(_traced(part))
            else:
                view = run("select", view, axis, part)
        while indices and indices[-1] is None:
            indices.pop()
        return view, indices

    def __getitem__(self, key: Any) -> Any:
        view, indices = self._viewed(key)
        # One value is a number, which later changes do not reach.
        return run("index", view, indices) if indices else view if view.ndim else view.copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        view, indices = self._viewed(key)
        new = run("index_put", view, indices, _traced(value).astype(self.dtype)) if indices else _traced(value)
        with current().doing("set", current().users_line()):
            view.held.write(new.held)


def _sliced(x: Traced, axis: int, part: slice) -> Any:
    if part.step is None or part.step > 0:
        return x if part == slice(None) else run("slice", x, axis, part.start, part.stop, part.step or 1)
    start, stop = (None if limit is None else -1 - limit for limit in (part.start, part.stop))
    return run("slice", run("reversed", x, [axis]), axis, start, stop, -part.step)


def _as_array(value: Any, dtype: Any = None, copy: bool | None = None, *, plain: Callable[..., Any]) -> Any:
    if not any(isinstance(leaf, Traced | Size) for _, leaf in leaves(value)):
        return plain(value, dtype)
    array = _traced(value)
    if plain.__name__ == "ascontiguousarray":
        array = run("contiguous", array)
    return array.astype(dtype or array.dtype, bool(copy))


def _for_the_reference(name: str, traced: Callable[..., Any]) -> Callable[..., Any]:
    plain = getattr(np, name)

    def function(*arguments: Any, **keywords: Any) -> Any:
        return (traced if CURRENT.get(None) and is_users(sys._getframe(1)) else plain)(*arguments, **keywords)

    return function


class Front:
    """What `tracing.py` needs of a framework."""

    def __init__(self, device: str) -> None:
        pass

    def array(self, held: Held) -> Any:
        return Traced(held, is_argument=True)

    def held(self, result: Any) -> Held:
        return _traced(result).held

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        functions = {name: functools.partial(function, run) for name, function in CONSTRUCTORS.items()}
        for name in ("array", "asarray", "asanyarray", "ascontiguousarray"):
            functions[name] = functools.partial(_as_array, copy=name == "array", plain=getattr(np, name))
        with replacing(vars(np), {name: _for_the_reference(name, function) for name, function in functions.items()}):
            yield
