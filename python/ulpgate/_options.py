"""The keywords, and what each becomes: an option of the program, or an entry of the kernel's file."""

import difflib
import json
import math
import os
import re
import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, TypedDict, cast

import numpy as np

from ulpgate._errors import UsageError

File = str | os.PathLike[str]
Effort = Literal["quick", "standard", "deep"]
Arrays = Literal["numpy", "torch", "jax", "cupy"]


class ReplayOptions(TypedDict, total=False):
    arrays: Arrays
    device: str
    types: Mapping[str, str]
    name: str
    budget: float
    timeout: float
    compile_timeout: float
    config: File
    out: File
    label: str
    machine: str
    in_place: Mapping[str, str]
    alignment: int
    padding: int
    padding_value: float
    negative_strides: bool
    int_offsets: bool
    flushes_subnormals: bool
    invariant: bool
    unordered: bool


class Options(ReplayOptions, total=False):
    format: str
    compute: str
    effort: Effort
    exhaustive: bool
    seed: int
    strides: bool | Collection[str]
    constants: Mapping[str, float]
    sizes: Mapping[str, int | tuple[int, int | None]]
    shapes: int | Literal["all"]
    threads: int
    inputs: File
    baseline: File
    against: Callable[..., object]
    factor: float
    shard: str


PROGRAM_OPTIONS = "format effort seed budget timeout config out label machine threads inputs baseline factor shard"
CONTRACT_KEYS = (
    "in_place alignment padding padding_value negative_strides int_offsets flushes_subnormals invariant unordered"
)
FRAMEWORKS = ("numpy", "torch", "jax", "cupy")
COMPILING_FRAMEWORKS = ("torch", "jax")
MOST_SHAPES = {"quick": 32, "standard": 128, "deep": 512}
MOST_NUMPY_WORKERS = 4


def _without_numpy(value: object) -> object:
    """NumPy's numbers and arrays as Python's, at any depth."""
    if isinstance(value, np.floating):
        # A long double has no Python type of its own.
        return float(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return {_without_numpy(key): _without_numpy(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        entries = map(_without_numpy, value)
        return list(entries) if isinstance(value, list) else tuple(entries)
    return value


def checked(given: Mapping[str, object], kind: type) -> Options:
    """Refuses what is unknown or cannot work, leaves out what is None, and names the device."""
    known = kind.__annotations__
    for key in given.keys() - known.keys():
        nearest = "".join(f"; did you mean '{name}'?" for name in difflib.get_close_matches(key, known, 1))
        raise TypeError(f"unexpected keyword argument '{key}'{nearest}")
    options = cast(Options, {key: _without_numpy(value) for key, value in given.items() if value is not None})
    arrays = options.get("arrays", "numpy")
    if arrays not in FRAMEWORKS:
        raise UsageError(f"arrays must be one of {', '.join(FRAMEWORKS)}, and got {arrays!r}")
    if "device" in options or arrays == "cupy":
        options["device"] = str(options.get("device", "cuda"))
    device = options.get("device", "cpu")
    if not re.fullmatch(r"cpu|cuda(:\d+)?", device):
        raise UsageError(f"device must be cpu, cuda or cuda:N, and got {device!r}")
    if arrays == ("cupy" if device == "cpu" else "numpy"):
        raise UsageError(f"{arrays} has no arrays on {device}; see the keyword 'arrays'")
    if (options.get("strides") or options.get("negative_strides")) and arrays == "jax":
        raise UsageError("JAX's arrays have no strides")
    if options.get("negative_strides") and arrays == "torch":
        raise UsageError("PyTorch's tensors have no negative strides")
    shapes = options.get("shapes", "all")
    if shapes != "all" and not (isinstance(shapes, int) and shapes > 0):
        raise UsageError(f"shapes must be a positive number or 'all', and got {shapes!r}")
    return options


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_toml(entry)}" for key, entry in value.items()) + "}"
    return json.dumps(value) if isinstance(value, bool | str) else str(value)


def program_options(options: Options) -> list[str]:
    words = ["--exhaustive"] if options.get("exhaustive") else []
    for key, value in options.items():
        if key in PROGRAM_OPTIONS.split():
            words += [f"--{key}", os.fspath(value) if isinstance(value, os.PathLike) else str(value)]
        elif key in CONTRACT_KEYS.split():
            words += ["--contract", f"{key}={_toml(value)}"]
    return words


def _most_workers(options: Options) -> int:
    """Each imports its framework and compiles every shape for itself, and a quick sweep ends before a second starts."""
    is_worth_more = options.get("arrays", "numpy") == "numpy" and options.get("effort") != "quick"
    return MOST_NUMPY_WORKERS if is_worth_more else 1


def _most_shapes(options: Options) -> int:
    compiles = options.get("arrays") in COMPILING_FRAMEWORKS
    shapes = options.get("shapes", MOST_SHAPES.get(options.get("effort", "standard"), 0) if compiles else "all")
    return 0 if shapes == "all" else shapes


def _size_entry(name: str, given: int | tuple[int, int | None]) -> dict[str, Any]:
    match given if isinstance(given, tuple | list) else (given, given):
        case int(least), None if least >= 0:
            return {"name": name, "least": least}
        case int(least), int(most) if 0 <= least <= most:
            return {"name": name, "least": least, "most": most}
    raise UsageError(f"the size {name} must be a whole number, or the least and the most, and got {given!r}")


def _constant(name: str, given: float) -> float:
    value = float(given)
    if not math.isfinite(value) or (isinstance(given, int) and value != given):
        raise UsageError(f"the constant {name} must be a finite number that a double holds, and got {given!r}")
    return value


def kernel_description(options: Options) -> dict[str, Any]:
    """The record PythonKernel of python_kernel.hpp."""
    strides = options.get("strides", False)
    strided = [] if isinstance(strides, bool) else [strides] if isinstance(strides, str) else list(strides)
    types, constants = options.get("types", {}), options.get("constants", {})
    # The worker must find what this process finds, this package included.
    path = [os.path.abspath(folder) for folder in sys.path]
    start = f"import sys; sys.path[:] = {path!r}; from ulpgate._worker import main; main()"
    return {
        "format": 1,
        "command": [sys.executable, "-c", start],
        "client": os.getpid(),
        "most_workers": _most_workers(options),
        "most_shapes": _most_shapes(options),
        "is_strided": strides is True,
        "compute": options.get("compute", ""),
        "arrays": [
            {
                "name": name,
                "type": types.get(name, ""),
                "is_strided": name in strided,
                "is_fixed": name in constants,
                "value": _constant(name, constants.get(name, 0)),
            }
            for name in dict.fromkeys([*strided, *types, *constants])
        ],
        "sizes": [_size_entry(name, given) for name, given in options.get("sizes", {}).items()],
    }
