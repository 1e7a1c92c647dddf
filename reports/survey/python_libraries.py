"""NumPy and SciPy, which the Python package calls."""

from collections.abc import Callable
from typing import Any

import numpy as np

from survey.entry import ELEMENTARY, FORMATS, NO_PROMISE, Entry, Library, imported


def _entry(function: str, formula: str, number_format: str, kernel: Callable[..., Any], **keywords: Any) -> Entry:
    # The wrapper has a signature, which a function that is written in C lacks.
    return Entry(function, formula, number_format, kernel=lambda *inputs: kernel(*inputs), keywords=keywords)


def numpy() -> Library:
    own_names = {name: f"arc{name[1:]}" for name in ELEMENTARY if name.startswith("a")} | {"pow": "power"}
    kernels = {own_names.get(name, name): f"math.{name}" for name in ELEMENTARY}
    kernels |= {"i0": "own.i0", "sum": "array.sum", "cumsum": "array.cumsum", "var": "array.variance"}
    kernels |= {"matmul": "nn.matmul"}
    entries = [
        _entry(name, formula, one, getattr(np, name))
        for name, formula in kernels.items()
        if hasattr(np, name)
        for one in FORMATS
    ]
    entries += [_entry("linalg.norm", "blas.nrm2", one, np.linalg.norm) for one in FORMATS]
    return Library("NumPy", np.__version__, NO_PROMISE, entries)


def scipy() -> Library:
    special = imported("scipy.special")
    kernels = {name: f"math.{name}" for name in ("erf", "erfc", "exp10", "j0", "j1", "y0", "y1")}
    kernels |= {name: f"own.{name}" for name in ("digamma", "erfinv", "i0", "logit")}
    kernels |= {"gamma": "math.tgamma", "gammaln": "math.lgamma", "expit": "own.sigmoid", "softplus": "nn.softplus"}
    entries = [_entry(f"special.{name}", formula, "f64", getattr(special, name)) for name, formula in kernels.items()]
    entries += [
        _entry(f"special.{name}", f"nn.{name}", "f64", lambda x, name=name: getattr(special, name)(x, axis=1))
        for name in ("softmax", "log_softmax", "logsumexp")
    ]
    return Library("SciPy", imported("scipy").__version__, NO_PROMISE, entries)
