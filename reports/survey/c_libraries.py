"""The libraries of C's elementary functions: glibc, its libmvec, and SLEEF."""

import math
import platform
from collections.abc import Callable

from survey import glibc_reduction
from survey.entry import BESSEL, ELEMENTARY, FORMATS, GAMMA, PAIRS, Entry, Library, Miss, Promise
from survey.native import load, require_avx2, version_of

SUFFIX = {"f64": "", "f32": "f"}
AVX2_TYPE = {"f64": "__m256d", "f32": "__m256"}
AVX2_LANES = {"f64": 4, "f32": 8}


def _vector_entry(plugin: str, symbol: str, name: str, number_format: str, promise: Promise) -> Entry:
    require_avx2()
    vector = AVX2_TYPE[number_format]
    parameters = ", ".join(f"{vector} {one}" for one in PAIRS.get(name, ("x",)))
    options = ("--plugin", plugin, "--function", f"{vector} {symbol}({parameters})")
    return Entry(symbol, f"math.{name}", number_format, promise, options)


def glibc() -> Library:
    promise = (
        "[Its goal](https://sourceware.org/glibc/manual/2.39/html_node/Errors-in-Math-Functions.html) is a few ulps, "
        "and its own tests accept no more than 9. It says that some functions have bugs, and miss that goal."
    )
    entries = [
        Entry(name + SUFFIX[one], f"math.{name}", one, Promise(9), ("--plugin", "libm.so.6"))
        for name in (*ELEMENTARY, *GAMMA, *BESSEL)
        for one in FORMATS
    ]
    return Library("glibc", platform.libc_ver()[1], promise, entries, glibc_reduction.explanation())


def libmvec() -> Library:
    library = load("libmvec.so.1")
    entries = []
    for name in ELEMENTARY:
        for one in FORMATS:
            symbol = f"_ZGVdN{AVX2_LANES[one]}{'vv' if name in PAIRS else 'v'}_{name}{SUFFIX[one]}"
            if hasattr(library, symbol):
                entries.append(_vector_entry("libmvec.so.1", symbol, name, one, Promise(4)))
    promise = "[4 ulps](https://sourceware.org/glibc/wiki/libmvec), as tested on random samples. These are the functions for AVX2."
    return Library("libmvec", platform.libc_ver()[1], promise, entries)


def _sleef_promise(name: str, number_format: str, ulps: float) -> Promise:
    is_double = number_format == "f64"

    def up_to(in_f64: float, in_f32: float, bound: float = ulps) -> Promise:
        most = in_f64 if is_double else in_f32
        return Promise(bound, f"for abs(x) <= {most:g}", lambda miss: abs(miss.inputs[0]) <= most)

    def is_off_by(least: float) -> Callable[[Miss], bool]:
        return lambda miss: not abs(miss.got - miss.exact) <= least

    smallest_normal = math.ldexp(1, -1022 if is_double else -126)
    if name in ("sinh", "cosh"):
        return up_to(709, 88.5 if ulps == 1 else 88)
    if name in ("asinh", "acosh"):
        return up_to(1.34e154, 1.84e19, 1 if is_double else 1.001)
    if name in ("tanh", "atanh") and ulps == 1 and not is_double:
        return Promise(1.0001)
    if name == "exp10" and ulps == 1:
        return Promise(1.09)
    if name == "erfc" or (name == "atan2" and ulps == 1):
        bound = 2.5 if name == "erfc" and is_double else ulps
        return Promise(bound, "or the smallest normal number", is_off_by(smallest_normal))
    if name == "lgamma":
        most = 2e305 if is_double else 4e36
        return Promise(ulps, f"for 0 < x <= {most:g}", lambda miss: 0 < miss.inputs[0] <= most)
    return Promise(ulps)


def sleef() -> Library:
    library = load("libsleef.so.3")
    entries = []
    for name in (*ELEMENTARY, *GAMMA):
        for mark, ulps in (("u05", 0.5001), ("u10", 1), ("u15", 1.5), ("u35", 3.5)):
            for one in FORMATS:
                symbol = f"Sleef_{name}{SUFFIX[one] or 'd'}{AVX2_LANES[one]}_{mark}avx2"
                if hasattr(library, symbol):
                    entries.append(_vector_entry("libsleef.so.3", symbol, name, one, _sleef_promise(name, one, ulps)))
    version = version_of("libsleef.so.3")
    promise = "[A bound for each function](https://sleef.org/purec.xhtml), some over a stated range."
    return Library("SLEEF", version, promise, entries)
