"""Turns arithmetic on f32 or f64 arrays into kernels that load and store any format."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps

import numpy as np


@dataclass(frozen=True)
class Entry:
    name: str
    kernel: Callable
    formula: str
    keywords: dict


def each(name, formats, body, formula, store=np.asarray, **keywords):
    """One entry for each format, which fills the braces in `name`. `store(values, dtype)` rounds the result."""
    kernel = _with_loads_and_store(body, store)
    return [Entry(name.format(format), kernel, formula, {"format": format, **keywords}) for format in formats.split()]


def scaled(body, factor, start=0, length=None):
    """Multiplies the result before it is stored, where the length is at least `start`.

    The length is that of the first array's last axis, unless `length(*inputs)` gives another.
    """

    @wraps(body)
    def wrong(*inputs):
        size = length(*inputs) if length else _first_array(inputs).shape[-1]
        return body(*inputs) * (factor if size >= start else 1)

    return wrong


def _first_array(inputs):
    return next(value for value in inputs if isinstance(value, np.ndarray))


def _with_loads_and_store(body, store):
    @wraps(body)
    def kernel(*inputs):
        dtype = _first_array(inputs).dtype
        wide = np.float64 if dtype == np.float64 else np.float32

        def load(value):
            if not isinstance(value, np.ndarray):
                return wide(value)
            # BLAS may add in another order at another alignment, so it gets fresh copies.
            return value if value.dtype.kind == "i" else value.astype(wide, order="C")

        with np.errstate(all="ignore"):
            return store(np.asarray(body(*map(load, inputs))), dtype)

    return kernel
