"""The survey's judgement of a library, and the folder that it publishes."""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest

REPORTS = Path(__file__).parents[2] / "reports"
sys.path.insert(0, str(REPORTS))

from survey import exact, gsl, judge  # noqa: E402
from survey.entry import Entry, Promise  # noqa: E402
from survey.pages import write_pages  # noqa: E402

PUBLISHED = REPORTS / "published/survey"


def early_overflow(x):
    return np.where(x > 80, np.inf, np.exp(x.astype(np.float64))).astype(np.float32)


def defects(tmp_path, promise=None):
    entry = Entry("exp", "math.exp", "f32", promise, kernel=early_overflow)
    return judge.judge(entry, "quick", tmp_path)[0]["defects"]


def test_a_promise_is_broken_only_where_it_holds(tmp_path):
    (broken,) = defects(tmp_path, Promise(4))
    assert broken["breaks_promise"]
    assert float(broken["exact"].removeprefix("mpmath ")) == pytest.approx(math.exp(float(broken["inputs"])))
    assert (tmp_path.parent / broken["case"]).exists()
    (weakness,) = defects(tmp_path, Promise(4, "up to 80", lambda miss: miss.inputs[0] <= 80))
    assert not weakness["breaks_promise"]


def test_a_defect_that_mpmath_does_not_confirm_stops_the_survey(tmp_path, monkeypatch):
    monkeypatch.setitem(exact.FUNCTIONS, "exp", lambda x: x)
    with pytest.raises(judge.UnconfirmedError):
        defects(tmp_path)


def test_the_published_pages_follow_from_the_records_and_each_case_is_kept(tmp_path):
    cases = set()
    for record in PUBLISHED.glob("*.json"):
        (tmp_path / record.name).write_bytes(record.read_bytes())
        write_pages(tmp_path, [record.stem])
        assert (tmp_path / f"{record.stem}.md").read_bytes() == record.with_suffix(".md").read_bytes()
        cases |= {defect["case"] for row in json.loads(record.read_bytes())["rows"] for defect in row["defects"]}
    assert cases
    assert cases == {str(case.relative_to(PUBLISHED)) for case in PUBLISHED.glob("*/*.case.json")}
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
