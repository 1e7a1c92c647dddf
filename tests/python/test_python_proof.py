"""A proof of a Python kernel covers its tails and every NaN, and a case file keeps a NaN's bits."""

from pathlib import Path

import numpy as np

import ulpgate
from ulpgate._formats import Array


def wrong_in_tail(x: Array) -> Array:
    y = -x
    tail = x.size // 8 * 8
    y[tail:][x[tail:].view(np.uint16) == 0x51A7] = 0
    return y


def loses_one_nan(x: Array) -> Array:
    return np.where(x.view(np.uint16) == 0xFC05, np.float16(1), x)


def test_one_input_in_a_tail_is_found() -> None:
    assert ulpgate.verify(wrong_in_tail, "y = -x", format="f16", effort="quick").status == "fail"


def test_a_signalling_nan_is_loaded_bit_for_bit(tmp_path: Path) -> None:
    assert (
        ulpgate.verify(loses_one_nan, "y = x; also x: nan", format="f16", effort="quick", out=tmp_path).status == "fail"
    )
    (path,) = (tmp_path / "cases").iterdir()
    assert ulpgate.load_case(path).inputs["x"].view(np.uint16).tolist() == [0xFC05]
