"""The keywords' names and types, and the checks that only Python can make of them."""

import difflib
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, TypedDict, cast

import numpy as np

from ulpgate._errors import UsageError

File = str | os.PathLike[str]
Effort = Literal["quick", "standard", "deep"]
Arrays = Literal["numpy", "torch", "jax", "cupy"]


class TraceOptions(TypedDict, total=False):
    like: Any
    backward: bool | str | Collection[str]
    require: str | Sequence[str]
    axes: Mapping[str, str | Sequence[str]]


class KernelOptions(TypedDict, total=False):
    scratch: bool | str | Collection[str]
    arrays: Arrays
    device: str
    types: Mapping[str, str]
    name: str
    budget: float
    timeout: float
    compile_timeout: float
    autotune: Literal["all", "fastest"]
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
    compensated: bool
    compute: str
    operands: str
    accumulate: str


class ReplayOptions(KernelOptions, total=False):
    reference: Callable[..., object]
    like: Any


class Options(KernelOptions, TraceOptions, total=False):
    format: str
    effort: Effort
    exhaustive: bool
    seed: int
    strides: bool | Collection[str]
    row_strides: bool | Collection[str]
    constants: Mapping[str, float]
    sizes: Mapping[str, int | tuple[int, int | None]]
    at: Mapping[str, int] | Sequence[Mapping[str, int]]
    time_limit: float
    shapes: int | Literal["all"]
    threads: int
    inputs: File
    baseline: File
    against: Callable[..., object]
    factor: float
    shard: str


class BenchOptions(KernelOptions, TraceOptions, total=False):
    format: str
    constants: Mapping[str, float]
    at: Mapping[str, int] | Sequence[Mapping[str, int]]
    peers: Mapping[str, Callable[..., object]]
    repetitions: int
    seconds: float
    warm_cache: bool
    baseline: File


REFERENCE_KEYWORDS = (*TraceOptions.__annotations__, "scratch")
FRAMEWORKS = ("numpy", "torch", "jax", "cupy")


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


def has_strides(options: Options) -> bool:
    return bool(options.get("strides") or options.get("row_strides"))


def known(given: Mapping[str, object], kind: type) -> Options:
    """Refuses what is unknown, and leaves out what is None."""
    keys = kind.__annotations__
    for key in given.keys() - keys.keys():
        nearest = "".join(f"; did you mean '{name}'?" for name in difflib.get_close_matches(key, keys, 1))
        raise TypeError(f"unexpected keyword argument '{key}'{nearest}")
    plain = {key: value if key == "like" else _without_numpy(value) for key, value in given.items()}
    return cast(Options, {key: value for key, value in plain.items() if value is not None})


def checked(given: Mapping[str, object], kind: type) -> Options:
    """Also refuses what cannot work, and names the device."""
    options = known(given, kind)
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
    if (has_strides(options) or options.get("negative_strides")) and arrays == "jax":
        raise UsageError("JAX's arrays have no strides")
    if options.get("negative_strides") and arrays == "torch":
        raise UsageError("PyTorch's tensors have no negative strides")
    if options.get("autotune", "all") not in ("all", "fastest"):
        raise UsageError(f"autotune must be 'all' or 'fastest', and got {options['autotune']!r}")
    shapes = options.get("shapes", "all")
    if shapes != "all" and not (isinstance(shapes, int) and shapes > 0):
        raise UsageError(f"shapes must be a positive number or 'all', and got {shapes!r}")
    return options
