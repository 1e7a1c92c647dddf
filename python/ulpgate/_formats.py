"""The gate's number types, by the names that NumPy, PyTorch and JAX share."""

import functools
import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ulpgate._native import ask

Array = NDArray[Any]


@functools.cache
def framework_name(element: str) -> str:
    return str(ask("ulpgate_type_names")[element])


def numpy_type(element: str) -> np.dtype[Any]:
    name = framework_name(element)
    # Importing ml_dtypes can take longer than a whole quick sweep.
    scalar: type[np.generic] = getattr(np if hasattr(np, name) else importlib.import_module("ml_dtypes"), name)
    return np.dtype(scalar)


def is_integer(element: str) -> bool:
    return element[0] in "iu"


def number_type(element: str) -> type:
    """Python's own type for one such number."""
    return int if is_integer(element) else complex if element.startswith("complex") else float
