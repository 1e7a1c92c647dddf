"""A kernel that keeps state, or fails by chance, is not blamed on its inputs, and its case replays."""

import os

import numpy as np

import ulpgate
from kernels import DOUBLE, quick


def sized_by_the_first_call():
    room = []

    def kernel(x):
        if len(x) and not room:
            room.append(len(x))
        return np.where(np.arange(len(x)) < sum(room), 2 * x, 0).astype(x.dtype)

    return kernel


def wrong_by_chance(x):
    return 3 * x if os.urandom(1)[0] < 32 else 2 * x


def test_a_case_replays_with_its_earlier_call():
    (cause,) = quick(sized_by_the_first_call(), DOUBLE).causes
    assert "only after an earlier call" in cause.sentence
    case = ulpgate.load_case(cause.best_case.case)
    (earlier,) = case.earlier_calls
    assert 0 < len(earlier.inputs["x"]) < len(case.inputs["x"])
    assert "earlier_calls" in cause.best_case.code
    assert ulpgate.replay(sized_by_the_first_call(), cause.best_case).status == "fail"
    assert ulpgate.replay(lambda x: 2 * x, cause.best_case).status == "pass"


def test_a_race_that_does_not_show_again_is_no_pass():
    report = quick(wrong_by_chance, DOUBLE)
    (cause,) = report.causes
    assert cause.sentence.startswith("a race: ")
    assert not report.safe_ranges
    assert ulpgate.replay(wrong_by_chance, cause.best_case).status == "fail"
    mended = ulpgate.replay(lambda x: 2 * x, cause.best_case)
    assert mended.status == "inconclusive"
    assert "no proof" in mended.reason
