"""VOLK, the vector kernels of GNU Radio. Each is called by the name of one implementation, whatever the processor."""

from survey.entry import NO_PROMISE, Entry, Library
from survey.native import require_avx2, version_of

FILE = "libvolk.so"
# The best that a processor with AVX2 has, for arrays that need not be aligned.
IMPLEMENTATIONS = {
    **dict.fromkeys(("sin", "cos", "tan", "asin", "acos", "atan", "log2"), "u_avx2_fma"),
    "exp": "u_sse2",
    "tanh": "u_avx_fma",
    "sqrt": "u_avx2",
}
SUMS = {
    "32f_x2_dot_prod_32f": ("blas.dot", "float *result, const float *x, const float *y", "u_avx2_fma"),
    "32f_accumulator_s32f": ("array.sum", "float *result, const float *x", "u_avx"),
}
METHOD = (
    "Each row names the implementation that was judged, the best for a processor with AVX2. VOLK's functions are fast "
    "approximations, so a miss of 4 ulps is no surprise: look at the size of each error. Most of them leave the last "
    "n mod 8 values to scalar code. `log2` is documented to give ±127 in place of an infinity."
)
# What was seen by calling that version directly.
NOTES = {
    "3.3.0": " The scalar code of `tanh` stops advancing through its input once it meets a value beyond ±4.97, so "
    "[5, 0, -1] gives [1, 1, 1]. The AVX2 `sin` of VOLK 2.5.2 gave the wrong sign, as `tan` still does."
}


def _entry(kernel: str, formula: str, arrays: str, implementation: str) -> Entry:
    prototype = f'void volk_{kernel}_manual({arrays}, unsigned int n, const char *name = "{implementation}")'
    return Entry(f"{kernel}.{implementation}", formula, "f32", options=("--plugin", FILE, "--function", prototype))


def volk() -> Library:
    require_avx2()
    entries = [
        _entry(f"32f_{name}_32f", f"math.{name}", "float *y, const float *x", implementation)
        for name, implementation in IMPLEMENTATIONS.items()
    ]
    entries += [_entry(kernel, *rest) for kernel, rest in SUMS.items()]
    version = version_of(FILE)
    return Library("VOLK", version, NO_PROMISE, entries, METHOD + NOTES.get(version, ""))
