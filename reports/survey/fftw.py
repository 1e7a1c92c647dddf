"""FFTW's transforms, through a plug-in that is built in the current folder and makes a plan for each call."""

import ctypes
import subprocess
from pathlib import Path

from survey.entry import NO_PROMISE, Entry, Library
from survey.native import load

# Each format's prefix and C type.
NAMES = {"f64": ("fftw", "double"), "f32": ("fftwf", "float")}
# FFTW_ESTIMATE plans without touching the arrays, and so gives the same plan each time.
SOURCE = """
{prototype} {{
  {prefix}_plan plan = {prefix}_plan_{planner}(n, (void *)x, (void *)y, {direction}FFTW_ESTIMATE);
  if (!plan) return 1;
  {prefix}_execute(plan);
  {prefix}_destroy_plan(plan);
  return 0;
}}
"""
PLANNERS = {"dft_1d": ("signal.fft", " _Complex", "FFTW_FORWARD, "), "dft_r2c_1d": ("signal.rfft", "", "")}
# A power of two, a second of sound, and a prime.
LENGTHS = (2**20, 44100, 100003)
METHOD = (
    "These are its forward transforms of complex and of real numbers, with `FFTW_ESTIMATE`. Beside the sweep's own "
    "lengths, each is judged at 1,048,576, 44,100 and the prime 100,003."
)


def fftw() -> Library:
    version = ctypes.string_at(ctypes.addressof(ctypes.c_char.in_dll(load("libfftw3.so.3"), "fftw_version")))
    entries, sources = [], ["#include <fftw3.h>\n"]
    for planner, (formula, kind, direction) in PLANNERS.items():
        for one, (prefix, real) in NAMES.items():
            prototype = f"int judged_{prefix}_{planner}(int n, const {real}{kind} *x, {real} _Complex *y)"
            sources.append(SOURCE.format(prototype=prototype, prefix=prefix, planner=planner, direction=direction))
            options = ("--plugin", "./fftw.so", "--function", prototype, *(f"--at=n={n}" for n in LENGTHS))
            entries.append(Entry(f"{prefix}_plan_{planner}", formula, one, options=options, effort="quick"))
    Path("fftw.c").write_text("".join(sources))
    subprocess.run(["cc", "-shared", "-fPIC", "fftw.c", "-o", "fftw.so", "-lfftw3", "-lfftw3f"], check=True)
    return Library("FFTW", version.decode().split("-")[1], NO_PROMISE, entries, METHOD)
