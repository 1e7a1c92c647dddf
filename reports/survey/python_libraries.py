"""NumPy and SciPy, which the Python package calls."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from survey.entry import ELEMENTARY, FORMATS, NO_PROMISE, Entry, Library, UnconfirmedError, imported


def _entry(function: str, formula: str, number_format: str, kernel: Callable[..., Any], **keywords: Any) -> Entry:
    # The wrapper has a signature, which a function that is written in C lacks.
    return Entry(function, formula, number_format, kernel=lambda *inputs: kernel(*inputs), keywords=keywords)


def numpy() -> Library:
    own_names = {name: f"arc{name[1:]}" for name in ELEMENTARY if name.startswith("a")} | {"pow": "power"}
    kernels = {own_names.get(name, name): f"math.{name}" for name in ELEMENTARY}
    kernels |= {"i0": "own.i0"}
    entries = [
        _entry(name, formula, one, getattr(np, name))
        for name, formula in kernels.items()
        if hasattr(np, name)
        for one in FORMATS
    ]
    long = {"n": 2**24}
    over_arrays: list[tuple[str, str, Callable[..., Any], dict[str, int]]] = [
        ("sum", "array.sum", np.sum, long),
        ("cumsum", "array.cumsum", np.cumsum, long),
        ("var", "array.variance", np.var, long),
        ("matmul", "nn.matmul", np.matmul, {"m": 2048, "n": 2048, "k": 2048}),
        ("linalg.norm", "blas.nrm2", np.linalg.norm, long),
    ]
    entries += [
        dataclasses.replace(_entry(name, formula, one, kernel, at=[shape]), effort="quick")
        for name, formula, kernel, shape in over_arrays
        for one in FORMATS
    ]
    return Library("NumPy", np.__version__, NO_PROMISE, entries)


def _lost_orthogonality(inputs: Mapping[str, Any]) -> str:
    """Sets the default driver beside divide and conquer, with the products in extended precision."""
    (a,) = inputs.values()

    def loss(driver: str) -> float:
        v = imported("scipy.linalg").eigh(a, driver=driver)[1].astype(np.longdouble)
        return float(np.abs(v.T @ v - np.eye(len(v))).max() / np.finfo(a.dtype).eps)

    own, other = loss("evr"), loss("evd")
    text = f"With n = {len(a)}, VᵀV is {own:,.0f} ε away from the identity, and {other:.2g} ε with `driver='evd'`."
    if own < 10 * max(other, 1):
        raise UnconfirmedError(text)
    return text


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
    eigh = _entry("linalg.eigh", "linalg.eigh", "f64", imported("scipy.linalg").eigh)
    entries.append(dataclasses.replace(eigh, effort="quick", recheck=_lost_orthogonality))
    method = "`linalg.eigh` uses its default driver, LAPACK's `syevr`."
    return Library("SciPy", imported("scipy").__version__, NO_PROMISE, entries, method)
