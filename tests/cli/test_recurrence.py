"""Failures that come of chance or of earlier calls are not blamed on their inputs, and their cases replay."""

import json
import re
from pathlib import Path

import pytest

from program import PLUGINS, compile_plugin, record, ulpgate, write

WINDOW = "wrong when 2 < x < 2.5"


def prototype(kernel):
    return f"void {kernel}(size_t n, const float *x, float *y)"


@pytest.fixture(autouse=True)
def erratic_kernels():
    compile_plugin("erratic.so", PLUGINS / "erratic_kernels.c", "-O2", "-pthread")


def gate(command, kernel, *more):
    """Returns what a failing run printed, and its report."""
    subject = ("--formula", "y = 2 * x; also x: nan", "--plugin", "./erratic.so", "--function", prototype(kernel))
    return ulpgate(command, *subject, "--out", kernel, *more, status=1), record(f"{kernel}/report.json")


def verify(kernel, effort="quick", threads=1):
    return gate("verify", kernel, "--effort", effort, "--threads", threads, "--timeout", 2 if "hangs" in kernel else 10)


def replay(case, *more, status):
    return ulpgate("replay", case, "--plugin", "./erratic.so", "--timeout", 2, *more, status=status)


def only_case(kernel, sentence, recurrence, **options):
    """Checks the one cause and what its case replays to, and returns the case."""
    printed, report = verify(kernel, **options)
    (cause,) = report["results"][0]["causes"]
    assert re.search(sentence, cause["sentence"])
    assert {finding["recurrence"] for finding in report["results"][0]["findings"]} == {recurrence}
    assert report["safe_ranges"] == []
    assert not re.search("fails around|not invariant|also in", printed)
    case = f"{kernel}/{cause['best_case']['case']}"
    replay(case, status=1)
    printed = replay(case, "--function", prototype("sound"), status=3 if recurrence == "race" else 0)
    assert ("no proof" in printed) == (recurrence == "race")
    return record(case, "case")


@pytest.mark.parametrize(
    "kernel", ["one_in_2", "one_in_50", "shares_a_temporary", "crashes_by_chance", "hangs_by_chance"]
)
def test_a_failure_that_does_not_repeat_is_a_race(kernel):
    assert only_case(kernel, "^a race: ", "race", effort="standard")["earlier_calls"] == []


def test_a_rare_race_is_replayed_until_it_shows():
    case = only_case("one_in_2", "^a race: ", "race")
    replay(write("rare.json", json.dumps({**case, "function": prototype("one_in_1000")})), status=1)


@pytest.mark.parametrize(
    ("kernel", "earlier", "own"),
    [
        ("sized_by_the_first_call", 1, 2),
        ("sized_by_the_longest_call", 1000, 1),
        ("sized_by_the_last_call", 2, 1),
        ("cached_by_size", 1, 1),
        ("cached_by_address", 1, 1),
    ],
)
def test_a_case_holds_the_earlier_call_shrunk(kernel, earlier, own):
    case = only_case(kernel, "only after an earlier call", "after-earlier-call")
    (call,) = case["earlier_calls"]
    # A busy machine may cut the shrinking of a long call short.
    assert (min(call["n"], 1000), case["n"]) == (earlier, own)
    replay(write("alone.json", json.dumps({**case, "earlier_calls": [], "recurrence": "repeats"})), status=0)


def test_the_earlier_call_is_found_whichever_worker_made_it():
    only_case("sized_by_the_last_call", "only after an earlier call", "after-earlier-call", threads=3)


def test_a_nan_that_is_kept_is_named_in_the_earlier_call():
    case = only_case(
        "keeps_a_nan", "only after an earlier call, such as one with n = 1 that holds NaN", "after-earlier-call"
    )
    assert case["inputs"][0]["values"] == ["0x1p+0"]


@pytest.mark.parametrize(
    ("kernel", "sentence", "times"),
    [
        ("wrong_after_1000_calls", "^wrong only after 1,000 earlier calls$", 1000),
        ("crashes_after_300_calls", "^it crashes only after 300 earlier calls$", 300),
    ],
)
def test_a_counter_is_named_with_its_count(kernel, sentence, times):
    (call,) = only_case(kernel, sentence, "after-earlier-call", effort="standard")["earlier_calls"]
    assert call["times"] == times


def test_bits_that_change_within_the_budget_replay_too():
    only_case(
        "other_bits_at_first", "^the same call gives other results only after an earlier call", "after-earlier-call"
    )


def test_shards_merge_with_their_earlier_calls():
    kernel = "sized_by_the_first_call"
    for shard in (1, 2):
        gate("verify", kernel, "--effort", "quick", "--threads", 1, "--shard", f"{shard}/2")
        Path(kernel).rename(f"part{shard}")
    ulpgate("merge", "part1", "part2", "--out", "merged", status=1)
    (cause,) = record("merged/report.json")["results"][0]["causes"]
    assert "only after an earlier call" in cause["sentence"]
    replay(f"merged/{cause['best_case']['case']}", status=1)


@pytest.mark.parametrize(
    ("kernel", "symptom"), [("crashes_after_a_long_call", "it crashes"), ("hangs_after_a_long_call", "it hangs")]
)
def test_a_crash_or_a_hang_may_need_an_earlier_call(kernel, symptom):
    only_case(kernel, f"^{symptom} only after an earlier call", "after-earlier-call", effort="standard")


@pytest.mark.parametrize(
    ("kernel", "other"),
    [
        ("window_and_one_in_50", "a race: "),
        ("window_and_longest_call", "earlier call"),
        ("window_and_kept_nan", "earlier call"),
    ],
)
def test_an_ordinary_fault_beside_one_keeps_its_cause(kernel, other):
    _, report = verify(kernel)
    causes = {cause["sentence"]: cause for cause in report["results"][0]["causes"]}
    case = record(f"{kernel}/{causes.pop(WINDOW)['best_case']['case']}", "case")
    replay(write("window.json", json.dumps({**case, "function": prototype("window")})), status=1)
    (sentence,) = causes
    assert other in sentence
    assert report["safe_ranges"] == []


def test_a_steady_kernel_is_no_race():
    _, report = verify("window")
    assert [cause["sentence"] for cause in report["results"][0]["causes"]] == [WINDOW]
    assert {finding["recurrence"] for finding in report["results"][0]["findings"]} == {"repeats"}


def test_a_hunt_names_the_earlier_call():
    _, report = gate("hunt", "sized_by_the_last_call", "--seconds", 1, "--threads", 1)
    for cause in report["results"][0]["causes"]:
        assert "earlier call" in cause["sentence"]
        replay(f"sized_by_the_last_call/{cause['best_case']['case']}", status=1)


def test_damaged_earlier_calls_are_refused():
    case = only_case("sized_by_the_first_call", "earlier call", "after-earlier-call")
    (call,) = case["earlier_calls"]
    for change, words in (
        ({"times": 2**40}, "limit of"),
        ({"operation": "other"}, "is not of"),
        ({"n": 5}, "does not fit"),
        ({"earlier_calls": [call]}, "of its own"),
    ):
        printed = replay(write("bad.json", json.dumps({**case, "earlier_calls": [{**call, **change}]})), status=2)
        assert re.search("earlier call 1: .*" + re.escape(words), printed)
