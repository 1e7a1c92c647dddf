"""The gate's names for the frameworks' number types."""

import functools
import math
from typing import Any

from ulpgate._native import ask

# Each floating type's digits, and its largest number.
FLOATS = {
    "e5m2": (3, 57344.0),
    "e4m3": (4, 448.0),
    "bf16": (8, (2 - 2**-7) * 2.0**127),
    "f16": (11, 65504.0),
    "f32": (24, (2 - 2**-23) * 2.0**127),
    "f64": (53, (2 - 2**-52) * 2.0**1023),
}
PARTS = {"complex64": "f32", "complex128": "f64"}


@functools.cache
def _by_name() -> dict[str, str]:
    return {name: element for element, name in ask("ulpgate_type_names").items()} | {"bool": "bool"} | PARTS


def name_of(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def element_of(dtype: Any) -> str | None:
    """Of a complex type, that of its parts."""
    return _by_name().get(name_of(dtype))


def is_narrow(element: str) -> bool:
    return element in FLOATS and element not in ("f32", "f64")


def holds(element: str, value: float) -> bool:
    """Whether a floating type has that very number."""
    digits, largest = FLOATS[element]
    return not math.isfinite(value) or (abs(value) <= largest and (math.frexp(value)[0] * 2**digits).is_integer())


def unit_of(element: str) -> float:
    return 2.0 ** -FLOATS[element][0]


def range_of(element: str) -> tuple[float, float]:
    if element in FLOATS:
        return -FLOATS[element][1], FLOATS[element][1]
    bits = 1 if element == "bool" else int(element[1:])
    return (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if element[0] == "i" else (0, 2**bits - 1)
