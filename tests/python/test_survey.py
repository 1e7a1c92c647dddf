"""The survey's judgement of a library, and the folder that it publishes."""

import json
import math
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import ulpgate

REPORTS = Path(__file__).parents[2] / "reports"
sys.path.insert(0, str(REPORTS))

from survey import exact, glibc_reduction, gsl, judge, lanes  # noqa: E402
from survey.entry import Entry, Promise, Reference, UnconfirmedError  # noqa: E402
from survey.pages import write_pages  # noqa: E402

PUBLISHED = REPORTS / "published/survey"


def early_overflow(x):
    return np.where(x > 80, np.inf, np.exp(x.astype(np.float64))).astype(np.float32)


def row_of(tmp_path, promise=None):
    entry = Entry("exp", "math.exp", "f32", promise, kernel=early_overflow, effort="quick")
    return judge.judge(entry, tmp_path / "report", tmp_path)[0]


def test_a_promise_is_broken_only_where_it_holds(tmp_path):
    (broken,) = row_of(tmp_path, Promise(4))["defects"]
    assert broken["breaks_promise"]
    x, value = re.fullmatch(r"At (\S+) it gives inf, and mpmath (\S+)\.", broken["evidence"]).groups()
    assert float(value) == pytest.approx(math.exp(float(x)))
    assert (tmp_path.parent / broken["case"]).exists()
    (weakness,) = row_of(tmp_path, Promise(4, "up to 80", lambda miss: miss.inputs[0] <= 80))["defects"]
    assert not weakness["breaks_promise"]


def test_a_finding_that_mpmath_does_not_confirm_is_a_doubt_and_no_defect(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(exact.FUNCTIONS, "exp", lambda x: x)
    row = row_of(tmp_path)
    assert row["doubts"]
    assert not row["defects"]
    assert "mpmath has" in capsys.readouterr().err


def test_a_lane_that_raises_or_dies_loses_no_other_result():
    jobs = {"raises": lambda: 1 / 0, "dies": lambda: os._exit(1), "ends": lambda: 7}
    assert dict(lanes.side_by_side(jobs, 2)) == {"raises": None, "dies": None, "ends": 7}


def test_a_gradient_is_confirmed_only_if_the_kernel_and_float64_both_bear_the_gate_out(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    from survey import confirm_tensor

    inputs = {"x": np.float32([3]), "grad_y": np.float32([2])}
    case = ulpgate.Case(tmp_path, "square", "f32", {"n": 1}, inputs, dict.fromkeys(inputs, "f32"), {})
    monkeypatch.setattr(ulpgate, "load_case", lambda _: case)

    def confirm(kernel, detail, kind="accuracy"):
        reference = Reference(lambda x: x * x, lambda: (torch.ones(1),))
        entry = Entry("square", reference, "f32", kernel=kernel, keywords={"backward": ["x"]})
        return confirm_tensor.confirm(entry, {"kind": kind, "detail": detail, "case": ""}, tmp_path)

    def halved(x):
        return x * x.detach()

    assert "`grad_x[0]` is 6. The plain function gives 12 " in confirm(halved, "grad_x[0]: got 6, wanted 12")
    assert "off by 0.5 " in confirm(halved, "grad_x: results are too small", "bias")
    assert "ZeroDivisionError" in confirm(lambda x: 1 / 0, "ZeroDivisionError: division by zero", "crash")
    for claim in [
        (torch.square, "grad_x[0]: got 6, wanted 12"),
        (halved, "grad_x[0]: got 6, wanted 20"),
        (halved, "y: errors are large", "noise"),
        (torch.square, "an illegal access", "crash"),
    ]:
        with pytest.raises(UnconfirmedError):
            confirm(*claim)


def test_six_digits_of_two_over_pi_are_too_few_for_the_sine_and_seven_are_enough():
    for x in glibc_reduction.HARD_INPUTS:
        right = exact.function_of("math.sin")(x)
        six, seven = (exact.ulps_between(float(glibc_reduction.sin_with(n, x)), right, "f64") for n in (6, 7))
        assert six > 1e4
        assert seven < 0.51


def test_the_published_pages_follow_from_the_records_and_each_case_is_kept(tmp_path):
    cases = set()
    for record in PUBLISHED.glob("*.json"):
        (tmp_path / record.name).write_bytes(record.read_bytes())
        write_pages(tmp_path, [record.stem])
        assert (tmp_path / f"{record.stem}.md").read_bytes() == record.with_suffix(".md").read_bytes()
        cases |= {defect["case"] for row in json.loads(record.read_bytes())["rows"] for defect in row["defects"]}
    cases.discard("")
    assert cases
    assert cases == {str(case.relative_to(PUBLISHED)) for case in PUBLISHED.glob("*/*.case.json")}
    assert not [file for file in PUBLISHED.rglob("*.json") if re.search(rb"/(tmp|home|work)/", file.read_bytes())]
    assert sum(file.stat().st_size for file in PUBLISHED.parent.rglob("*")) < 3e6


def test_each_formula_of_gsl_states_its_function_and_a_zero_of_j0_is_found(tmp_path):
    plugin = gsl.build_plugin(tmp_path)
    assert len(gsl.FORMULAS) == 88
    assert [name for name in gsl.FORMULAS if gsl.error_at(plugin, name, gsl.PLAIN_INPUT) > 1e-9] == []
    status, error, _ = gsl.worst_error(plugin, "bessel_J0")
    assert status == "fail"
    assert error > gsl.LARGE_ERROR
    # Its worst case lies near underflow.
    assert gsl.worst_error(plugin, "erfc")[0] == "pass"
