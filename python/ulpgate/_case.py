"""A case file as arrays. The engine reads it, and hands over their bytes."""

import ctypes
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from ulpgate import _native
from ulpgate._float_mode import default_float_mode
from ulpgate._formats import Array, numpy_type

TakeBytes = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)


class LargeInputs(Mapping[str, Array]):
    """The inputs of a large call. Each is written out only when it is asked for, and may take gigabytes."""

    def __init__(self, listed: dict[str, Array], shapes: dict[str, list[int]]) -> None:
        self.listed = listed
        self._shapes = shapes

    def __getitem__(self, name: str) -> Array:
        array = self.listed[name]
        if array.size == 0 or array.ndim == 0:
            return array
        return np.pad(
            array, [(0, whole - own) for whole, own in zip(self._shapes[name], array.shape, strict=True)], "wrap"
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self.listed)

    def __len__(self) -> int:
        return len(self.listed)


@dataclass(frozen=True, eq=False)
class Case:
    """The inputs of one call, bit for bit."""

    path: Path
    operation: str
    format: str
    sizes: dict[str, int]
    inputs: Mapping[str, Array]
    """In declared order. A single number has no axes."""
    types: dict[str, str]
    strides: dict[str, int]
    """For each array with gaps, the elements from one entry of its first axis to the next.

    The key "x:1" is for axis 1 of x, and "x:bytes" gives the bytes of the records of which x is a field.
    """
    earlier_calls: tuple["Case", ...] = ()
    """The calls that the same process must make first, in this order, for this one to fail."""
    times: int = 1
    """How often an earlier call is made."""
    recurrence: Literal["repeats", "race", "after-earlier-call"] = "repeats"
    formula: str = field(default="", repr=False)


@default_float_mode()
def load_case(path: str | os.PathLike[str]) -> Case:
    """Reads a `.case.json` file of a formula. Raises UsageError if it is none."""
    path = Path(path).absolute()
    taken: list[bytearray] = []
    take = TakeBytes(lambda address, count: taken.append(bytearray(ctypes.string_at(address, count))))
    saved = _native.ask("ulpgate_read_case", path, take)
    cases: list[Case] = []
    for call in saved["calls"]:
        is_last = call is saved["calls"][-1]
        listed = {
            name: np.ndarray(array["shape"], numpy_type(array["element"]), taken.pop(0))
            for name, array in call["inputs"].items()
        }
        shapes = {name: array["whole_shape"] for name, array in call["inputs"].items()}
        is_large = any(list(listed[name].shape) != shapes[name] for name in listed)
        case = Case(
            path=path,
            operation=saved["operation"],
            format=saved["format"],
            sizes=call["sizes"],
            inputs=LargeInputs(listed, shapes) if is_large else listed,
            types={name: array["element"] for name, array in call["inputs"].items()},
            strides=call["strides"],
            earlier_calls=tuple(cases) if is_last else (),
            times=call["times"],
            recurrence=saved["recurrence"] if is_last else "repeats",
            formula=saved["formula"],
        )
        cases.append(case)
    return cases[-1]
