"""This thread's rounding mode and flush-to-zero, which torch.set_flush_denormal and fast-math libraries change."""

import contextlib
import ctypes
from collections.abc import Iterator

# More than a femode_t takes on any processor.
MODE_BYTES = 32
FE_DFL_MODE = ctypes.c_void_p(-1)

_libm = ctypes.CDLL("libm.so.6")


def read_float_mode() -> bytes:
    mode = ctypes.create_string_buffer(MODE_BYTES)
    _libm.fegetmode(mode)
    return mode.raw


def set_float_mode(mode: bytes) -> None:
    _libm.fesetmode(mode)


@contextlib.contextmanager
def default_float_mode() -> Iterator[None]:
    """For converting a case's numbers, whose subnormal ones would otherwise become zeros."""
    mode = read_float_mode()
    _libm.fesetmode(FE_DFL_MODE)
    try:
        yield
    finally:
        set_float_mode(mode)
