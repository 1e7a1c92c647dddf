"""`mutants` catches the planted faults, and `hunt` finds the classic kernel's cut-offs."""

import re

from program import record, ulpgate, write


def test_the_default_effort_catches_all():
    caught, total, usually = map(
        int, re.search(r"caught (\d+) of (\d+) mutants, and the usual practice (\d+)", ulpgate("mutants")).groups()
    )
    assert caught == total
    assert total >= 60
    assert 0 < usually < total


def test_a_loose_budget_lets_faults_through():
    write("loose.toml", "[[budget]]\noperation = 'stout'\nerror = 1e5")
    printed = ulpgate("mutants", "stout.coefficients/f64", "--effort", "quick", "--config", "loose.toml", status=1)
    assert re.search(r"series-one-term-short +SURVIVED", printed)


def test_finds_the_classic_stout_cutoffs():
    ulpgate("hunt", "stout.coefficients/f64", "--backend", "classic", "--out", "out", status=1)
    cutoffs = record("out/report.json")["results"][0]["cutoffs"]
    for quantity, value in (("c1", 0.004), ("|w|", 0.05)):
        assert any(c["quantity"] == quantity and abs(c["value"] / value - 1) < 0.01 for c in cutoffs), cutoffs
    # Where c0 is near 0, c1 = 0.004 means |w| = 0.0316. That is no cut-off of its own.
    assert [c for c in cutoffs if c["quantity"] == "|w|" and abs(c["value"] - 0.0316) < 0.001] == []
