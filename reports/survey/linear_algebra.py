"""OpenBLAS, and the LAPACK that comes with it, which the gate calls by their standard names."""

import ctypes

from survey.entry import FORMATS, NO_PROMISE, Entry, Library
from survey.native import load

FILE = "libopenblas.so.0"
LETTERS = dict(zip(FORMATS, "ds", strict=True))
PRODUCTION_SHAPES = {
    **dict.fromkeys(("asum", "axpy", "dot", "nrm2", "scal"), "n=16777216"),
    **dict.fromkeys(("gemv", "gemv_t"), "m=4096,n=4096"),
    **dict.fromkeys(("gemm", "gemm_nt", "gemm_tn"), "m=2048,n=2048,k=2048"),
}
ROUTINES = {
    "potrf": ("cholesky", "n=512"),
    "getrf": ("lu", "m=512,n=512"),
    "geqrf": ("qr", "m=512,n=512"),
    "gesv": ("solve", "n=512,k=64"),
    "trtrs": ("triangular_solve", "n=512,k=64"),
    "syevd": ("eigh", "n=512"),
}


def _version() -> str:
    configuration = load(FILE).openblas_get_config
    configuration.restype = ctypes.c_char_p
    return str(configuration().decode().split()[1])


def openblas() -> Library:
    entries = [
        Entry(letter + name, f"blas.{name}", one, options=("--plugin", FILE, "--at", shape), effort="quick")
        for name, shape in PRODUCTION_SHAPES.items()
        for one, letter in LETTERS.items()
    ]
    return Library("OpenBLAS", _version(), NO_PROMISE, entries, "These are its real routines, on one thread.")


def lapack() -> Library:
    parts = [ctypes.c_int() for _ in range(3)]
    load(FILE).ilaver_(*map(ctypes.byref, parts))
    entries = [
        Entry(
            letter + name,
            f"linalg.{formula}",
            one,
            effort="quick",
            options=("--plugin", FILE, "--function", f"{letter}{name}_", "--at", shape),
        )
        for name, (formula, shape) in ROUTINES.items()
        for one, letter in LETTERS.items()
    ]
    method = (
        "Each routine is judged by [the equations that its outputs must satisfy](../../../docs/reference/ensure.md), on "
        "one thread. OpenBLAS has its own code for some of them. `syevr` is on [SciPy's page](scipy.md)."
    )
    version = f"{'.'.join(str(part.value) for part in parts)} in OpenBLAS {_version()}"
    return Library("LAPACK", version, "None in numbers.", entries, method)
