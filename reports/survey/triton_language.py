"""The functions of Triton's language."""

from collections.abc import Callable
from typing import Any

from survey.entry import NO_PROMISE, Library, imported
from survey.gpu import by_formula, version_on_a_gpu

FORMULAS = {name: f"math.{name}" for name in ("exp", "exp2", "log", "log2", "sin", "cos", "sqrt", "erf")}


def _kernel(name: str) -> Callable[..., Any]:
    return lambda x: imported("survey.triton_kernels").apply(name, x)


def triton() -> Library:
    version = version_on_a_gpu("triton")
    formulas = FORMULAS | {"sigmoid": "own.sigmoid"}
    entries = [by_formula(f"tl.{name}", formula, "f32", _kernel(name)) for name, formula in formulas.items()]
    return Library("Triton", version, NO_PROMISE, entries)
