"""Judges a numerical kernel against a high-precision reference, on the inputs that break kernels."""

from ulpgate._api import assert_accurate, bench, formula_of, replay, verify
from ulpgate._bench import Timings
from ulpgate._case import Case, load_case
from ulpgate._errors import UsageError
from ulpgate._operators import watch_registrations as _watch_registrations
from ulpgate._report import AccuracyError, Cause, Finding, Report, SafeRange
from ulpgate._timing import Timing

__all__ = [
    "AccuracyError",
    "Case",
    "Cause",
    "Finding",
    "Report",
    "SafeRange",
    "Timing",
    "Timings",
    "UsageError",
    "assert_accurate",
    "bench",
    "formula_of",
    "load_case",
    "replay",
    "verify",
]

_watch_registrations()
