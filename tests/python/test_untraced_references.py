"""A reference with a loop over a size, or a branch on data, is run in a worker and feeds the same judge."""

import numpy as np
import pytest

import ulpgate
from kernels import quick

RANDOM = np.random.default_rng(0)
SCAN = {
    "like": (RANDOM.random((3, 24), np.float32), RANDOM.standard_normal((3, 24), np.float32)),
    "require": "0 <= a <= 1",
}
SHORT = {"sizes": {"a1": (1, 24)}}


def recurrence(a, b):
    state, states = np.zeros_like(b[:, 0]), []
    for t in range(a.shape[1]):
        state = a[:, t] * state + b[:, t]
        states.append(state)
    return np.stack(states, 1)


def by_doubling(a, b, factor=1):
    a, b, gap = a.copy(), b.copy(), 1
    while gap < a.shape[1]:
        a[:, gap:], b[:, gap:] = a[:, gap:] * a[:, :-gap], a[:, gap:] * b[:, :-gap] + b[:, gap:]
        gap *= 2
    return b * np.float32(factor)


def test_a_loop_has_no_formula():
    with pytest.raises(ulpgate.UsageError, match=r"loops over a size.*test_untraced_references.py:\d+: for t in range"):
        ulpgate.formula_of(recurrence, **SCAN)


def test_another_order_passes_and_the_report_names_the_line():
    report = quick(by_doubling, recurrence, **SCAN, **SHORT)
    assert report.passed, str(report)
    assert report.reach.keys() == {"a0", "a1"}
    assert "for t in range(a.shape[1])" in str(report)


def test_a_small_fault_fails_and_replays_with_the_reference():
    report = quick(lambda a, b: by_doubling(a, b, 1.0001), recurrence, **SCAN, **SHORT)
    finding = report.findings[0]
    assert ulpgate.replay(lambda a, b: by_doubling(a, b, 1.0001), finding).status == "fail"
    assert ulpgate.replay(by_doubling, finding.case, reference=recurrence).passed
    with pytest.raises(ulpgate.UsageError, match="give `reference` again"):
        ulpgate.replay(by_doubling, finding.case)


def test_both_sides_of_a_branch_on_a_size_are_judged():
    def reference(x):
        return x + 1 if len(x) > 30 else x - 1

    assert quick(lambda x: x - 1, reference, like=RANDOM.standard_normal(9), sizes={"x0": (1, 40)}).status == "fail"


def test_a_call_on_which_the_reference_raises_is_outside_the_domain():
    def reference(x):
        if x.min() < -100:
            raise ArithmeticError
        return x[::2] * 3

    report = quick(reference, reference, like=RANDOM.standard_normal(9), sizes={"x0": (1, 40)})
    assert report.passed, str(report)


def test_gradients_are_judged_too(torch):
    def reference(x):
        state = x[0]
        for row in x[1:]:
            state = state.tanh() + row
        return state

    def kernel(x):
        return reference(x + (x - x.detach()) / 1000)

    report = quick(
        kernel, reference, like=torch.randn(7, 3), backward=True, sizes={"x0": (1, 7)}, shapes="all", time_limit=20
    )
    assert {finding.output for finding in report.findings} == {"grad_x"}
