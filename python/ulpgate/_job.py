"""Translates the keywords for the ulpgate program: into a job, and into what a prototype would say of the kernel."""

import math
import os
import sys
from collections.abc import Collection, Mapping
from typing import Any

from ulpgate._errors import UsageError
from ulpgate._options import Options

# Every other keyword goes into the job under its own name, where the program checks it.
KERNEL_KEYWORDS = {
    *("arrays", "device", "compile_timeout", "autotune", "types"),
    *("strides", "row_strides", "constants", "sizes", "shapes"),
}
# JAX compiles for each shape even without `jit`. Of a PyTorch kernel, the program has to find that out.
COMPILING_FRAMEWORKS = ("torch", "jax")
MOST_SHAPES = {"quick": 32, "standard": 128, "deep": 512}
MOST_NUMPY_WORKERS = 4


def _for_json(value: object) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    # A file's name need not be UTF-8.
    return {"bytes": list(os.fsencode(value))} if isinstance(value, os.PathLike) else value


def _shapes(at: object) -> list[str]:
    """As --at spells them."""
    shapes: list[Any] = list(at) if isinstance(at, list | tuple) else [at]
    if not all(isinstance(shape, Mapping) for shape in shapes):
        raise UsageError(f"at takes the sizes by name, as in [{{'n': 4096}}], and got {at!r}")
    return [",".join(f"{name}={value}" for name, value in shape.items()) for shape in shapes]


def job_record(options: Options, files: dict[str, object]) -> dict[str, object]:
    """The record Job of cli/support/job.hpp. `files` names the subject, the kernels' files and the output folder."""
    keywords = {key: value for key, value in options.items() if key not in KERNEL_KEYWORDS and key != "name"}
    if "at" in options:
        keywords["at"] = _shapes(options["at"])
    return {key: _for_json(value) for key, value in (keywords | files).items()}


def _most_workers(options: Options) -> int:
    """Each imports its framework and compiles every shape for itself, and a quick sweep ends before a second starts."""
    is_worth_more = options.get("arrays", "numpy") == "numpy" and options.get("effort") != "quick"
    return MOST_NUMPY_WORKERS if is_worth_more else 1


def _most_shapes(options: Options) -> int:
    compiles = options.get("arrays") in COMPILING_FRAMEWORKS and "inputs" not in options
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


def _names(given: bool | Collection[str]) -> list[str]:
    return [] if isinstance(given, bool) else [given] if isinstance(given, str) else list(given)


def kernel_record(options: Options) -> dict[str, Any]:
    """The record PythonKernel of cli/support/python_kernel.cpp."""
    strides, row_strides = options.get("strides", False), options.get("row_strides", False)
    strided, with_row_gaps = _names(strides), _names(row_strides)
    types, constants = options.get("types", {}), options.get("constants", {})
    # The job has it too, and there the program refuses a wrong one.
    timeout = options.get("timeout")
    # The worker must find what this process finds, this package included.
    path = [os.path.abspath(folder) for folder in sys.path]
    start = f"import sys; sys.path[:] = {path!r}; from ulpgate._worker import main; main()"
    return {
        "format": 1,
        "command": [sys.executable, "-c", start],
        "client": os.getpid(),
        "most_workers": _most_workers(options),
        "most_shapes": _most_shapes(options),
        "probes_compiling": options.get("arrays") == "torch" and "shapes" not in options,
        **({"timeout": timeout} if isinstance(timeout, int | float) and 0 < timeout < math.inf else {}),
        "is_strided": strides is True,
        "has_row_gaps": row_strides is True,
        "has_byte_steps": options.get("arrays", "numpy") == "numpy",
        "is_on_gpu": options.get("device", "cpu") != "cpu",
        "arrays": [
            {
                "name": name,
                "type": types.get(name, ""),
                "is_strided": name in strided,
                "has_row_gaps": name in with_row_gaps,
                "is_fixed": name in constants,
                "value": _constant(name, constants.get(name, 0)),
            }
            for name in dict.fromkeys([*strided, *with_row_gaps, *types, *constants])
        ],
        "sizes": [_size_entry(name, given) for name, given in options.get("sizes", {}).items()],
    }
