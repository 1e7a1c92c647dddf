"""Finds the shared libraries that the survey judges, where the gate's loader will find them too."""

import ctypes
import re
from pathlib import Path

from survey.entry import UnavailableError


def load(name: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(name)
    except OSError as error:
        raise UnavailableError(error) from error


def version_of(name: str) -> str:
    """From the name of the file that was loaded, since the headers may be another copy's."""
    load(name)
    stem = re.escape(name.partition(".")[0])
    versions = re.findall(rf"/{stem}\.so\.([\d.]+)$", Path("/proc/self/maps").read_text(), re.MULTILINE)
    return str(versions[0]) if versions else "of an unknown version"


def require_avx2() -> None:
    if "avx2" not in Path("/proc/cpuinfo").read_text():
        raise UnavailableError("the processor has no AVX2")
