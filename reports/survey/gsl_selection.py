"""The survey's page on GSL: widely used special functions, with the formulas and the plug-in of gsl.py."""

import ctypes
import functools
from pathlib import Path

from survey.entry import Entry, Formula, Library, Miss
from survey.gsl import FORMULAS, build_plugin, exact_value
from survey.native import load

FUNCTIONS = (
    *("erf", "erfc", "gamma", "lngamma", "psi", "expint_E1", "Si", "dilog", "lambert_W0"),
    *("bessel_J0", "bessel_I0", "bessel_K0", "expm1", "log_1plusx"),
)
PROMISE = "None, but each function returns a status and an estimate of its own error."
METHOD = (
    "The plug-in `gsl.so` of `reports/survey/gsl.py` calls each function's `_e` form with the error handler off. "
    "[The figures](../../../docs/figures.md#gsls-special-functions) count the large errors in 88 functions."
)


def _own_estimate(name: str, miss: Miss) -> str:
    library, result = load("libgsl.so"), (ctypes.c_double * 2)()
    library.gsl_set_error_handler_off()
    if getattr(library, f"gsl_sf_{name}_e")(ctypes.c_double(miss.inputs[0]), result) != 0:
        return "GSL's status reports the failure."
    return f"GSL reports success, and estimates its error at {result[1]:.2g}."


def gsl() -> Library:
    version = ctypes.c_char_p.in_dll(load("libgsl.so"), "gsl_version").value or b""
    build_plugin(Path.cwd())
    entries = []
    for name in FUNCTIONS:
        formula = Formula(FORMULAS[name], functools.partial(exact_value, name), functools.partial(_own_estimate, name))
        options = ("--plugin", "./gsl.so", "--function", f"double judged_{name}(double x)")
        entries.append(Entry(f"gsl_sf_{name}", formula, "f64", options=options, effort="quick"))
    return Library("GSL", version.decode(), PROMISE, entries, METHOD)
