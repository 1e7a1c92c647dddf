"""Reads a case file into arrays."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ulpgate import _native
from ulpgate._errors import UsageError
from ulpgate._float_mode import default_float_mode
from ulpgate._formats import Array, is_integer, numpy_type

_NAN = re.compile(r"(?P<minus>-?)nan(?:\((?P<fraction>0x[0-9a-f]+)\))?")


@dataclass(frozen=True, eq=False)
class Case:
    """The inputs of one call, bit for bit."""

    path: Path
    operation: str
    format: str
    sizes: dict[str, int]
    inputs: dict[str, Array]
    """In declared order. A single number has no axes."""
    types: dict[str, str]
    strides: dict[str, int]
    """For each array with gaps, the elements from one entry of its first axis to the next."""
    earlier_calls: tuple["Case", ...] = ()
    """The calls that the same process must make first, in this order, for this one to fail."""
    times: int = 1
    """How often an earlier call is made."""
    recurrence: Literal["repeats", "race", "after-earlier-call"] = "repeats"


def _parse(text: str, element: str) -> float:
    if is_integer(element):
        return int(text)
    return float.fromhex(text) if "x" in text.lower() else float(text)


def _array(texts: list[str], element: str) -> Array:
    """A NaN is set by its bits, since a conversion would lose its payload."""
    nans = {i: found for i, text in enumerate(texts) if (found := _NAN.fullmatch(text)) and not is_integer(element)}
    values = np.array(
        [np.nan if i in nans else _parse(text, element) for i, text in enumerate(texts)], numpy_type(element)
    )
    bits = values.view(f"u{values.itemsize}")
    sign = 1 << (8 * values.itemsize - 1)
    for i, found in nans.items():
        if found["fraction"]:
            bits[i] = int(np.array(np.inf, values.dtype).view(bits.dtype)) | int(found["fraction"], 16)
        elif values.itemsize < 4:
            bits[i] = sign - 1
        bits[i] = int(bits[i]) | (sign if found["minus"] else 0)
    return values


def _read_call(path: Path, saved: dict[str, Any], shapes: dict[str, list[int]], earlier: tuple[Case, ...]) -> Case:
    listed = {array["name"]: array for array in saved["inputs"]}
    inputs = {}
    for name, shape in shapes.items():
        try:
            element = listed[name]["element"]
            values = _array(listed[name]["values"], element)
            # A long call lists only the first round of its repeating items.
            inputs[name] = np.resize(values, shape) if saved.get("period") else values.reshape(shape)
        except (KeyError, ValueError, OverflowError) as error:
            raise UsageError(f"{path}: the input {name} is missing or damaged") from error
    return Case(
        path=path,
        operation=saved["operation"],
        format=saved["number_format"],
        sizes={size["name"]: size["value"] for size in saved.get("sizes", [])} or {"n": saved["n"]},
        inputs=inputs,
        types={name: listed[name]["element"] for name in shapes},
        strides={stride["name"]: stride["value"] for stride in saved.get("strides", [])},
        earlier_calls=earlier,
        times=saved.get("times", 1),
        recurrence=saved.get("recurrence", "repeats"),
    )


@default_float_mode()
def load_case(path: str | os.PathLike[str]) -> Case:
    """Reads a `.case.json` file of a formula. Raises UsageError if it is none."""
    path = Path(path).absolute()
    *earlier_shapes, shapes = _native.ask("ulpgate_input_shapes", path)
    saved = json.loads(path.read_bytes())
    earlier = zip(saved.get("earlier_calls", []), earlier_shapes, strict=True)
    try:
        return _read_call(path, saved, shapes, tuple(_read_call(path, call, own, ()) for call, own in earlier))
    except KeyError as error:
        raise UsageError(f"{path}: the key {error} is missing") from error
