"""CUDA's math library, through a plug-in that nvcc builds in the current folder."""

import re
import shutil
import subprocess
from pathlib import Path

from survey.entry import BESSEL, GAMMA, PAIRS, Entry, Library, Promise, UnavailableError

FUNCTIONS_BY_ULPS = {
    1: ("expm1", "log", "log2", "log1p", "cbrt"),
    2: ("exp", "exp2", "exp10", "log10", "sin", "cos", "asin", "acos", "atan", "cosh", "tanh", "erf"),
    3: ("hypot", "atan2", "sinh", "asinh", "atanh"),
    4: ("tan", "acosh", "pow", "erfc"),
    5: ("tgamma",),
    6: ("lgamma",),
    9: BESSEL,
}
PROMISE = (
    "[A table of errors](https://docs.nvidia.com/cuda/cuda-c-programming-guide/#standard-functions) that were observed, "
    "and are not guaranteed. It counts from the correctly rounded result, so half an ulp is added here."
)
SOURCE = """
__global__ void each_{name}(size_t n, {parameters}) {{
  const size_t i = size_t{{blockIdx.x}} * blockDim.x + threadIdx.x;
  if (i < n) {output}[i] = {name}f({values});
}}
extern "C" {prototype} {{
  if (n > 0) each_{name}<<<(n + 255) / 256, 256, 0, stream>>>(n, {arrays});
  return cudaGetLastError();
}}
"""


def _promise(name: str, ulps: float) -> Promise:
    if name == "lgamma":
        return Promise(ulps, "outside -10.001 to -2.264", lambda miss: not -10.001 <= miss.inputs[0] <= -2.264)
    if name in BESSEL:
        return Promise(ulps, "for abs(x) < 8", lambda miss: abs(miss.inputs[0]) < 8)
    return Promise(ulps)


def _kernel(name: str) -> tuple[str, str]:
    """Its prototype and its source."""
    inputs, output = (PAIRS[name], "z") if name in PAIRS else (("x",), "y")
    parameters = ", ".join([*(f"const float *{one}" for one in inputs), f"float *{output}"])
    prototype = f"cudaError_t cuda_{name}f(size_t n, {parameters}, cudaStream_t stream)"
    values = ", ".join(f"{one}[i]" for one in inputs)
    arrays = ", ".join([*inputs, output])
    source = SOURCE.format(
        name=name, parameters=parameters, output=output, values=values, prototype=prototype, arrays=arrays
    )
    return prototype, source


def cuda() -> Library:
    if not (shutil.which("nvcc") and shutil.which("nvidia-smi")):
        raise UnavailableError("it needs nvcc and a GPU")
    entries = []
    sources = []
    for ulps, names in FUNCTIONS_BY_ULPS.items():
        for name in names:
            prototype, source = _kernel(name)
            sources.append(source)
            every_input = () if name in (*PAIRS, *GAMMA, *BESSEL) else ("--exhaustive",)
            options = ("--plugin", "./cuda_math.so", "--function", prototype, *every_input)
            promise, seconds = _promise(name, ulps + 0.5), 40 if every_input else 20
            entries.append(Entry(f"{name}f", f"math.{name}", "f32", promise, options, seconds=seconds))
    Path("cuda_math.cu").write_text("".join(sources))
    subprocess.run(
        ["nvcc", "-arch=native", "-shared", "-Xcompiler=-fPIC", "cuda_math.cu", "-o", "cuda_math.so"], check=True
    )
    version = re.findall(r", V(\S+)", subprocess.check_output(["nvcc", "--version"], text=True))[0]
    return Library("CUDA math", version, PROMISE, sorted(entries, key=lambda entry: entry.function))
