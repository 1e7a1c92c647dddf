"""Writes a case's inputs as Python that can be pasted, and gives the same bits."""

import math
from typing import Any

import numpy as np

from ulpgate._case import Case, LargeInputs
from ulpgate._formats import Array, framework_name

MOST_LISTED_VALUES = 100
MODULES = {"numpy": "np", "torch": "torch", "jax": "jnp", "cupy": "cp"}


def _number(value: Any, dtype: np.dtype[Any]) -> str:
    if isinstance(value, int):
        return str(value)
    if isinstance(value, complex):
        of_a_part = np.empty(0, dtype).real.dtype
        return f"complex({_number(value.real, of_a_part)}, {_number(value.imag, of_a_part)})"
    if not math.isfinite(value):
        return f'float("{value}")'
    with np.errstate(all="ignore"):
        # Some libraries go through float32 on the way to a narrower type.
        steps = [dtype.type, np.float32] if dtype.itemsize < 4 else [dtype.type]
        for digits in range(1, 17):
            short = float(f"{value:.{digits}g}")
            if all(float(dtype.type(step(short))) == value for step in steps):
                return repr(short)
    return repr(value)


def _nested(values: Any, dtype: np.dtype[Any]) -> str:
    if isinstance(values, list):
        return f"[{', '.join(_nested(value, dtype) for value in values)}]"
    return _number(values, dtype)


def _array(case: Case, name: str, array: Array, arrays: str, device: str) -> str:
    module = MODULES[arrays]
    type_name = framework_name(case.types[name])
    owner = "ml_dtypes" if arrays in ("numpy", "cupy") and not hasattr(np, type_name) else module
    keywords = f"dtype={owner}.{type_name}"
    if arrays == "torch" and device != "cpu":
        keywords += f', device="{device}"'
    first = _nested(array.flat[:1].tolist(), array.dtype)[1:-1]
    if array.size == 0:
        return f"{module}.zeros({array.shape}, {keywords})"
    if array.size <= MOST_LISTED_VALUES:
        values = _nested(array.tolist(), array.dtype)
    elif array.tobytes() == array.flat[:1].tobytes() * array.size:
        return f"{module}.full({array.shape}, {first}, {keywords})"
    else:
        values = f"ulpgate.load_case({str(case.path)!r}).inputs[{name!r}]"
        if arrays == "numpy":
            return values
        values += ".tolist()"
    return f"{module}.{'tensor' if arrays == 'torch' else 'array'}({values}, {keywords})"


def _step(key: str, step: int) -> str:
    axis = key.partition(":")[2]
    if axis == "bytes":
        return f"items are a field of records of {step} bytes"
    return f"stride on axis {axis} is {step} elements" if axis else f"first stride is {step} elements"


def input_code(case: Case, arrays: str, device: str) -> str:
    lines = []
    is_large = isinstance(case.inputs, LargeInputs)
    for name, array in (case.inputs.listed if isinstance(case.inputs, LargeInputs) else case.inputs).items():
        if array.ndim > 0 and is_large:
            line = f"{name} = ulpgate.load_case({str(case.path)!r}).inputs[{name!r}]  # a large NumPy array"
        elif array.ndim == 0:
            line = f"{name} = {_number(array.tolist(), np.dtype(float))}"
        else:
            line = f"{name} = {_array(case, name, array, arrays, device)}"
        if view := [_step(key, step) for key, step in case.strides.items() if key.partition(":")[0] == name]:
            line += f"  # in a view whose {' and whose '.join(view)}"
        lines.append(line)
    if case.earlier_calls:
        lines.append(f"# It fails only after the calls in ulpgate.load_case({str(case.path)!r}).earlier_calls")
    return "\n".join(lines)
