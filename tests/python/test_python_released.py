"""What release 0.1.0 wrote for a Python kernel still opens, and means the same."""

import json
from pathlib import Path

import numpy as np
import pytest

import ulpgate

STORED = Path(__file__).resolve().parents[2] / "fixtures/cases/released/0.1.0/python"
CASES = sorted(STORED.glob("cases/*.case.json"))


def plain_log1p(x):
    return np.log(1 + x)


def test_every_case_loads_bit_for_bit():
    assert CASES
    for path in CASES:
        written = json.loads(path.read_text())["inputs"][0]["values"]
        assert [value.hex() for value in ulpgate.load_case(path).inputs["x"].tolist()] == [
            float.fromhex(text).hex() for text in written
        ]


@pytest.mark.parametrize("path", CASES[:2], ids=lambda path: path.name)
def test_a_case_fails_again_and_passes_on_a_right_kernel(path):
    assert ulpgate.replay(plain_log1p, path).status == "fail"
    assert ulpgate.replay(np.log1p, path).passed


def test_the_baseline_excuses_its_own_kernel_and_no_worse_one():
    options = {"effort": "quick", "baseline": STORED / "report.json"}
    assert ulpgate.verify(plain_log1p, "math.log1p", **options).passed
    assert ulpgate.verify(lambda x: -np.log(1 + x), "math.log1p", **options).status == "inconclusive"
