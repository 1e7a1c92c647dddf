"""Counts GSL's special functions that have a relative error over 1e-3: python -m survey.gsl [NAME ...].

The gate finds the inputs, at quick effort. One counts if GSL reports success there, and mpmath confirms the error.
"""

import ctypes
import json
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mpmath as mp

import ulpgate

FORMULAS = dict(
    line.split(maxsplit=1) for line in Path(__file__).with_name("gsl_formulas.txt").read_text().splitlines()[1:]
)
LARGE_ERROR = 1e-3
# So many ulps are more than that, wherever a value lies in its binade.
TERMS = f"\nrequire 2^-100 <= abs(x) <= 2^40\nmeasure ulps\nbudget {LARGE_ERROR * 2**53}"
# A formula that states another function than GSL's would fail everywhere, and so here.
PLAIN_INPUT = 0.8125
# Enough for what cancels in these formulas at 2^-100.
BITS = 800

SOURCE = """
int status_of_{name}(double x) {{ gsl_sf_result r; return gsl_sf_{name}_e(x, {mode}&r); }}
double judged_{name}(double x) {{ gsl_sf_result r; gsl_sf_{name}_e(x, {mode}&r); return r.val; }}
"""
PREAMBLE = """
#include <gsl/gsl_errno.h>
#include <gsl/gsl_sf.h>
__attribute__((constructor)) static void keep_going(void) { gsl_set_error_handler_off(); }
"""

# The others have the same name in mpmath.
IN_MPMATH: dict[str, Callable[..., Any]] = {
    "airy_ai": mp.airyai,
    "airy_bi": mp.airybi,
    "airy_ai_prime": lambda x: mp.airyai(x, 1),
    "airy_bi_prime": lambda x: mp.airybi(x, 1),
    "choose": lambda condition, a, b: a if condition else b,
    "clausen": lambda x: mp.polylog(2, mp.expj(x)).imag,
    "dilog": lambda x: mp.polylog(2, x),
    "erfcx": lambda x: mp.erfc(x) * mp.exp(x * x),
    "i0": lambda x: mp.besseli(0, x),
    "i1": lambda x: mp.besseli(1, x),
    "i0e": lambda x: mp.besseli(0, x) / mp.exp(abs(x)),
    "i1e": lambda x: mp.besseli(1, x) / mp.exp(abs(x)),
    "k0": lambda x: mp.besselk(0, x),
    "k1": lambda x: mp.besselk(1, x),
    "k0e": lambda x: mp.besselk(0, x) * mp.exp(x),
    "k1e": lambda x: mp.besselk(1, x) * mp.exp(x),
    "lambertw_m1": lambda x: mp.lambertw(x, -1),
    "lgamma": mp.loggamma,
    "tgamma": mp.gamma,
    "trigamma": lambda x: mp.psi(1, x) if x > 0 else (mp.pi / mp.sinpi(x)) ** 2 - mp.psi(1, 1 - x),
    "y0": lambda x: mp.bessely(0, x),
    "y1": lambda x: mp.bessely(1, x),
}


def exact_value(name: str, x: float) -> Any:
    """The function's formula, read as Python."""
    text = FORMULAS[name].removeprefix("y = ").partition(";")[0].replace("^", "**").replace("if(", "choose(")
    with mp.workprec(BITS):
        return mp.re(eval(re.sub(r"\b\d[\d.]*", r"mpf('\g<0>')", text), {**vars(mp), **IN_MPMATH, "x": mp.mpf(x)}))


def build_plugin(folder: Path) -> Path:
    sources = [
        SOURCE.format(name=name, mode="GSL_PREC_DOUBLE, " if name.startswith(("airy", "ellint")) else "")
        for name in FORMULAS
    ]
    (folder / "gsl.c").write_text(PREAMBLE + "".join(sources))
    subprocess.run(
        ["cc", "-shared", "-fPIC", "gsl.c", "-o", "gsl.so", "-lgsl", "-lgslcblas", "-lm"], cwd=folder, check=True
    )
    return folder / "gsl.so"


def error_at(plugin: Path, name: str, x: float) -> float:
    """0 where GSL reports a failure, or the value is no normal double."""
    library = ctypes.CDLL(str(plugin))
    if getattr(library, f"status_of_{name}")(ctypes.c_double(x)) != 0:
        return 0
    function = getattr(library, f"judged_{name}")
    function.restype = ctypes.c_double
    try:
        got, exact = function(ctypes.c_double(x)), exact_value(name, x)
    except (ValueError, ZeroDivisionError):  # At a pole.
        return 0
    if not sys.float_info.min <= abs(exact) <= sys.float_info.max:
        return 0
    return float(abs(got / exact - 1)) if math.isfinite(got) else math.inf


def worst_error(plugin: Path, name: str) -> tuple[str, float, float]:
    """The gate's verdict, and the largest error that mpmath finds at its findings, with the input."""
    if error_at(plugin, name, PLAIN_INPUT) > 1e-9:
        raise ValueError(f"the formula of {name} is not GSL's function")
    out = plugin.with_name(name)
    command = [sys.executable, "-m", "ulpgate", "verify", "--formula", FORMULAS[name] + TERMS, "--effort", "quick"]
    options = ["--plugin", str(plugin), "--function", f"double judged_{name}(double x)", "--out", str(out)]
    subprocess.run([*command, *options], stdout=subprocess.DEVNULL)
    (result,) = json.loads((out / "report.json").read_bytes())["results"]
    cases = {finding["case"] for finding in result["findings"] if finding["case"]}
    inputs = {x for case in cases for x in ulpgate.load_case(out / case).inputs["x"].ravel().tolist()}
    return result["status"], *max(((error_at(plugin, name, x), x) for x in inputs), default=(0, math.nan))


def main() -> None:
    names = sys.argv[1:] or list(FORMULAS)
    count = 0
    with tempfile.TemporaryDirectory() as folder:
        plugin = build_plugin(Path(folder))
        for name in names:
            status, error, x = worst_error(plugin, name)
            count += error > LARGE_ERROR
            print(f"{name:22}{status:14}" + (f"{error:.2g} at {x!r}" if error > LARGE_ERROR else ""), flush=True)
    print(f"{count} of {len(names)} have a relative error over {LARGE_ERROR:g}")


if __name__ == "__main__":
    main()
