"""Kernels that several tests use."""

import subprocess
import sys
from pathlib import Path

import numpy as np

import ulpgate

DOUBLE = "y = 2 * x"


def quick(kernel, formula, **options):
    return ulpgate.verify(kernel, formula, effort="quick", **options)


def kinds(report):
    return {finding.kind for finding in report.findings}


def softmax(x, start=-np.inf):
    wide = x.astype(np.float32)
    weights = np.exp(wide - wide.max(axis=1, keepdims=True, initial=start))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(x.dtype)


def softmax_from_zero(x):
    return softmax(x, start=0)


def on_one_case(kernel, case, **options):
    """Asserts that the kernel doubles the one input of the fixture `case`."""
    report = ulpgate.replay(kernel, case, **options)
    assert report.passed, str(report)
    return report


def run_script(text, *arguments):
    """From a file in the current folder, so that Triton can read it. Returns what it prints."""
    Path("script.py").write_text(text)
    return subprocess.check_output([sys.executable, "script.py", *map(str, arguments)], text=True)
