"""The gate's names for the frameworks' number types."""

import functools
from typing import Any

from ulpgate._native import ask

# Each floating type's digits, and its largest number.
FLOATS = {
    "e5m2": (3, 57344.0),
    "e4m3": (4, 448.0),
    "bf16": (8, 3.3895e38),
    "f16": (11, 65504.0),
    "f32": (24, 3.4028e38),
    "f64": (53, 1.7976e308),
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


def unit_of(element: str) -> float:
    return 2.0 ** -FLOATS[element][0]


def range_of(element: str) -> tuple[float, float]:
    if element in FLOATS:
        return -FLOATS[element][1], FLOATS[element][1]
    bits = 1 if element == "bool" else int(element[1:])
    return (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if element[0] == "i" else (0, 2**bits - 1)
