"""Runs NumPy code in a wider type, or with an error in each operation that rounds."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ulpgate._reference.calling import Calling
from ulpgate._reference.elements import element_of
from ulpgate._reference.invocation import Invocation
from ulpgate._reference.nesting import leaves, mapped
from ulpgate._reference.noise import Noise

EXACT = [
    "maximum",
    "minimum",
    "fmax",
    "fmin",
    "negative",
    "positive",
    "absolute",
    "fabs",
    "sign",
    "copysign",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "conjugate",
    "clip",
    "fmod",
    "nextafter",
    "ldexp",
    "frexp",
    "heaviside",
]
# They add up products of their array arguments, without calling a ufunc.
PRODUCTS = ("dot", "vdot", "inner", "einsum", "convolve", "correlate", "tensordot")

_run: contextvars.ContextVar[tuple[Noise, np.random.Generator]] = contextvars.ContextVar("run")


def _is_inexact(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "fc" or "float" in dtype.name


def _wider(dtype: Any) -> np.dtype[Any]:
    dtype = np.dtype(dtype)
    if not _is_inexact(dtype):
        return dtype  # type: ignore[no-any-return]
    is_double = _run.get()[0].arithmetic.format == "f64"
    return np.dtype(
        (np.clongdouble if is_double else complex) if dtype.kind == "c" else np.longdouble if is_double else float
    )


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, Noisy) else value


def _noisy(value: Any) -> Any:
    return value.view(Noisy) if type(value) is np.ndarray else value


def _with_error(result: Any, deviation: Callable[[str], Any]) -> Any:
    """A narrow type has its own roundings, and no more."""
    noise, random = _run.get()
    element = element_of(result.dtype) if isinstance(result, np.ndarray | np.generic) else None
    noise.values += np.size(result) if element else 0
    if noise.is_wide or element not in ("f32", "f64"):
        return result
    size = np.nan_to_num(deviation(element), nan=0, posinf=0, neginf=0)
    errors = random.standard_normal((2, *result.shape))
    errors = np.sign(errors) if noise.is_worst_order else errors
    return (result + size * (errors[0] + 1j * errors[1] if result.dtype.kind == "c" else errors[0])).astype(
        result.dtype
    )


def _rounded(result: Any) -> Any:
    return _with_error(result, lambda element: np.abs(result) * _run.get()[0].of_a_step(element))


def _summed(result: Any, function: Callable[..., Any], arguments: Any) -> Any:
    """`function` gives the result from the arguments, and so the count and the sizes of its terms from others."""
    noise = _run.get()[0]

    def of(change: Callable[[Any], Any]) -> Any:
        return function(*mapped(lambda one: change(one) if isinstance(one, np.ndarray) else one, arguments))

    def deviation(element: str) -> Any:
        count = of(lambda one: np.ones(one.shape))
        sizes = of(lambda one: np.abs(one).astype(float) ** (1 if noise.is_worst_order else 2))
        noise.products += int(np.sum(count))
        return noise.of_a_sum(element, count, np.abs(result).astype(float), sizes)

    return _rounded(_with_error(result, deviation))


class Noisy(np.ndarray[Any, Any]):
    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        noise = _run.get()[0]
        noise.steps += 1
        inputs, keywords = mapped(_plain, (inputs, keywords))
        if noise.is_wide and keywords.get("dtype") is not None:
            keywords["dtype"] = _wider(keywords["dtype"])
        result = getattr(ufunc, method)(*inputs, **keywords)
        if ufunc.__name__ == "matmul" or (ufunc is np.add and method in ("reduce", "accumulate")):
            others = {key: value for key, value in keywords.items() if key not in ("out", "dtype")}
            result = _summed(result, lambda *arrays: getattr(ufunc, method)(*arrays, **others), inputs)
        elif ufunc.__name__ not in EXACT:
            result = mapped(_rounded, result)
        if isinstance(out := keywords.get("out"), tuple) and len(out) == 1:
            out[0][...] = result
            result = out[0]
        return mapped(_noisy, result)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        noise = _run.get()[0]
        noise.steps += 1
        plain, others = mapped(_plain, (arguments, keywords))
        if function.__name__ in PRODUCTS:
            return _noisy(_summed(function(*plain, **others), lambda *arrays: function(*arrays, **others), plain))
        if not function.__module__.startswith(("numpy.linalg", "numpy.fft")):
            return mapped(_noisy, super().__array_function__(function, types, arguments, keywords))
        count = max(max(one.shape, default=1) for _, one in leaves(plain) if isinstance(one, np.ndarray))

        def perturbed(result: Any) -> Any:
            size = np.abs(result) + np.abs(result).mean()
            return _noisy(_with_error(result, lambda element: size * noise.of_unknown_sums(element, count)))

        return mapped(perturbed, function(*plain, **others))

    def __getitem__(self, key: Any) -> Any:
        _run.get()[0].steps += 1
        return super().__getitem__(key)

    def astype(self, dtype: Any, *arguments: Any, **keywords: Any) -> Any:
        return super().astype(_wider(dtype) if _run.get()[0].is_wide else dtype, *arguments, **keywords)


def copied(array: Any) -> Any:
    return _plain(array).copy()


def run(invocation: Invocation, given: Mapping[str, Any], noise: Noise, calling: Calling) -> dict[str, Any]:
    token = _run.set((noise, np.random.default_rng(noise.run)))
    try:
        arrays = {
            name: array.astype(_wider(array.dtype)) if noise.is_wide else np.array(_rounded(array))
            for name, array in given.items()
        }
        with np.errstate(all="ignore"):
            results = invocation(mapped(_noisy, arrays))
        return {name: _plain(result) for name, result in results.items()}
    finally:
        _run.reset(token)
